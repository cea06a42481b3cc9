#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// LLVM counts an operation on a long vector as one instruction, and so unrolls loops that are already long.
/// This keeps it from doing so, unless the source asks.
struct KeepLongLoopsRolledPass : llvm::PassInfoMixin<KeepLongLoopsRolledPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise
