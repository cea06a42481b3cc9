#include "compiler/host/Spins.h"

#include "compiler/Rewriting.h"
#include "compiler/attributes/Names.h"
#include "compiler/host/ItemState.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise {
namespace {

bool takesTurns(const Instruction* I) { return calls(*I, "lanewise_take_turns"); }

/// Only the loops round an nd_range kernel do, as each work-item starts.
bool movesCursor(const BasicBlock* Block) {
  return any_of(*Block, [&](const Instruction& I) {
    return isa<StoreInst>(I) &&
           getUnderlyingObject(getLoadStorePointerOperand(&I)) == Block->getParent()->getArg(1);
  });
}

/// Whether the work-items may use SLM or barriers.
bool mayCooperate(Function& F) {
  return any_of(instructionsOf<CallBase>(F), [](const CallBase* Call) {
    const StringRef Name = Call->getCalledOperand()->getName();
    if (Name.starts_with("lanewise_")) return !takesTurns(Call) && !Call->doesNotReturn();
    return !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() && !Call->onlyAccessesArgMemory();
  });
}

/// Whether a barrier comes before anything that another work-item could notice.
template <typename Iterator> bool barrierIsNext(Iterator First, Iterator End) {
  const auto Next = std::find_if(First, End, [](const Instruction& I) {
    return I.mayReadOrWriteMemory() && !isa<FenceInst, LifetimeIntrinsic>(I) && !takesTurns(&I);
  });
  return Next != End && isBarrier(&*Next);
}

bool isBesideBarrier(const CallInst& Call) {
  return barrierIsNext(Call.getIterator(), Call.getParent()->end()) ||
         barrierIsNext(Call.getReverseIterator(), Call.getParent()->rend());
}

/// A loop whose length is known beforehand waits for nothing.
bool maySpin(const BasicBlock& Block, Function& F, FunctionAnalysisManager& Analyses) {
  const LoopInfo& Loops = Analyses.getResult<LoopAnalysis>(F);
  for (const Loop* L = Loops.getLoopFor(&Block); L && none_of(L->blocks(), movesCursor);
       L = L->getParentLoop())
    if (!Analyses.getResult<ScalarEvolutionAnalysis>(F).hasLoopInvariantBackedgeTakenCount(L)) return true;
  return false;
}

bool hasHiddenLoops(Function& F, FunctionAnalysisManager& Analyses) {
  ReversePostOrderTraversal<const Function*> Order(&F);
  return containsIrreducibleCFG<const BasicBlock*>(Order, Analyses.getResult<LoopAnalysis>(F));
}

} // namespace

PreservedAnalyses DropNeedlessTurnsPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  if (!F.hasFnAttribute(annotation::GroupLoop)) return PreservedAnalyses::all();
  SmallVector<CallInst*> Needless = filter_to_vector(instructionsOf<CallInst>(F), takesTurns);
  if (Needless.empty()) return PreservedAnalyses::all();
  if (any_of(make_pointer_range(F), movesCursor)) {
    // Programs that race on SLM pass on a GPU because its work-items keep in step, and here for these turns.
    const bool KeepsAll = mayCooperate(F) || hasHiddenLoops(F, Analyses);
    erase_if(Needless, [&](const CallInst* Call) {
      return !isBesideBarrier(*Call) && (KeepsAll || maySpin(*Call->getParent(), F, Analyses));
    });
  }
  for (CallInst* Call : Needless) Call->eraseFromParent();
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
