#include "compiler/host/Columns.h"

#include "compiler/host/Pieces.h"
#include "compiler/host/Runs.h"
#include "compiler/host/Shuffles.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include <numeric>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned RowBits = 128;
constexpr unsigned LeastLanes = 8;
constexpr unsigned MostRegisters = 8;
/// Bounds the search for a gather's neighbours.
constexpr std::size_t FurthestNeighbour = 32;

/// A vector whose lanes were loaded one by one, at constant distances from the first.
struct Gather {
  InsertElementInst* Result;
  SmallVector<LoadInst*> Loads;
  SmallVector<std::int64_t> Distances;
  bool IsTaken = false;

  unsigned elementBits() const { return Result->getType()->getScalarSizeInBits(); }
};

std::optional<Gather> gatherEndingIn(Instruction& I) {
  const unsigned Length = lengthOf(I.getType());
  const unsigned Bits = I.getType()->getScalarSizeInBits();
  if (!isa<InsertElementInst>(I) || Length < LeastLanes || (Bits != 16 && Bits != 32 && Bits != 64))
    return std::nullopt;
  Gather Found{cast<InsertElementInst>(&I), {}, {}};
  Value* V = &I;
  for (unsigned Lane = Length; Lane-- != 0;) {
    auto* const Insert = dyn_cast<InsertElementInst>(V);
    const auto* const Index = Insert ? dyn_cast<ConstantInt>(Insert->getOperand(2)) : nullptr;
    auto* const Load = Index && Index->equalsInt(Lane) ? dyn_cast<LoadInst>(Insert->getOperand(1)) : nullptr;
    if (!Load || !Load->isSimple() || Load->getParent() != I.getParent()) return std::nullopt;
    Found.Loads.push_back(Load);
    V = Insert->getOperand(0);
  }
  std::reverse(Found.Loads.begin(), Found.Loads.end());
  for (const LoadInst* Load : Found.Loads) {
    const auto Distance = Load->getPointerOperand()->getPointerOffsetFrom(
        Found.Loads.front()->getPointerOperand(), I.getDataLayout());
    if (!Distance) return std::nullopt;
    Found.Distances.push_back(*Distance);
  }
  return Found;
}

using Neighbours = SmallVector<Gather*, 8>;

class Matcher {
public:
  Matcher(Function& F, FunctionAnalysisManager& Analyses)
      : Aliases(Analyses.getResult<AAManager>(F)), Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(F)) {
  }

  /// The first of the gathers and those to its right, if they make up whole rows. Otherwise none.
  Neighbours match(MutableArrayRef<Gather> Gathers) {
    Gather& Left = Gathers.front();
    Neighbours Found{&Left};
    for (Gather& Next : Gathers.drop_front().take_front(FurthestNeighbour)) {
      if (Next.IsTaken || Next.Result->getType() != Left.Result->getType() ||
          Next.Distances != Left.Distances)
        continue;
      const auto Apart = Evolution.computeConstantDifference(addressOf(Next), addressOf(Left));
      if (!Apart || *Apart != Found.size() * Left.elementBits() / 8) continue;
      Found.push_back(&Next);
      if (Found.size() * Left.elementBits() == RowBits) return canLoadTogether(Found) ? Found : Neighbours();
    }
    return {};
  }

private:
  const SCEV* addressOf(const Gather& G) { return Evolution.getSCEV(G.Loads.front()->getPointerOperand()); }

  /// The later columns are loaded early, so they must be sure to be reached, and be the same by then.
  bool canLoadTogether(const Neighbours& Columns) {
    const Instruction* First = Columns.front()->Result;
    for (const Gather* G : Columns) {
      for (const LoadInst* Load : G->Loads)
        if (Load->comesBefore(First)) First = Load;
    }
    for (const Instruction* I = First; I != Columns.back()->Result; I = I->getNextNode()) {
      if (!isGuaranteedToTransferExecutionToSuccessor(I)) return false;
      if (I->mayWriteToMemory() && any_of(Columns, [&](const Gather* G) { return mayChange(*I, *G); }))
        return false;
    }
    return true;
  }

  bool mayChange(const Instruction& Writer, const Gather& G) {
    return any_of(G.Loads, [&](const LoadInst* Load) {
      return isModSet(Aliases.getModRefInfo(&Writer, MemoryLocation::get(Load)));
    });
  }

  AAResults& Aliases;
  ScalarEvolution& Evolution;
};

