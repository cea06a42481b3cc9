#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Gives each kernel whose accesses it can follow a `detail::footprint`.
struct DescribeFootprintsPass : llvm::PassInfoMixin<DescribeFootprintsPass> {
  static llvm::PreservedAnalyses run(llvm::Module& M, llvm::ModuleAnalysisManager& Analyses);
};

} // namespace lanewise
