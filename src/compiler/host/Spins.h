#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// A fence or an uncached load lets the rest of the group run, in case the work-item is spinning on one of
/// them. That takes fibers. Most are in no loop that could be a spin, such as the fence that goes before a
/// barrier.
struct DropNeedlessTurnsPass : llvm::PassInfoMixin<DropNeedlessTurnsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise
