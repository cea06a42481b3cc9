// A GPU's kernels each pass over whole arrays, which on a CPU have left the cache when the next one wants
// them. The runtime can run such kernels in alternating parts (src/runtime/cpu/interleaving.hpp), if it knows
// what each part may touch. That costs a table, and no code in the kernel.
//
// The pass runs while the loops are still simple. Later passes add no stores, and only loads that go unused.
#include "compiler/footprint/Footprints.h"

#include "compiler/Rewriting.h"
#include "compiler/attributes/Names.h"
#include "compiler/footprint/Resume.h"
#include "compiler/footprint/Terms.h"
#include "compiler/footprint/Uses.h"

#include <llvm/ADT/MapVector.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Follows the `kernel_descriptor` that names the loop to the `compiled_kernel` that its `compiled` returns.
GlobalVariable* factsOf(Function& GroupLoop) {
  constexpr unsigned CompiledField = offsetof(detail::kernel_descriptor, compiled) / sizeof(void*);
  for (User* U : GroupLoop.users()) {
    if (!isa<ConstantStruct>(U) || U->getNumOperands() <= CompiledField) continue;
    auto* const Compiled = dyn_cast<Function>(U->getOperand(CompiledField));
    if (!Compiled) continue;
    for (const ReturnInst* Return : instructionsOf<ReturnInst>(*Compiled)) {
      auto* const Facts = dyn_cast_or_null<GlobalVariable>(Return->getReturnValue());
      if (Facts && Facts->getName().starts_with("lanewise.kernel")) return Facts;
    }
  }
  return nullptr;
}

/// Accesses at constant distances from each other count as one.
class UseList {
public:
  UseList(ScalarEvolution& Evolution, TermList& Terms) : Evolution(Evolution), Terms(Terms) {}

  void add(const DataUse& Use) {
    const SCEV* const Address = Evolution.getSCEV(Use.Address);
    const auto* const Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Address));
    if (!Base || !is_contained(Use.Bases, Base->getValue())) {
      for (const Value* One : Use.Bases)
        widen(Evolution.getUnknown(const_cast<Value*>(One)), Terms.unknown(), Use.Writes, 0, 0);
      return;
    }
    const SCEV* const Offset = Evolution.removePointerBase(Address);
    const std::int64_t Distance = constantIn(Offset);
    TermList::Index Rest =
        Terms.of(Evolution.getMinusSCEV(Offset, Evolution.getConstant(Offset->getType(), Distance, true)));
    const auto* const Bytes = dyn_cast<ConstantInt>(Use.Bytes);
    const bool IsShort = Bytes && Bytes->getValue().isIntN(32);
    if (!IsShort)
      Rest = Terms.sum(Rest, Terms.upTo(Terms.resized(Terms.of(Evolution.getSCEV(Use.Bytes)), 64)));
    widen(Base, Rest, Use.Writes, Distance, IsShort ? Distance + Bytes->getZExtValue() - 1 : Distance);
  }

  SmallVector<detail::memory_use> finish() {
    return map_to_vector(Distances, [&](const auto& Entry) {
      const auto [Base, Rest, Writes] = Entry.first;
      const auto [Least, Most] = Entry.second;
      return detail::memory_use{Base, Terms.sum(Rest, Terms.between(Least, Most)), Writes != 0};
    });
  }

private:
  static std::int64_t constantIn(const SCEV* S) {
    while (isa<SCEVAddExpr, SCEVAddRecExpr>(S)) S = S->operands().front();
    const auto* const Known = dyn_cast<SCEVConstant>(S);
    return Known && Known->getAPInt().isSignedIntN(32) ? Known->getAPInt().getSExtValue() : 0;
  }

  void widen(const SCEV* Base, TermList::Index Rest, bool Writes, std::int64_t First, std::int64_t Last) {
    auto& [Least, Most] = Distances.try_emplace({Terms.of(Base), Rest, Writes}, First, Last).first->second;
    Least = std::min(Least, First);
    Most = std::max(Most, Last);
  }

  ScalarEvolution& Evolution;
  TermList& Terms;
  MapVector<std::tuple<TermList::Index, TermList::Index, unsigned>, std::pair<std::int64_t, std::int64_t>>
      Distances;
};

