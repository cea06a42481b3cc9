#include "compiler/host/Unroll.h"

#include "compiler/host/Shuffles.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise {

PreservedAnalyses KeepLongLoopsRolledPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  const auto HasLongVectors = [](const BasicBlock* Block) {
    constexpr unsigned LeastBits = 2048;
    return any_of(*Block, [](const Instruction& I) { return bitsOf(I.getType()) >= LeastBits; });
  };
  for (Loop* L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (hasUnrollTransformation(L) == TM_Unspecified && any_of(L->blocks(), HasLongVectors))
      L->setLoopAlreadyUnrolled();
  return PreservedAnalyses::all();
}

} // namespace lanewise
