#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// The attribute that the pass leaves on the functions that it changes.
inline constexpr llvm::StringLiteral HasLongVectors = "lanewise-long-vectors";

/// Cuts operations on long vectors into pieces of a few registers, in an order that keeps temporaries in
/// registers. It runs last, as LLVM's own passes do better, and finish sooner, on whole vectors.
struct SplitVectorsPass : llvm::PassInfoMixin<SplitVectorsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

/// Lets an operation on a single register wait until it is asked for, as the pieces of a long one do.
void markAsPiece(llvm::Instruction& I);

} // namespace lanewise