/// Columns that would not fit in the registers are all made at once, a line of each at a time, and wait on
/// the stack. Made one after another, their shared steps would have to wait there too.
Value* throughStack(IRBuilder<>& Builder, Value* Values, Align Register) {
  BasicBlock& Entry = Builder.GetInsertBlock()->getParent()->getEntryBlock();
  Type* const Array = ArrayType::get(Values->getType()->getScalarType(), lengthOf(Values->getType()));
  AllocaInst* const Slot = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Array);
  Slot->setAlignment(Register);
  Builder.CreateAlignedStore(Values, Slot, Register);
  return Builder.CreateAlignedLoad(Values->getType(), Slot, Register);
}

/// Leaves the columns as shuffles of all the rows. SplitVectors finds the steps of the transposition.
void merge(const Neighbours& Columns, unsigned RegisterBits) {
  const Gather& Left = *Columns.front();
  IRBuilder<> Builder(Left.Result);
  auto* const RowType = FixedVectorType::get(Left.Loads.front()->getType(), Columns.size());
  SmallVector<Value*> Rows;
  for (const auto& [Lane, Load] : enumerate(Left.Loads)) {
    LoadInst* const Row = Builder.CreateAlignedLoad(RowType, Load->getPointerOperand(), Load->getAlign());
    AAMDNodes Facts = Load->getAAMetadata();
    for (const Gather* G : Columns) Facts = Facts.intersect(G->Loads[Lane]->getAAMetadata());
    Row->setAAMetadata(Facts.extendTo(RowBits / 8));
    Rows.push_back(Row);
  }
  const unsigned Lanes = std::gcd<unsigned>(Rows.size(), 8 * LineBytes / Left.elementBits());
  const auto PlaceOf = [&](unsigned Row, unsigned Column) {
    return static_cast<int>((((Row / Lanes * Columns.size()) + Column) * Lanes) + (Row % Lanes));
  };
  SmallVector<int> Mask(Rows.size() * Columns.size());
  for (unsigned Index = 0; Index < Mask.size(); ++Index)
    Mask[PlaceOf(Index / Columns.size(), Index % Columns.size())] = static_cast<int>(Index);
  Value* All = Builder.CreateShuffleVector(concatenateVectors(Builder, Rows), Mask);
  if (bitsOf(All->getType()) > MostRegisters * RegisterBits)
    All = throughStack(Builder, All, Align(RegisterBits / 8));
  Mask.resize(Rows.size());
  for (const auto& [Column, G] : enumerate(Columns)) {
    for (unsigned Row = 0; Row < Rows.size(); ++Row) Mask[Row] = PlaceOf(Row, Column);
    G->Result->replaceAllUsesWith(Builder.CreateShuffleVector(All, Mask));
  }
}

} // namespace

PreservedAnalyses MergeColumnsPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  const unsigned RegisterBits = registerBits(F, Analyses);
  if (RegisterBits < RowBits) return PreservedAnalyses::all();
  SmallVector<WeakTrackingVH> Unused;
  for (BasicBlock& Block : F) {
    std::vector<Gather> Gathers;
    for (Instruction& I : Block)
      if (auto Found = gatherEndingIn(I)) Gathers.push_back(std::move(*Found));
    for (MutableArrayRef<Gather> Rest = Gathers; Rest.size() > 1; Rest = Rest.drop_front()) {
      const Neighbours Columns = Rest.front().IsTaken ? Neighbours() : Matcher(F, Analyses).match(Rest);
      if (Columns.empty()) continue;
      merge(Columns, RegisterBits);
      for (Gather* G : Columns) {
        G->IsTaken = true;
        Unused.emplace_back(G->Result);
      }
    }
  }
  if (Unused.empty()) return PreservedAnalyses::all();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
