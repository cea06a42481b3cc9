#include "compiler/extract/Provenance.h"

#include "compiler/extract/Reach.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise {

void Provenance::noteUse(const GlobalValue& Used, const GlobalValue* User) { Users.try_emplace(&Used, User); }

void Provenance::object(Instruction& I, const Twine& What) {
  const std::string Name = "lanewise.objection." + std::to_string(Objections.size());
  Objections[Name] = {What.str(), sourceOf(*I.getFunction()), I.getDebugLoc()};
  Instruction* First = isa<PHINode>(I) ? &*I.getParent()->getFirstInsertionPt() : &I;
  IRBuilder<> B(First);
  B.CreateCall(I.getModule()->getOrInsertFunction(Name, B.getVoidTy()));
  changeToUnreachable(First);
}

bool Provenance::reportObjection(const GlobalValue& Symbol) const {
  const auto Found = Objections.find(Symbol.getName());
  if (Found == Objections.end()) return false;
  reportChain(Found->second.Where, Found->second.What, Found->second.Location);
  return true;
}

void Provenance::report(const GlobalValue& Symbol, const Function* User, const Twine& What) const {
  const GlobalValue* Innermost = Users.lookup(sourceOf(Symbol));
  reportChain(Innermost || !User ? Innermost : sourceOf(*User), What, {});
}

void Provenance::reportChain(const GlobalValue* Innermost, const Twine& What,
                             const DebugLoc& Location) const {
  std::string Message = ("a kernel built for the GPU cannot " + What).str();
  const Function* Where = nullptr;
  for (const GlobalValue* Link = Innermost; Link; Link = Users.lookup(Link)) {
    Message += (Link == Innermost ? "\n  in " : "\n  reached from ") + readableName(*Link);
    if (!Where) Where = dyn_cast<Function>(Link);
  }
  if (Where)
    reportError(*Where, Message, Location);
  else
    Host.getContext().emitError(Message);
}

} // namespace lanewise
