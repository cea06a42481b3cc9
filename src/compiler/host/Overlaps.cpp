// A long vector must be loaded whole before any of a result is stored, in case the two overlap, and so it
// passes through the stack. They hardly ever do overlap, and the test for it can usually leave the loop.
#include "compiler/host/Overlaps.h"

#include "compiler/host/Pieces.h"
#include "compiler/host/SecondCopy.h"
#include "compiler/host/Shuffles.h"
#include "compiler/host/Stream.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace lanewise {
namespace {

/// These bound the time that the copy takes to compile, and that the tests take to run.
constexpr unsigned LongestRegion = 200;
constexpr unsigned MostTests = 48;

/// Accesses at constant distances from one address, and the bytes from there that hold them all.
struct Extent {
  const SCEV* Base;
  std::int64_t First;
  std::int64_t End;
  SmallVector<Instruction*> Accesses;

  bool isWritten() const { return any_of(Accesses, IsaPred<StoreInst>); }
};

/// Part of a block, from a long load to a long store.
struct Region {
  Instruction* First;
  Instruction* Last;
  Value* Overlaps;
  /// Only for a region whose stores keep their order, and whose loads are repeated after them.
  SmallVector<Instruction*> Accesses;
};

/// Calls `Visit` with each use of a vector that was made before the last of the stores so far, and that
/// store.
template <typename Visitor> void forEachUseAcross(ArrayRef<Instruction*> Accesses, Visitor Visit) {
  Instruction* Store = nullptr;
  for (Instruction& I :
       make_range(Accesses.front()->getIterator(), std::next(Accesses.back()->getIterator()))) {
    for (Use& Operand : I.operands()) {
      auto* const Source = dyn_cast<Instruction>(Operand);
      if (Store && Source && Source->getType()->isVectorTy() && Source->getParent() == I.getParent() &&
          !Source->comesBefore(Accesses.front()) && Source->comesBefore(Store) && !isUniform(Source))
        Visit(Operand, *Store);
    }
    if (isa<StoreInst>(I) && is_contained(Accesses, &I)) Store = &I;
  }
}

/// A stencil's rows are then read from the cache again, and not kept on the stack.
void repeatLoads(ArrayRef<Instruction*> Accesses, DisjointAccesses& Disjoint) {
  DenseMap<std::pair<Value*, Instruction*>, Instruction*> Repeated;
  forEachUseAcross(Accesses, [&](Use& Operand, Instruction& Store) {
    Instruction*& Again = Repeated[{Operand, &Store}];
    if (!Again) {
      Again = cast<Instruction>(Operand)->clone();
      Again->insertAfter(Store.getIterator());
    }
    Operand = Again;
  });
  // A load may wait only for the next store. So each row is finished before the next is begun.
  const Instruction* Next = nullptr;
  for (const Instruction& I : reverse(*Accesses.front()->getParent())) {
    if (isa<StoreInst>(I)) Next = &I;
    if (isa<LoadInst>(I) && (is_contained(Accesses, &I) || is_contained(Repeated.values(), &I)))
      Disjoint.add(&I, Next);
  }
}

class Planner {
public:
  Planner(Function& F, unsigned LeastBits, FunctionAnalysisManager& Analyses)
      : LeastBits(LeastBits), Aliases(Analyses.getResult<AAManager>(F)),
        Loops(Analyses.getResult<LoopAnalysis>(F)), Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        Expander(Evolution, "overlap") {}

  void plan(BasicBlock& Block) {
    SmallVector<Instruction*> Accesses;
    for (Instruction* I : to_vector(make_pointer_range(Block))) {
      if (isLongAccess(*I) && (isa<LoadInst>(I) || !Accesses.empty())) Accesses.push_back(I);
      if (I->isTerminator() || (isa<CallBase, AllocaInst>(I) && !isa<IntrinsicInst>(I))) {
        while (!Accesses.empty() && isa<LoadInst>(Accesses.back())) Accesses.pop_back();
        if (!Accesses.empty()) plan(Accesses);
        Accesses.clear();
      }
    }
  }

  SmallVector<Region> Regions;
  DisjointAccesses Disjoint;

private:
  bool isLongAccess(Instruction& I) const {
    const Value* const Address = getLoadStorePointerOperand(&I);
    if (!Address || I.isVolatile() || isa<AllocaInst>(getUnderlyingObject(Address))) return false;
    Type* const Values = getLoadStoreType(&I);
    return bitsOf(Values) > LeastBits;
  }

  void plan(ArrayRef<Instruction*> Accesses) {
    Instruction* const First = Accesses.front();
    if (std::distance(First->getIterator(), Accesses.back()->getIterator()) > LongestRegion) return;
    const SmallVector<Extent> Extents = extentsOf(Accesses);
    const bool HasRuns = count_if(Extents, std::mem_fn(&Extent::isWritten)) > 1;
    const bool GoesByRows = HasRuns && onlyLoadsCrossStores(Accesses, Extents);
    SmallVector<std::pair<const Extent*, const Extent*>> Doubtful;
    for (const auto& [Index, A] : enumerate(Extents)) {
      for (const Extent& B : drop_begin(Extents, Index + 1))
        if ((GoesByRows ? A.isWritten() != B.isWritten() : A.isWritten() || B.isWritten()) &&
            !Aliases.isNoAlias(around(A), around(B)))
          Doubtful.emplace_back(&A, &B);
    }
    const auto CanTest = [&](auto Pair) {
      return Expander.isSafeToExpandAt(distance(*Pair.first, *Pair.second), First);
    };
    if (Doubtful.empty() || Doubtful.size() > MostTests || !all_of(Doubtful, CanTest)) return;

    IRBuilder<> Builder(First);
    Value* Overlaps = nullptr;
    for (const auto& [A, B] : Doubtful) {
      Value* const Distance = Expander.expandCodeFor(distance(*A, *B), Builder.getInt64Ty(), First);
      Value* const Test =
          Builder.CreateICmpULT(Distance, Builder.getInt64((A->End - A->First) + (B->End - B->First) - 1));
      Overlaps = hoisted(Overlaps ? Builder.CreateOr(Overlaps, hoisted(Test)) : Test);
      if (GoesByRows) continue;
      for (const Instruction* X : A->Accesses)
        for (const Instruction* Y : B->Accesses) Disjoint.add(X, Y);
    }
    // Stores that bypass the cache are slow when several runs take turns, so they keep the source's order.
    if (HasRuns && !GoesByRows)
      if (Value* Streams = isAskedToStream(*First->getFunction()))
        Overlaps = hoisted(Builder.CreateOr(Overlaps, Streams));
    // The test uses addresses before the accesses do, so they may be poison where those are never reached.
    Regions.push_back({First, Accesses.back(), hoisted(Builder.CreateFreeze(Overlaps)),
                       to_vector(GoesByRows ? Accesses : ArrayRef<Instruction*>())});
  }

  /// They must be of memory that nothing here writes, unless the test finds that it does.
  bool onlyLoadsCrossStores(ArrayRef<Instruction*> Accesses, ArrayRef<Extent> Extents) const {
    const auto IsMixed = [](const Extent& E) {
      return E.isWritten() && any_of(E.Accesses, IsaPred<LoadInst>);
    };
    const auto IsOtherWrite = [&](const Instruction& I) {
      return I.mayWriteToMemory() && !is_contained(Accesses, &I) &&
             (!isa<LifetimeIntrinsic>(I) || any_of(Extents, [&](const Extent& E) {
               return isModSet(Aliases.getModRefInfo(&I, around(E)));
             }));
    };
    bool OnlyLoads = none_of(Extents, IsMixed) && std::none_of(Accesses.front()->getIterator(),
                                                               Accesses.back()->getIterator(), IsOtherWrite);
    forEachUseAcross(Accesses, [&](const Use& Operand, const Instruction& /*Store*/) {
      OnlyLoads &= is_contained(Accesses, Operand.get());
    });
    return OnlyLoads;
  }

  SmallVector<Extent> extentsOf(ArrayRef<Instruction*> Accesses) {
    SmallVector<Extent> Extents;
    for (Instruction* I : Accesses) {
      Value* const Pointer = getLoadStorePointerOperand(I);
      const SCEV* const Address =
          Evolution.getPtrToIntExpr(Evolution.getSCEV(Pointer), Type::getInt64Ty(I->getContext()));
      if (isa<SCEVCouldNotCompute>(Address)) return {};
      Extent* Own = nullptr;
      std::int64_t Offset = 0;
      for (Extent& E : Extents) {
        if (const auto Apart = Evolution.computeConstantDifference(Address, E.Base)) {
          Own = &E;
          Offset = Apart->getSExtValue();
        }
      }
      if (!Own) Own = &Extents.emplace_back(Extent{Address, 0, 0, {}});
      const std::int64_t Bytes = I->getDataLayout().getTypeStoreSize(getLoadStoreType(I));
      Own->First = std::min(Own->First, Offset);
      Own->End = std::max(Own->End, Offset + Bytes);
      Own->Accesses.push_back(I);
    }
    return Extents;
  }

  static MemoryLocation around(const Extent& E) {
    return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(E.Accesses.front()));
  }

  /// From B's first byte to A's last.
  const SCEV* distance(const Extent& A, const Extent& B) {
    return Evolution.getAddExpr(Evolution.getMinusSCEV(A.Base, B.Base),
                                Evolution.getConstant(A.Base->getType(), A.End - 1 - B.First, true));
  }

  Value* hoisted(Value* V) {
    auto* const I = dyn_cast<Instruction>(V);
    const Loop* const L = I ? Loops.getLoopFor(I->getParent()) : nullptr;
    BasicBlock* const Before = L ? L->getLoopPredecessor() : nullptr;
    if (!Before || !isa<BranchInst>(Before->getTerminator()) || !L->hasLoopInvariantOperands(I)) return V;
    I->moveBefore(Before->getTerminator()->getIterator());
    return hoisted(I);
  }

  unsigned LeastBits;
  AAResults& Aliases;
  LoopInfo& Loops;
  ScalarEvolution& Evolution;
  SCEVExpander Expander;
};

} // namespace

DisjointAccesses testForOverlaps(Function& F, unsigned LeastBits, FunctionAnalysisManager& Analyses) {
  SmallVector<Region> Regions;
  DisjointAccesses Disjoint;
  {
    Planner Plan(F, LeastBits, Analyses);
    for (BasicBlock& Block : F) Plan.plan(Block);
    Regions = std::move(Plan.Regions);
    Disjoint = std::move(Plan.Disjoint);
  }
  for (const Region& R : Regions) {
    ValueToValueMapTy Copies;
    branchToCopy(*R.First, *R.Last, R.Overlaps, Copies);
    if (!R.Accesses.empty()) repeatLoads(R.Accesses, Disjoint);
  }
  Analyses.invalidate(F, PreservedAnalyses::none());
  return Disjoint;
}

} // namespace lanewise
