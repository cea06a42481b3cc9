#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// LLVM unpacks bit fields in their narrow type and then extends each one. This extends first, as the source
/// did: the fields then share one extension, which a load does for free. Fields that become floats share the
/// conversion too.
struct WidenFieldsPass : llvm::PassInfoMixin<WidenFieldsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise
