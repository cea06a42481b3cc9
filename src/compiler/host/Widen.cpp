#include "compiler/host/Widen.h"

#include "compiler/host/Pieces.h"
#include "compiler/host/Shuffles.h"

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
  Found.Mask &= maxUIntN(Extend->getSrcTy()->getScalarSizeInBits()) >> Found.Shift;
  return Found;
}

/// Complemented, the bits above the packed ones are all set. So one mask both picks a field where it lies and
/// puts over it the exponent that makes its lowest bit worth 1. An exact subtraction then does for the
/// complement, the offset and the conversion.
void convertInPlace(BasicBlock& Block, unsigned LeastBits) {
  SmallVector<Conversion> Fields;
  for (Instruction& I : Block) {
    if (const auto Found = bitsOf(I.getType()) >= LeastBits ? conversionIn(I) : std::nullopt)
      Fields.push_back(*Found);
  }
  for (const Conversion& C : Fields) {
    IRBuilder<> Builder(C.Result);
    Type* const Floats = C.Result->getType();
    const float Unit = std::ldexp(1.0F, 23 - static_cast<int>(C.Shift));
    const std::uint32_t Kept = bit_cast<std::uint32_t>(Unit) | (C.Mask << C.Shift);
    Value* const Raised = Builder.CreateBitCast(Builder.CreateAnd(Builder.CreateNot(C.Packed), Kept), Floats);
    const double Top = double{Unit} + static_cast<double>(C.Mask) + static_cast<double>(C.Offset);
    C.Result->replaceAllUsesWith(Builder.CreateFSub(ConstantFP::get(Floats, Top), Raised));
    RecursivelyDeleteTriviallyDeadInstructions(C.Result);
  }
}

} // namespace

PreservedAnalyses WidenFieldsPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  const unsigned RegisterBits = registerBits(F, Analyses);
  if (RegisterBits < 128) return PreservedAnalyses::all();
  for (BasicBlock& Block : F) {
    extendBeforeUnpacking(Block, 2 * RegisterBits);
    convertInPlace(Block, RegisterBits);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
