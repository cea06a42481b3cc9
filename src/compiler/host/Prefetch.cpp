// An ESIMD work-item loads a block, computes for a long time and stores a block, and counts on other
// work-items to keep the memory busy meanwhile. A CPU runs them one after another, so the memory and the
// arithmetic would take turns. But the next iteration or work-item nearly always wants the bytes that follow
// this one's, so prefetches for those are spread evenly through the loop.
#include "compiler/host/Prefetch.h"

#include "compiler/host/Roll.h"
#include "compiler/host/Runs.h"
#include "compiler/host/Shuffles.h"
#include "compiler/host/SplitVectors.h"
#include "compiler/host/Turns.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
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
/// How far ahead all of a loop's sequential runs reach together, to outlast the memory's latency.
constexpr std::size_t LeadBytes = 8192;

struct Line {
  Value* Base;
  std::int64_t Offset;
};

unsigned tripsOf(BasicBlock& Block) {
  const auto Rolled = RolledLoop::in(Block);
  return Rolled ? Rolled->Trips : 1;
}

/// The instructions that every complete iteration runs, in order: once, or in a rolled loop.
SmallVector<Instruction*> spineOf(const Loop& L, const LoopInfo& Loops, const DominatorTree& Dominators) {
  SmallVector<Instruction*> Spine;
  for (auto* Node = Dominators.getNode(L.getLoopLatch()); L.contains(Node->getBlock());
       Node = Node->getIDom()) {
    const Loop* const Own = Loops.getLoopFor(Node->getBlock());
    if ((RolledLoop::in(*Node->getBlock()) ? Own->getParentLoop() : Own) != &L) continue;
    for (Instruction& I : reverse(*Node->getBlock()))
      if (!isa<PHINode>(I) && !I.isEHPad()) Spine.push_back(&I);
  }
  std::reverse(Spine.begin(), Spine.end());
  // What follows this mark may come to run only once for the group.
  if (auto* End = find_if(Spine, endsItem); End != Spine.end()) Spine.erase(End + 1, Spine.end());
  return Spine;
}

/// LLVM may work one address out in two ways.
SmallVector<Run> longRuns(ArrayRef<Instruction*> Spine, ScalarEvolution& Evolution) {
  SmallVector<Run> Runs;
  for (Run& R : runsOfKernelData(Spine)) {
    const auto Covers = [&](const Run& Other) {
      const auto* const Apart = dyn_cast<SCEVConstant>(
          Evolution.getMinusSCEV(Evolution.getSCEV(R.Base), Evolution.getSCEV(Other.Base)));
      const std::int64_t Shift = Apart ? Apart->getAPInt().getSExtValue() : 0;
      return Apart && R.First + Shift >= Other.First && R.End + Shift <= Other.End;
    };
    if (R.length() >= ShortestRun && R.length() <= R.Touched && none_of(Runs, Covers))
      Runs.push_back(std::move(R));
  }
  return Runs;
}

/// Whether the next iteration's run follows straight on from this one's.
bool isSequential(const Run& R, const Loop& L, ScalarEvolution& Evolution) {
  const auto* const Steps = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(R.Base));
  const auto* const Step =
      Steps && Steps->getLoop() == &L ? dyn_cast<SCEVConstant>(Steps->getStepRecurrence(Evolution)) : nullptr;
  return Step && Step->getAPInt() == static_cast<std::uint64_t>(R.length());
}

SmallVector<Line> linesAhead(ArrayRef<Run> Runs, const Loop& L, ScalarEvolution& Evolution) {
  SmallVector<Line> Lines;
  for (const Run& R : Runs) {
    const std::int64_t Lead = isSequential(R, L, Evolution)
                                  ? alignDown(LeadBytes / std::max<std::size_t>(Runs.size(), 2), LineBytes)
                                  : 0;
    for (std::int64_t Offset = 0; Offset < R.length(); Offset += LineBytes)
      Lines.push_back({R.Base, R.First + std::max(Lead, R.length()) + Offset});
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
    return isa<Instruction>(V) && !isa<LoadInst, ShuffleVectorInst, PHINode>(V) &&
           V->getType()->getScalarType()->isFloatTy();
  };
  const auto* const Anchor = find_if(Position.operands(), IsComputed);
  if (Anchor == Position.op_end() || !(Target.isX86() || Target.isAArch64())) return;
  Value* const First =
      (*Anchor)->getType()->isVectorTy() ? Builder.CreateExtractElement(*Anchor, std::uint64_t{0}) : *Anchor;
  auto* const Signature = FunctionType::get(Builder.getVoidTy(), {First->getType()}, false);
  Builder.CreateCall(InlineAsm::get(Signature, "", Target.isX86() ? "v" : "w", true), {First});
}

/// In a rolled loop, the line moves on by `Stride` bytes with each trip.
void prefetch(const Line& Wanted, Instruction& Position, std::int64_t Stride = 0) {
  IRBuilder<> Builder(&Position);
  pin(Builder, Position);
  Value* Address = Wanted.Base;
  if (const auto Rolled = RolledLoop::in(*Position.getParent()))
    Address = Builder.CreatePtrAdd(Address, Builder.CreateMul(Rolled->Counter, Builder.getInt64(Stride)));
  Address = Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Address, Wanted.Offset);
  // For reading, into every level, as data. To prefetch for writing would take lines from other threads.
  Builder.CreateIntrinsic(Intrinsic::prefetch, {Address->getType()},
                          {Address, Builder.getInt32(0), Builder.getInt32(3), Builder.getInt32(1)});
}

/// Returns the lines whose addresses are not known in time.
SmallVector<Line> spreadOver(ArrayRef<Instruction*> Places, ArrayRef<Line> Lines,
                             const DominatorTree& Dominators) {
  const unsigned Trips = tripsOf(*Places.front()->getParent());
  SmallVector<Line> Late;
  for (std::size_t Index = 0, Count = 0; Index < Lines.size(); Index += Count) {
    // One prefetch serves as many lines of a run as there are trips.
    Count = Lines.drop_front(Index)
                .take_front(Trips)
                .take_while([&](const Line& L) { return L.Base == Lines[Index].Base; })
                .size();
    const ArrayRef<Instruction*> Rest = Places.drop_front(Index * Places.size() / Lines.size());
    const auto* const Place =
        find_if(Rest, [&](Instruction* I) { return hoist(Lines[Index].Base, *I, Dominators); });
    if (Place == Rest.end())
      append_range(Late, Lines.slice(Index, Count));
    else
      prefetch(Lines[Index], **Place, Count * LineBytes / Trips);
  }
  return Late;
}

/// Roughly: a store takes as long as several other instructions, as it may have to fetch its line.
std::size_t timeOf(Instruction& I) {
  constexpr unsigned BitsPerStep = 32;
  const bool MayMiss =
      isa<StoreInst>(I) && !isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(&I)));
  return std::size_t{MayMiss ? std::max(bitsOf(getLoadStoreType(&I)) / BitsPerStep, 1U) : 1} *
         tripsOf(*I.getParent());
}

/// Gives each block its share of the lines, by the time that it takes.
void spread(ArrayRef<Instruction*> Spine, ArrayRef<Line> Lines, const DominatorTree& Dominators) {
  const SmallVector<Instruction*> Places(make_filter_range(Spine, [](Instruction* I) {
    return I->getType()->isVectorTy() || isa<StoreInst>(I) || I->isTerminator() || endsItem(I);
  }));
  std::size_t Total = 0;
  for (Instruction* I : Places) Total += timeOf(*I);
  SmallVector<Line> Due;
  std::size_t Elapsed = 0;
  std::size_t Given = 0;
  for (ArrayRef<Instruction*> Rest = Places; !Rest.empty();) {
    BasicBlock* const Block = Rest.front()->getParent();
    const ArrayRef<Instruction*> Own =
        Rest.take_while([&](Instruction* I) { return I->getParent() == Block; });
    Rest = Rest.drop_front(Own.size());
    for (Instruction* I : Own) Elapsed += timeOf(*I);
    const std::size_t Share = (Elapsed * Lines.size() / Total) - Given;
    append_range(Due, Lines.slice(Given, Share));
    Given += Share;
    Due = spreadOver(Own, Due, Dominators);
  }
}

} // namespace

PreservedAnalyses PrefetchBlocksPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  if (!F.hasFnAttribute(HasLongVectors)) return PreservedAnalyses::all();
  const LoopInfo& Loops = Analyses.getResult<LoopAnalysis>(F);
  const DominatorTree& Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  ScalarEvolution& Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  for (const Loop* L : Loops.getLoopsInPreorder()) {
    if (!L->getLoopLatch() || RolledLoop::in(*L->getHeader())) continue;
    const SmallVector<Instruction*> Spine = spineOf(*L, Loops, Dominators);
    const SmallVector<Line> Lines = linesAhead(longRuns(Spine, Evolution), *L, Evolution);
    std::size_t Work = 0;
    for (BasicBlock* Block : L->blocks()) Work += Block->size() * tripsOf(*Block);
    if (Lines.size() <= MostLines && Work >= LeastWorkPerLine * Lines.size())
      spread(Spine, Lines, Dominators);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
