#include "compiler/footprint/Terms.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isParameter(const Value* V, unsigned Number) {
  return isa<Argument>(V) && cast<Argument>(V)->getArgNo() == Number;
}

bool isShape(const Value* V) {
  static_assert(offsetof(detail::cpu_cursor, item.launch) == 0);
  return isa<LoadInst>(V) && isParameter(cast<LoadInst>(V)->getPointerOperand(), 1);
}

} // namespace

bool holdsLaunchFields(const Value* Object) {
  return isParameter(Object, 0) || isParameter(Object, 1) || isShape(Object);
}

std::optional<LaunchField> LaunchField::of(const Value* V) {
  using Kind = detail::term::kind;
  const auto* const Load = dyn_cast<LoadInst>(V);
  if (!Load) return std::nullopt;
  std::int64_t Signed = 0;
  const Value* const Holder =
      GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Signed, Load->getDataLayout());
  const auto Offset = static_cast<std::uint64_t>(Signed);
  if (isParameter(Holder, 0)) return LaunchField{Kind::closure_field, Offset};
  if (isShape(Holder)) return LaunchField{Kind::shape_field, Offset};
  // The headers read these once, before they change any.
  if (isParameter(Holder, 1) && Offset < offsetof(detail::cpu_cursor, interrupted))
    return LaunchField{Kind::cursor_field, Offset};
  return std::nullopt;
}

TermList::Index TermList::add(Kind What, unsigned Bits, Index Left, Index Right, std::uint64_t Number) {
  const auto Same = find_if(Terms, [&](const detail::term& T) {
    return T.what == What && T.bits == Bits && T.left == Left && T.right == Right && T.number == Number;
  });
  if (Same != Terms.end()) return Same - Terms.begin();
  Overflowed = Overflowed || Terms.size() == detail::footprint::most_terms;
  if (Overflowed) return 0;
  Terms.push_back({What, static_cast<std::uint8_t>(Bits), Left, Right, Number});
  return Terms.size() - 1;
}

TermList::Index TermList::between(std::int64_t Least, std::int64_t Most, unsigned Bits) {
  const Index First = add(Kind::constant, Bits, 0, 0, Least);
  return add(Kind::either, Bits, First, add(Kind::constant, Bits, 0, 0, Most));
}

TermList::Index TermList::resized(Index Unsigned, unsigned Bits) {
  const unsigned Had = Terms[Unsigned].bits;
  return Had == Bits ? Unsigned : add(Had < Bits ? Kind::zero_extended : Kind::truncated, Bits, Unsigned);
}

TermList::Index TermList::counterOf(const Loop& L) {
  const SCEV* const Repeats = Evolution.getSymbolicMaxBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Repeats) || Evolution.getTypeSizeInBits(Repeats->getType()) > 64)
    return unknown();
  return add(&L == Resumed ? Kind::resumed_counter : Kind::counter, 64, resized(of(Repeats), 64));
}

TermList::Index TermList::of(const SCEV* S) {
  if (Overflowed) return 0;
  const unsigned Bits = Evolution.getTypeSizeInBits(S->getType());
  if (const auto [Place, IsNew] = Known.try_emplace(S); !IsNew)
    return Place->second ? *Place->second : ofRange(S, Bits);
  const Index Result = translate(S, Bits);
  Known[S] = Result;
  return Result;
}

