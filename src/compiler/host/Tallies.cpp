#include "compiler/host/Tallies.h"

#include "compiler/host/Fields.h"
#include "compiler/host/Shuffles.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

/// With fewer for each word of the input, no loads would be spared.
constexpr unsigned LeastPerWord = 2;

/// Adds a constant to the integer at `Table` plus a field.
struct Tally {
  LoadInst* Load;
  StoreInst* Store;
  ConstantInt* Amount;
  Value* Table;
  Field Offset;

  LoadInst& input() const { return *cast<LoadInst>(Offset.Source); }
  unsigned laneBits() const { return input().getType()->getScalarSizeInBits(); }
  /// How much of the input is loaded at once.
  unsigned wordBits() const { return std::max(laneBits(), 32U); }
  unsigned firstBit() const { return (Offset.Lane * laneBits()) + countr_zero(Offset.Bits); }
  /// Where that bit lies in the offset.
  int scale() const { return countr_zero(Offset.Bits) + Offset.Shift; }

  /// Their counters are then the same or disjoint.
  bool commutesWith(const Tally& Other) const {
    return Table == Other.Table && Amount->getType() == Other.Amount->getType() && &input() == &Other.input();
  }
};

std::optional<Tally> tallyAt(LoadInst& Load, Reloads& Memory) {
  const auto Sum = m_OneUse(m_Add(m_OneUse(m_Specific(&Load)), m_ConstantInt()));
  if (!Load.isSimple() || !Load.getType()->isIntegerTy() || !Load.hasOneUse() ||
      !match(Load.user_back(), Sum))
    return std::nullopt;
  auto* const Store = dyn_cast<StoreInst>(Load.user_back()->user_back());
  Value* Table = nullptr;
  Value* Read = nullptr;
  Value* Written = nullptr;
  if (!Store || !Store->isSimple() ||
      !match(Load.getPointerOperand(), m_PtrAdd(m_Value(Table), m_Value(Read))) ||
      !match(Store->getPointerOperand(), m_PtrAdd(m_Specific(Table), m_Value(Written))))
    return std::nullopt;
  // LLVM may have worked the offset out twice.
  const std::optional<Field> Offset = loadedField(Read, Memory);
  const std::optional<Field> Again = loadedField(Written, Memory);
  const auto Key = [](const Field& F) { return std::tie(F.Source, F.Lane, F.Bits, F.Shift); };
  if (!Offset || !Again || Key(*Offset) != Key(*Again)) return std::nullopt;

  const Tally Found{&Load, Store, cast<ConstantInt>(Load.user_back()->getOperand(1)), Table, *Offset};
  const bool IsAligned =
      Found.scale() >= static_cast<int>(Log2_32_Ceil(divideCeil(Found.Amount->getBitWidth(), 8)));
  if (!IsAligned || bitsOf(Found.input().getType()) % Found.wordBits() != 0 ||
      !Memory.canRepeat(Found.input(), *Store->getNextNode()))
    return std::nullopt;
  return Found;
}

using Series = SmallVector<Tally>;

/// Tallies that commute, and between which nothing else touches memory or may end the block.
void findSeries(BasicBlock& Block, Reloads& Memory, std::vector<Series>& Found) {
  Series Open;
  const auto Close = [&] {
    if (!Open.empty() &&
        Open.size() * Open.front().wordBits() >= LeastPerWord * bitsOf(Open.front().input().getType()))
      Found.push_back(Open);
    Open.clear();
  };
  std::optional<Tally> Begun;
  for (Instruction& I : Block) {
    if (isPin(I) || !(I.mayReadOrWriteMemory() || I.mayHaveSideEffects())) continue;
    const std::optional<Tally> Last = std::exchange(Begun, std::nullopt);
    if (Last && Last->Store == &I) {
      if (!Open.empty() && !Last->commutesWith(Open.front())) Close();
      Open.push_back(*Last);
      continue;
    }
    if (auto* Load = dyn_cast<LoadInst>(&I)) Begun = tallyAt(*Load, Memory);
    if (Last || !Begun) Close();
  }
  Close();
}

void sortByInput(Series& Tallies) {
  IRBuilder<> Builder(Tallies.back().Store);
  LoadInst& Input = Tallies.front().input();
  const unsigned WordBits = Tallies.front().wordBits();
  sort(Tallies, [](const Tally& A, const Tally& B) { return A.firstBit() < B.firstBit(); });
  DenseMap<unsigned, Value*> Words;
  for (const Tally& T : Tallies) {
    const unsigned Byte = T.firstBit() / WordBits * (WordBits / 8);
    Value*& Word = Words[Byte];
    if (!Word)
      Word = Builder.CreateAlignedLoad(
          Builder.getIntNTy(WordBits),
          Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Input.getPointerOperand(), Byte),
          commonAlignment(Input.getAlign(), Byte));
    Value* const Index = Builder.CreateAnd(Builder.CreateLShr(Word, T.firstBit() % WordBits),
                                           T.Offset.Bits >> countr_zero(T.Offset.Bits));
    Value* const Counter = Builder.CreatePtrAdd(
        T.Table, Builder.CreateShl(Builder.CreateZExt(Index, Builder.getInt64Ty()), T.scale()));
    Instruction* const Old = Builder.Insert(T.Load->clone());
    Old->setOperand(LoadInst::getPointerOperandIndex(), Counter);
    Builder.CreateAlignedStore(Builder.CreateAdd(Old, T.Amount), Counter, T.Store->getAlign())
        ->setAAMetadata(T.Store->getAAMetadata());
  }
}

} // namespace

PreservedAnalyses SortTalliesPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  if (F.getDataLayout().isBigEndian()) return PreservedAnalyses::all();
  Reloads Memory(Analyses.getResult<AAManager>(F));
  std::vector<Series> All;
  for (BasicBlock& Block : F) findSeries(Block, Memory, All);
  if (All.empty()) return PreservedAnalyses::all();
  Memory.prolongSlots();

  SmallVector<WeakTrackingVH> Old;
  SmallVector<WeakVH> Extracts;
  for (Series& Tallies : All) {
    sortByInput(Tallies);
    for (const Tally& T : Tallies) {
      Old.append(T.Store->value_op_begin(), T.Store->value_op_end());
      Extracts.emplace_back(T.Offset.Extract);
      T.Store->eraseFromParent();
    }
  }
  dropOffsets(Old, Extracts);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
