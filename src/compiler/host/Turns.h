#pragma once

#include "compiler/extract/Kernels.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Answers each call of `lanewise_marks_items`: yes for a kernel that the pass below may serve, if it is to
/// run.
void chooseGroupLoops(llvm::Module& M, llvm::ArrayRef<Kernel> Kernels, bool TakesTurns);

/// Whether the group loop has the marks round its work-item, and so may yet be changed by that pass.
bool marksItems(const llvm::Function& F);
bool endsItem(const llvm::Instruction* I);
/// Whether it is one of the loops round an nd_range kernel.
bool isOverItems(const llvm::Loop& L);

/// Lets a group's work-items take turns at barriers inside the kernel's own loop, with no fibers.
struct TakeTurnsPass : llvm::PassInfoMixin<TakeTurnsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise
