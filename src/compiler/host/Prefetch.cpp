// An ESIMD work-item loads a block, computes for a long time and stores a block, and counts on other
// work-items to keep the memory busy meanwhile. A CPU runs them one after another, so the memory and the
// arithmetic would take turns. But the next iteration or work-item nearly always wants the bytes that follow
// this one's, so prefetches for those are spread evenly through the loop.
#include "compiler/host/Prefetch.h"

#include "compiler/host/Runs.h"
#include "compiler/host/SplitVectors.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The processor's own prefetcher keeps up with shorter runs.
constexpr std::int64_t ShortestRun = 256;
/// A loop with fewer instructions for each line waits for memory whatever is done, and prefetches slow it.
constexpr std::size_t LeastWorkPerLine = 20;
/// Beyond this, what is fetched would push out what is in use.
constexpr std::size_t MostLines = 256;

struct Line {
  Value* Base;
  std::int64_t Offset;
};

/// The instructions that every complete iteration runs once, in order.
SmallVector<Instruction*> spineOf(const Loop& L, const LoopInfo& Loops, const DominatorTree& Dominators) {
  SmallVector<Instruction*> Spine;
  for (auto* Node = Dominators.getNode(L.getLoopLatch()); L.contains(Node->getBlock());
       Node = Node->getIDom()) {
    if (Loops.getLoopFor(Node->getBlock()) != &L) continue;
    for (Instruction& I : reverse(*Node->getBlock()))
      if (!isa<PHINode>(I) && !I.isEHPad()) Spine.push_back(&I);
  }
  std::reverse(Spine.begin(), Spine.end());
  return Spine;
}

SmallVector<Line> linesAhead(ArrayRef<Instruction*> Spine) {
  SmallVector<Line> Lines;
  for (const Run& R : runsOfKernelData(Spine)) {
    if (R.length() < ShortestRun || R.length() > R.Touched) continue;
    for (std::int64_t Offset = 0; Offset < R.length(); Offset += LineBytes)
      Lines.push_back({R.Base, R.End + Offset});
  }
  return Lines;
}

/// Moves the arithmetic behind `V` up to `Position` if need be, and returns whether `V` is available there.
bool hoist(Value* V, Instruction& Position, const DominatorTree& Dominators, unsigned Depth = 8) {
  auto* const I = dyn_cast<Instruction>(V);
  if (!I || Dominators.dominates(I, &Position)) return true;
  if (Depth == 0 || I == &Position || !isa<GetElementPtrInst, BinaryOperator, CastInst>(I) ||
      !isSafeToSpeculativelyExecute(I) || !Dominators.dominates(&Position, I) ||
      !all_of(I->operands(), [&](Value* Operand) { return hoist(Operand, Position, Dominators, Depth - 1); }))
    return false;
  I->moveBefore(Position.getIterator());
  return true;
}

/// The back end would gather all the prefetches at the top of the block. An empty asm that takes a lane of a
/// vector computed just before holds one in its place.
void pin(IRBuilder<>& Builder, Instruction& Position) {
  const Triple& Target = Position.getModule()->getTargetTriple();
  const auto IsComputed = [](Value* V) {
    return isa<Instruction>(V) && V->getType()->getScalarType()->isFloatTy();
  };
  const auto* const Anchor = find_if(Position.operands(), IsComputed);
  if (Anchor == Position.op_end() || !(Target.isX86() || Target.isAArch64())) return;
  Value* const First =
      (*Anchor)->getType()->isVectorTy() ? Builder.CreateExtractElement(*Anchor, std::uint64_t{0}) : *Anchor;
  auto* const Signature = FunctionType::get(Builder.getVoidTy(), {First->getType()}, false);
  Builder.CreateCall(InlineAsm::get(Signature, "", Target.isX86() ? "v" : "w", true), {First});
}

void prefetch(const Line& Wanted, Instruction& Position) {
  IRBuilder<> Builder(&Position);
  pin(Builder, Position);
  Value* const Address = Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Wanted.Base, Wanted.Offset);
  // For reading, into every level, as data. To prefetch for writing would take lines from other threads.
  Builder.CreateIntrinsic(Intrinsic::prefetch, {Address->getType()},
                          {Address, Builder.getInt32(0), Builder.getInt32(3), Builder.getInt32(1)});
}

} // namespace

PreservedAnalyses PrefetchBlocksPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  if (!F.hasFnAttribute(HasLongVectors)) return PreservedAnalyses::all();
  const LoopInfo& Loops = Analyses.getResult<LoopAnalysis>(F);
  const DominatorTree& Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  for (const Loop* L : Loops.getLoopsInPreorder()) {
    if (!L->getLoopLatch()) continue;
    const SmallVector<Instruction*> Spine = spineOf(*L, Loops, Dominators);
    const SmallVector<Line> Lines = linesAhead(Spine);
    std::size_t Work = 0;
    for (const BasicBlock* Block : L->blocks()) Work += Block->size();
    if (Lines.size() > MostLines || Work < LeastWorkPerLine * Lines.size()) continue;
    SmallVector<Instruction*> Places(make_filter_range(Spine, [](Instruction* I) {
      return I->getType()->isVectorTy() || isa<StoreInst>(I) || I->isTerminator();
    }));
    for (const auto& [Index, Wanted] : enumerate(Lines)) {
      for (Instruction* Place : drop_begin(Places, Index * Places.size() / Lines.size())) {
        if (!hoist(Wanted.Base, *Place, Dominators)) continue;
        prefetch(Wanted, *Place);
        break;
      }
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
