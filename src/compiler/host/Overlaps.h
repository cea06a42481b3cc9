#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Pairs of accesses that a test at run time has shown to touch different bytes.
class DisjointAccesses {
public:
  void add(const llvm::Instruction* A, const llvm::Instruction* B) { Pairs.insert(std::minmax(A, B)); }
  bool contains(const llvm::Instruction* A, const llvm::Instruction* B) const {
    return Pairs.contains(std::minmax(A, B));
  }

private:
  llvm::DenseSet<std::pair<const llvm::Instruction*, const llvm::Instruction*>> Pairs;
};

/// Where a store of more than `LeastBits` might overwrite what a load before it reads, gives the code between
/// them a second copy for when it does. The original then runs only when the pairs returned are disjoint.
DisjointAccesses testForOverlaps(llvm::Function& F, unsigned LeastBits,
                                 llvm::FunctionAnalysisManager& Analyses);

} // namespace lanewise