Constant* privateCopy(Module& M, Constant* Value) {
  return new GlobalVariable(M, Value->getType(), true, GlobalValue::PrivateLinkage, Value,
                            "lanewise.footprint");
}

Constant* tableOf(Module& M, ArrayRef<Constant*> Rows) {
  return privateCopy(M, ConstantArray::get(ArrayType::get(Rows.front()->getType(), Rows.size()), Rows));
}

Constant* emit(Module& M, ArrayRef<detail::term> Terms, ArrayRef<detail::memory_use> Uses,
               TermList::Index Counter, Constant* Resume) {
  IRBuilder<> B(M.getContext());
  const auto TermRows = map_to_vector(Terms, [&](const detail::term& T) {
    return ConstantStruct::getAnon({B.getInt8(static_cast<std::uint8_t>(T.what)), B.getInt8(T.bits),
                                    B.getInt16(T.left), B.getInt16(T.right), B.getInt64(T.number)});
  });
  const auto UseRows = map_to_vector(Uses, [&](const detail::memory_use& U) {
    return ConstantStruct::getAnon({B.getInt16(U.base), B.getInt16(U.offset), B.getInt8(U.writes ? 1 : 0)});
  });
  return privateCopy(
      M, ConstantStruct::getAnon({tableOf(M, TermRows), tableOf(M, UseRows), B.getInt16(Terms.size()),
                                  B.getInt16(Uses.size()), B.getInt16(Counter),
                                  Resume ? Resume : ConstantPointerNull::get(B.getPtrTy())}));
}

/// Null if the kernel has none, or one that is too long.
Constant* describe(Function& GroupLoop, FunctionAnalysisManager& Analyses) {
  const std::optional<KernelUses> Found = findUses(GroupLoop);
  if (!Found || Found->Data.empty()) return nullptr;
  ScalarEvolution& Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(GroupLoop);
  const Loop* const Resumed =
      findResumableLoop(*Found, Analyses.getResult<LoopAnalysis>(GroupLoop), Evolution);
  TermList Terms(Evolution, Resumed);
  const TermList::Index Counter = Resumed ? Terms.counterOf(*Resumed) : 0;
  UseList List(Evolution, Terms);
  for (const DataUse& Use : Found->Data) List.add(Use);
  const SmallVector<detail::memory_use> Uses = List.finish();
  if (Terms.hasOverflowed() || Uses.size() > detail::footprint::most_uses) return nullptr;
  return emit(*GroupLoop.getParent(), Terms.terms(), Uses, Counter,
              Resumed ? makeResumable(*Resumed) : nullptr);
}

void attach(Constant* Footprint, GlobalVariable& Facts) {
  auto* const Old = cast<ConstantStruct>(Facts.getInitializer());
  auto Fields = map_to_vector(Old->operands(), [](Value* Field) { return cast<Constant>(Field); });
  const auto* const Flags = cast<ConstantInt>(Fields.front());
  Fields.front() =
      ConstantInt::get(Flags->getType(), Flags->getValue() | detail::compiled_kernel::has_footprint);
  Fields.back() = Footprint;
  Facts.setInitializer(ConstantStruct::get(Old->getType(), Fields));
}

} // namespace

PreservedAnalyses DescribeFootprintsPass::run(Module& M, ModuleAnalysisManager& Analyses) {
  FunctionAnalysisManager& OfFunctions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  if (M.getDataLayout().getPointerSizeInBits() != 64) return PreservedAnalyses::all();
  for (Function* F : to_vector(make_pointer_range(M))) {
    GlobalVariable* const Facts = F->hasFnAttribute(annotation::GroupLoop) ? factsOf(*F) : nullptr;
    if (Constant* Footprint = Facts ? describe(*F, OfFunctions) : nullptr) attach(Footprint, *Facts);
  }
  // No function that was there has changed.
  PreservedAnalyses Kept = PreservedAnalyses::allInSet<AllAnalysesOn<Function>>();
  Kept.preserve<FunctionAnalysisManagerModuleProxy>();
  return Kept;
}

} // namespace lanewise
