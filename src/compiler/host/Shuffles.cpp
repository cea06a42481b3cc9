#include "compiler/host/Shuffles.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

Value* widen(IRBuilder<>& Builder, Value* V, unsigned Length) {
  const unsigned Own = lengthOf(V->getType());
  return Own == Length ? V : Builder.CreateShuffleVector(V, createSequentialMask(0, Own, Length - Own));
}

/// `Lanes` come from at most two vectors.
Value* shuffle(IRBuilder<>& Builder, ArrayRef<Value*> Sources, ArrayRef<Lane> Lanes) {
  const unsigned Length = std::max(lengthOf(Sources.front()->getType()), lengthOf(Sources.back()->getType()));
  SmallVector<int, 64> Mask;
  for (const Lane& L : Lanes)
    Mask.push_back(!L.Vector ? PoisonMaskElem : L.Index + (L.Vector == Sources.front() ? 0 : Length));
  if (Sources.size() == 2) {
    Value* const First = widen(Builder, Sources[0], Length);
    return Builder.CreateShuffleVector(First, widen(Builder, Sources[1], Length), Mask);
  }
  if (ShuffleVectorInst::isIdentityMask(Mask, Length)) return Sources[0];
  return Builder.CreateShuffleVector(Sources[0], Mask);
}

/// Moves the constant lanes into one vector, so that they count as a single short source.
void poolConstants(Type* Element, MutableArrayRef<Lane> Lanes) {
  const auto ValueOf = [](const Lane& L) -> Constant* {
    const auto* const Known = dyn_cast_or_null<Constant>(L.Vector);
    return Known ? Known->getAggregateElement(L.Index) : nullptr;
  };
  if (none_of(Lanes, ValueOf)) return;
  SmallVector<Constant*> Elements;
  for (const Lane& L : Lanes) Elements.push_back(ValueOf(L) ? ValueOf(L) : PoisonValue::get(Element));
  Constant* const Pool = ConstantVector::get(Elements);
  for (auto [Index, L] : enumerate(Lanes))
    if (ValueOf(L)) L = {Pool, static_cast<unsigned>(Index)};
}

} // namespace

unsigned lengthOf(Type* T) {
  const auto* const Vector = dyn_cast<FixedVectorType>(T);
  return Vector ? Vector->getNumElements() : 0;
}

Lane sourceOf(ShuffleVectorInst& Shuffle, unsigned Index) {
  const int Chosen = Shuffle.getMaskValue(Index);
  if (Chosen < 0) return {};
  const unsigned Length = lengthOf(Shuffle.getOperand(0)->getType());
  return {Shuffle.getOperand(Chosen / Length), Chosen % Length};
}

Value* assemble(IRBuilder<>& Builder, Type* Element, MutableArrayRef<Lane> Lanes) {
  poolConstants(Element, Lanes);
  SmallSetVector<Value*, 8> Sources;
  for (const Lane& L : Lanes)
    if (L.Vector) Sources.insert(L.Vector);
  if (Sources.empty()) return PoisonValue::get(FixedVectorType::get(Element, Lanes.size()));
  if (Sources.size() <= 2) return shuffle(Builder, Sources.getArrayRef(), Lanes);

  // Each half of the sources first packs the lanes that it gives.
  const ArrayRef<Value*> Early = Sources.getArrayRef().take_front(PowerOf2Ceil(Sources.size()) / 2);
  SmallVector<Lane, 64> Halves[2];
  for (const Lane& L : Lanes)
    if (L.Vector) Halves[is_contained(Early, L.Vector) ? 0 : 1].push_back(L);
  Value* const Packed[] = {assemble(Builder, Element, Halves[0]), assemble(Builder, Element, Halves[1])};
  unsigned Taken[2] = {};
  SmallVector<Lane, 64> Joined(Lanes);
  for (Lane& L : Joined) {
    const unsigned Half = is_contained(Early, L.Vector) ? 0 : 1;
    if (L.Vector) L = {Packed[Half], Taken[Half]++};
  }
  return shuffle(Builder, Packed, Joined);
}

} // namespace lanewise
