#include "compiler/host/Widen.h"

#include "compiler/host/Shuffles.h"

#include <llvm/IR/PatternMatch.h>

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

} // namespace

void extendBeforeUnpacking(Function& F, unsigned LeastBits) {
  for (BasicBlock& Block : F) {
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
}

} // namespace lanewise
