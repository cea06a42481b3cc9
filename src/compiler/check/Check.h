// What the plugin adds under `lanewise++ --check`. The headers report ESIMD's operations themselves; these
// passes add what only a compiler can see.
#pragma once

#include "compiler/extract/Kernels.h"

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Notes where kernel code starts, for the passes below. Needs the kernels' markers still in place.
void markKernelCode(llvm::Module& M, llvm::ArrayRef<Kernel> Kernels, const Annotations& Marks);

/// Whether `F` is the loop through which the runtime enters a kernel.
bool isKernelLoop(const llvm::Function& F);

/// The functions that kernel code reaches.
std::vector<llvm::Function*> kernelCode(llvm::Module& M);

/// Puts a call of the checker before each plain load, store, atomic and fence of kernel code, and traces each
/// pointer that the checker is given back to where it came from. It expects IR that has been inlined and
/// freed of its variables, but in which no access has been moved or merged, as that loses lines.
struct CheckAccessesPass : llvm::PassInfoMixin<CheckAccessesPass> {
  static llvm::PreservedAnalyses run(llvm::Module& M, llvm::ModuleAnalysisManager&);
  static bool isRequired() { return true; }
};

/// Follows undefined lanes through the kernels that can have any. It runs last, as by then the optimiser has
/// dropped the loads whose masks are all true.
struct FollowUndefinedPass : llvm::PassInfoMixin<FollowUndefinedPass> {
  static llvm::PreservedAnalyses run(llvm::Module& M, llvm::ModuleAnalysisManager& Analyses);
  static bool isRequired() { return true; }
};

} // namespace lanewise
