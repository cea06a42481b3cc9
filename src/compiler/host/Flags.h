#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// To make an integer of a long comparison's flags, LLVM packs them into one register first. With AVX2 that
/// takes a chain of slow shuffles, where one instruction would take each register's flags as they are.
struct CollectFlagsPass : llvm::PassInfoMixin<CollectFlagsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise
