#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

namespace lanewise {

/// Remembers how each thing in the GPU's module was reached, so that what is found to be wrong after
/// inlining can still be reported with its call chain.
class Provenance {
public:
  explicit Provenance(const llvm::Module& Host) : Host(Host) {}

  /// Both are the host's. The first user to be noted is kept, and a root has none.
  void noteUse(const llvm::GlobalValue& Used, const llvm::GlobalValue* User);

  /// Replaces `I`, and what follows it, with a call that stands for the objection. The optimiser may yet
  /// show that the call is never reached.
  void object(llvm::Instruction& I, const llvm::Twine& What);

  /// Reports the objection that `Symbol` stands for, and returns false if it stands for none.
  bool reportObjection(const llvm::GlobalValue& Symbol) const;

  /// Reports that the GPU cannot take `Symbol`. When the optimiser introduced it, the chain ends at `User`.
  void report(const llvm::GlobalValue& Symbol, const llvm::Function* User, const llvm::Twine& What) const;

  /// The host's global that `Clone` was made from, if any.
  const llvm::GlobalValue* sourceOf(const llvm::GlobalValue& Clone) const {
    return Host.getNamedValue(Clone.getName());
  }

private:
  struct Objection {
    std::string What;
    const llvm::GlobalValue* Where;
    llvm::DebugLoc Location;
  };

  void reportChain(const llvm::GlobalValue* Innermost, const llvm::Twine& What,
                   const llvm::DebugLoc& Location) const;

  const llvm::Module& Host;
  llvm::DenseMap<const llvm::GlobalValue*, const llvm::GlobalValue*> Users;
  llvm::StringMap<Objection> Objections;
};

} // namespace lanewise
