#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Whether the runtime asks `F` to stream, as a value in its entry block. Null if it has no way to.
llvm::Value* isAskedToStream(llvm::Function& F);

/// Lets a kernel's loop over groups write whole cache lines without reading them first, when its cursor says
/// so, and counts the bytes that it could write that way.
struct StreamStoresPass : llvm::PassInfoMixin<StreamStoresPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise
