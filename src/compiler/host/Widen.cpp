#include "compiler/host/Widen.h"

#include "compiler/host/Pieces.h"
#include "compiler/host/Shuffles.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

bool isLoaded(Value* V) {
  const auto* const Part = dyn_cast<ShuffleVectorInst>(V);
  int First = 0;
  return Part && Part->isExtractSubvectorMask(First) ? isLoaded(Part->getOperand(0)) : isa<LoadInst>(V);
}

/// Masks and right shifts, whose results have no other use, of loaded elements.
bool isField(Value* V) {
  Value* Packed = nullptr;
  return match(V, m_OneUse(m_CombineOr(m_And(m_Value(Packed), m_ImmConstant()),
                                       m_LShr(m_Value(Packed), m_ImmConstant())))) &&
         (isLoaded(Packed) || isField(Packed));
}

class Extender {
public:
  explicit Extender(Type* Wide) : Wide(Wide) {}

  Value* extend(Value* V, Instruction& User) {
    IRBuilder<> Builder(&User);
    if (isField(V)) {
      auto& Field = *cast<BinaryOperator>(V);
      return Builder.CreateBinOp(Field.getOpcode(), extend(Field.getOperand(0), User),
                                 Builder.CreateZExt(Field.getOperand(1), Wide));
    }
    Value*& Known = Extended[V];
    if (!Known) Known = Builder.CreateZExt(V, Wide);
    return Known;
  }

private:
  Type* Wide;
  DenseMap<Value*, Value*> Extended;
};

void eraseField(Value* V) {
  auto* const Field = cast<Instruction>(V);
  Value* const Packed = Field->getOperand(0);
  const bool More = isField(Packed);
  Field->eraseFromParent();
  if (More) eraseField(Packed);
}

void extendBeforeUnpacking(BasicBlock& Block, unsigned LeastBits) {
  DenseMap<Type*, Extender> ByType;
  for (Instruction& I : make_early_inc_range(Block)) {
    Type* const Wide = I.getType();
    if (!isa<ZExtInst>(I) || bitsOf(Wide) < LeastBits) continue;
    Value* const Field = I.getOperand(0);
    if (!isField(Field)) continue;
    I.replaceAllUsesWith(ByType.try_emplace(Wide, Wide).first->second.extend(Field, I));
    I.eraseFromParent();
    eraseField(Field);
  }
}

/// float(((Packed >> Shift) & Mask) + Offset), where `Packed` has been extended from at most 16 bits.
struct Conversion {
  Instruction* Result;
  Value* Packed = nullptr;
  std::uint64_t Shift = 0;
  std::uint64_t Mask = UINT16_MAX;
  std::int64_t Offset = 0;
};

std::optional<Conversion> conversionIn(Instruction& I) {
  const APInt* Offset = nullptr;
  Conversion Found{&I};
  if (!match(&I, m_SIToFP(m_OneUse(m_Add(m_Value(Found.Packed), m_APInt(Offset))))) ||
      !I.getType()->getScalarType()->isFloatTy() || Offset->getBitWidth() != 32 || !Offset->isSignedIntN(16))
    return std::nullopt;
  Found.Offset = Offset->getSExtValue();
  const APInt* Number = nullptr;
  if (Value* Rest = nullptr; match(Found.Packed, m_And(m_Value(Rest), m_APInt(Number)))) {
    Found.Mask &= Number->getZExtValue();
    Found.Packed = Rest;
  }
  if (Value* Rest = nullptr; match(Found.Packed, m_LShr(m_Value(Rest), m_APInt(Number))) && Number->ult(16)) {
    Found.Shift = Number->getZExtValue();
    Found.Packed = Rest;
  }
  const auto* const Extend = dyn_cast<ZExtInst>(Found.Packed);
  if (!Extend || Extend->getSrcTy()->getScalarSizeInBits() > 16) return std::nullopt;
  return Found;
}

/// With the exponent of 2^23 above them, the packed bits are a float's lowest. A mask then picks a field
/// where it lies, and one exact multiply-add does for the shift, the offset and the conversion.
void convertTogether(BasicBlock& Block, unsigned LeastBits) {
  constexpr std::uint32_t ExponentBits = 0x4b000000;
  MapVector<Value*, SmallVector<Conversion>> BySource;
  for (Instruction& I : Block) {
    if (const auto Found = bitsOf(I.getType()) >= LeastBits ? conversionIn(I) : std::nullopt)
      BySource[Found->Packed].push_back(*Found);
  }
  for (const auto& [Packed, Fields] : BySource) {
    if (Fields.size() < 2) continue;
    Value* const Marked = IRBuilder<>(Fields.front().Result).CreateOr(Packed, ExponentBits);
    for (const Conversion& C : Fields) {
      IRBuilder<> Builder(C.Result);
      Type* const Floats = C.Result->getType();
      const std::uint64_t Kept = ExponentBits | ((C.Mask << C.Shift) & UINT16_MAX);
      Value* const Raised = Builder.CreateBitCast(Builder.CreateAnd(Marked, Kept), Floats);
      const double Scale = std::ldexp(1.0, -static_cast<int>(C.Shift));
      Constant* const Rest = ConstantFP::get(Floats, static_cast<double>(C.Offset) - (0x1p23 * Scale));
      C.Result->replaceAllUsesWith(
          C.Shift == 0 ? Builder.CreateFAdd(Raised, Rest)
                       : Builder.CreateIntrinsic(Floats, Intrinsic::fmuladd,
                                                 {Raised, ConstantFP::get(Floats, Scale), Rest}));
      RecursivelyDeleteTriviallyDeadInstructions(C.Result);
    }
  }
}

} // namespace

PreservedAnalyses WidenFieldsPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  const unsigned RegisterBits = registerBits(F, Analyses);
  if (RegisterBits < 128) return PreservedAnalyses::all();
  for (BasicBlock& Block : F) {
    extendBeforeUnpacking(Block, 2 * RegisterBits);
    convertTogether(Block, RegisterBits);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
