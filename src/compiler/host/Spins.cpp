#include "compiler/host/Spins.h"

#include "compiler/Rewriting.h"
#include "compiler/attributes/Names.h"
#include "compiler/host/ItemState.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise {
namespace {

bool takesTurns(const CallInst* Call) { return Call->getCalledOperand()->getName() == "lanewise_take_turns"; }

/// Only the loops round an nd_range kernel do, as each work-item starts.
bool movesCursor(const BasicBlock* Block) {
  return any_of(*Block, [&](const Instruction& I) {
    return isa<StoreInst>(I) &&
           getUnderlyingObject(getLoadStorePointerOperand(&I)) == Block->getParent()->getArg(1);
  });
}

bool meetsBarrierEachTime(const Loop& L, const DominatorTree& Dominators) {
  return L.getLoopLatch() && any_of(L.blocks(), [&](BasicBlock* Block) {
           return Dominators.dominates(Block, L.getLoopLatch()) &&
                  any_of(make_pointer_range(*Block), isBarrier);
         });
}

/// A loop whose length is known beforehand waits for nothing.
bool maySpin(const BasicBlock& Block, Function& F, FunctionAnalysisManager& Analyses) {
  const LoopInfo& Loops = Analyses.getResult<LoopAnalysis>(F);
  for (const Loop* L = Loops.getLoopFor(&Block); L && none_of(L->blocks(), movesCursor);
       L = L->getParentLoop()) {
    if (!Analyses.getResult<ScalarEvolutionAnalysis>(F).hasLoopInvariantBackedgeTakenCount(L) &&
        !meetsBarrierEachTime(*L, Analyses.getResult<DominatorTreeAnalysis>(F)))
      return true;
  }
  return false;
}

} // namespace

PreservedAnalyses DropNeedlessTurnsPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  if (!F.hasFnAttribute(annotation::GroupLoop)) return PreservedAnalyses::all();
  SmallVector<CallInst*> Needless = filter_to_vector(instructionsOf<CallInst>(F), takesTurns);
  if (Needless.empty()) return PreservedAnalyses::all();
  if (any_of(make_pointer_range(F), movesCursor)) {
    ReversePostOrderTraversal<const Function*> Order(&F);
    if (containsIrreducibleCFG<const BasicBlock*>(Order, Analyses.getResult<LoopAnalysis>(F)))
      return PreservedAnalyses::all();
    erase_if(Needless, [&](const CallInst* Call) { return maySpin(*Call->getParent(), F, Analyses); });
  }
  for (CallInst* Call : Needless) Call->eraseFromParent();
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
