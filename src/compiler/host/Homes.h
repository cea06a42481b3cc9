#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Leaves long vectors in memory between the calls that take them by reference, as dpas does.
struct HomeVectorsPass : llvm::PassInfoMixin<HomeVectorsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

/// Whether only its own users can reach the slot.
bool isPrivate(const llvm::AllocaInst& Slot);

} // namespace lanewise
