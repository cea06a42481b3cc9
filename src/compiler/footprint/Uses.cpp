#include "compiler/footprint/Uses.h"

#include "compiler/Rewriting.h"
#include "compiler/footprint/Terms.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isGroupsOwn(const Value* Object) {
  return isa<AllocaInst>(Object) ||
         (isa<CallInst>(Object) && calls(*cast<CallInst>(Object), "lanewise_slm_base"));
}

bool isCapturedPointer(const Value* Object) {
  const auto Field = LaunchField::of(Object);
  return Field && Field->Holder == detail::term::kind::closure_field;
}

/// A masked access may start outside its array, which pointer arithmetic must not leave.
Value* withoutIntegerStep(Value* Address) {
  using namespace PatternMatch;
  Value* Start = nullptr;
  return match(Address, m_IntToPtr(m_Add(m_PtrToInt(m_Value(Start)), m_ConstantInt()))) ? Start : Address;
}

/// These reach at most one vector, from their only pointer on.
bool accessesLanes(Intrinsic::ID Which) {
  return is_contained<Intrinsic::ID>({Intrinsic::masked_load, Intrinsic::masked_store,
                                      Intrinsic::masked_expandload, Intrinsic::masked_compressstore,
                                      Intrinsic::x86_avx2_maskload_d_256,
                                      Intrinsic::x86_avx2_maskstore_d_256},
                                     Which);
}

/// Each function returns whether it could account for all that it was given.
class UseFinder {
public:
  bool visit(Instruction& I) {
    if (I.isAtomic() || I.isVolatile()) return false;
    if (auto* Call = dyn_cast<CallBase>(&I)) return visitCall(*Call);
    if (Value* Address = getLoadStorePointerOperand(&I))
      return note(I, Address, sizeOf(getLoadStoreType(&I), I), isa<StoreInst>(I));
    return !I.mayReadOrWriteMemory();
  }

  KernelUses Found;

private:
  static Value* sizeOf(Type* T, const Instruction& I) {
    if (T->isScalableTy()) return nullptr;
    return ConstantInt::get(Type::getInt64Ty(I.getContext()), I.getDataLayout().getTypeStoreSize(T));
  }

  bool visitCall(CallBase& Call) {
    const Intrinsic::ID Which = Call.getIntrinsicID();
    // A kernel that fails leaves its output undefined.
    if (Call.doesNotReturn() || Which == Intrinsic::prefetch || calls(Call, "lanewise_slm_init") ||
        isAssumeLikeIntrinsic(&Call))
      return true;
    if (auto* Fill = dyn_cast<MemIntrinsic>(&Call)) {
      auto* const Copy = dyn_cast<MemTransferInst>(Fill);
      return note(Call, Fill->getRawDest(), Fill->getLength(), true) &&
             (!Copy || note(Call, Copy->getRawSource(), Copy->getLength(), false));
    }
    auto Pointers =
        make_filter_range(Call.args(), [](Value* V) { return V->getType()->isPtrOrPtrVectorTy(); });
    if (accessesLanes(Which)) {
      const bool Writes = Call.getType()->isVoidTy();
      const unsigned Lanes = Which == Intrinsic::x86_avx2_maskstore_d_256 ? 2 : 0;
      return note(Call, *Pointers.begin(),
                  sizeOf((Writes ? Call.getArgOperand(Lanes) : &Call)->getType(), Call), Writes);
    }
    const MemoryEffects Effects = Call.getMemoryEffects().getWithoutLoc(IRMemLocation::ErrnoMem);
    if (Effects.doesNotAccessMemory()) return true;
    return Effects.onlyAccessesArgPointees() &&
           all_of(Pointers, [&](Value* Address) { return note(Call, Address, nullptr, true); });
  }

  /// Without `Bytes`, only memory that need not be listed will do.
  bool note(Instruction& Access, Value* Address, Value* Bytes, bool Writes) {
    SmallVector<const Value*> Objects;
    getUnderlyingObjects(withoutIntegerStep(Address), Objects, nullptr, /*MaxLookup=*/0);
    DataUse Use{&Access, Address, Bytes, Writes, {}};
    for (const Value* Object : Objects) {
      const auto* const Global = dyn_cast<GlobalVariable>(Object);
      if (isCapturedPointer(Object))
        Use.Bases.push_back(Object);
      else if (isGroupsOwn(Object) || (Writes && Object == Access.getFunction()->getArg(1)))
        Found.HasOwnMemory = true;
      else if (Writes || !(holdsLaunchFields(Object) || (Global && Global->isConstant())))
        return false;
    }
    if (!Use.Bases.empty()) Found.Data.push_back(Use);
    return Use.Bases.empty() || Bytes;
  }
};

} // namespace

std::optional<KernelUses> findUses(Function& GroupLoop) {
  UseFinder Finder;
  if (!all_of(instructions(GroupLoop), [&](Instruction& I) { return Finder.visit(I); })) return std::nullopt;
  return std::move(Finder.Found);
}

} // namespace lanewise