TermList::Index TermList::translate(const SCEV* S, unsigned Bits) {
  const auto IsTooWide = [&](const SCEV* Part) { return Evolution.getTypeSizeInBits(Part->getType()) > 64; };
  if (any_of(S->operands(), IsTooWide)) return ofRange(S, Bits);
  switch (S->getSCEVType()) {
  case scConstant: return add(Kind::constant, Bits, 0, 0, cast<SCEVConstant>(S)->getAPInt().getZExtValue());
  case scTruncate:
  case scZeroExtend:
  case scPtrToInt: return resized(of(S->operands().front()), Bits);
  case scSignExtend: return add(Kind::sign_extended, Bits, of(S->operands().front()));
  case scAddExpr: return fold(Kind::sum, S->operands(), Bits);
  case scMulExpr: return fold(Kind::product, S->operands(), Bits);
  case scUDivExpr: return fold(Kind::unsigned_quotient, S->operands(), Bits);
  case scUMinExpr:
  case scSequentialUMinExpr: return fold(Kind::unsigned_min, S->operands(), Bits);
  case scUMaxExpr: return fold(Kind::unsigned_max, S->operands(), Bits);
  case scSMinExpr: return fold(Kind::signed_min, S->operands(), Bits);
  case scSMaxExpr: return fold(Kind::signed_max, S->operands(), Bits);
  case scAddRecExpr: return ofRecurrence(*cast<SCEVAddRecExpr>(S), Bits);
  case scUnknown: return ofValue(*cast<SCEVUnknown>(S)->getValue(), Bits);
  default: return ofRange(S, Bits);
  }
}

TermList::Index TermList::fold(Kind What, ArrayRef<const SCEV*> Operands, unsigned Bits) {
  Index Result = of(Operands.front());
  for (const SCEV* Next : Operands.drop_front()) Result = add(What, Bits, Result, of(Next));
  return Result;
}

TermList::Index TermList::ofRecurrence(const SCEVAddRecExpr& Steps, unsigned Bits) {
  if (!Steps.isAffine()) return ofRange(&Steps, Bits);
  const Index Start = of(Steps.getStart());
  const Index Step = of(Steps.getOperand(1));
  return sum(Start, add(Kind::product, Bits, Step, resized(counterOf(*Steps.getLoop()), Bits)));
}

TermList::Index TermList::ofValue(Value& V, unsigned Bits) {
  if (const auto Field = LaunchField::of(&V); Field && Bits % 8 == 0)
    return add(Field->Holder, Bits, 0, 0, Field->Offset);
  // Scalar evolution has no signed division.
  using namespace PatternMatch;
  Value* Dividend = nullptr;
  if (Value* Divisor = nullptr; match(&V, m_SDiv(m_Value(Dividend), m_Value(Divisor))))
    return fold(Kind::signed_quotient, {Evolution.getSCEV(Dividend), Evolution.getSCEV(Divisor)}, Bits);
  if (std::uint64_t Shift = 0;
      match(&V, m_AShr(m_Value(Dividend), m_ConstantInt(Shift))) && Shift < Bits - 1) {
    const SCEV* const Divisor = Evolution.getConstant(V.getType(), std::uint64_t{1} << Shift);
    const Index RoundedToZero = fold(Kind::signed_quotient, {Evolution.getSCEV(Dividend), Divisor}, Bits);
    return sum(RoundedToZero, between(-1, 0, Bits));
  }
  SmallVector<Value*> Choices;
  if (auto* Select = dyn_cast<SelectInst>(&V)) Choices = {Select->getTrueValue(), Select->getFalseValue()};
  // What the resumed loop carries over was worked out in a part that is past.
  if (auto* Phi = dyn_cast<PHINode>(&V); Phi && !(Resumed && Phi->getParent() == Resumed->getHeader()))
    append_range(Choices, Phi->incoming_values());
  if (Choices.empty()) return ofRange(Evolution.getUnknown(&V), Bits);
  return fold(Kind::either, map_to_vector(Choices, [&](Value* Choice) { return Evolution.getSCEV(Choice); }),
              Bits);
}

TermList::Index TermList::ofRange(const SCEV* S, unsigned Bits) {
  const ConstantRange Range = Evolution.getSignedRange(S);
  if (Range.isFullSet() || Range.isEmptySet()) return unknown(Bits);
  return between(Range.getSignedMin().getSExtValue(), Range.getSignedMax().getSExtValue(), Bits);
}

} // namespace lanewise
