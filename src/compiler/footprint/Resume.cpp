#include "compiler/footprint/Resume.h"

#include "compiler/footprint/Terms.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A copy takes as long to compile as the kernel.
constexpr unsigned MostCopiedInstructions = 400;
/// A loop known to be shorter is not worth a copy.
constexpr unsigned FewestIterations = 16;

/// Only the headers know how many groups a call is to run.
bool isOverGroups(const Loop& L, ScalarEvolution& Evolution) {
  const SCEV* const Repeats = Evolution.getSymbolicMaxBackedgeTakenCount(&L);
  return !isa<SCEVCouldNotCompute>(Repeats) && SCEVExprContains(Repeats, [](const SCEV* Part) {
    const auto* const Leaf = dyn_cast<SCEVUnknown>(Part);
    const auto Field = Leaf ? LaunchField::of(Leaf->getValue()) : std::nullopt;
    return Field && Field->Holder == detail::term::kind::cursor_field &&
           Field->Offset == offsetof(detail::cpu_cursor, groups);
  });
}

bool isLongAndPlain(const Loop& L, ScalarEvolution& Evolution) {
  const SCEV* const Repeats = Evolution.getSymbolicMaxBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Repeats) || Evolution.getTypeSizeInBits(Repeats->getType()) > 64 ||
      Evolution.getUnsignedRangeMax(Repeats).ult(FewestIterations - 1))
    return false;
  std::uint64_t CarriedBytes = 0;
  for (const PHINode& Phi : L.getHeader()->phis()) {
    if (Phi.getType()->isScalableTy()) return false;
    CarriedBytes += Phi.getDataLayout().getTypeStoreSize(Phi.getType());
  }
  return L.getLoopPredecessor() && L.getLoopLatch() && isa<BranchInst>(L.getLoopLatch()->getTerminator()) &&
         L.getHeader()->hasNPredecessors(2) && CarriedBytes <= sizeof(detail::loop_progress::carried);
}

Function* copyWithProgress(Function& F, ValueToValueMapTy& Copies) {
  Type* const Pointer = PointerType::getUnqual(F.getContext());
  Function* const Copy =
      Function::Create(FunctionType::get(F.getReturnType(), {Pointer, Pointer, Pointer}, false),
                       GlobalValue::InternalLinkage, F.getName() + ".resume", F.getParent());
  for (Argument& Parameter : F.args()) Copies[&Parameter] = Copy->getArg(Parameter.getArgNo());
  SmallVector<ReturnInst*> Returns;
  CloneFunctionInto(Copy, &F, Copies, CloneFunctionChangeType::LocalChangesOnly, Returns);
  // Again, to undo the visibility that was copied.
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setMemoryEffects(F.getMemoryEffects() | MemoryEffects::argMemOnly());
  return Copy;
}

} // namespace

const Loop* findResumableLoop(const KernelUses& Uses, const LoopInfo& Loops, ScalarEvolution& Evolution) {
  if (Uses.HasOwnMemory || Loops.getTopLevelLoops().size() != 1) return nullptr;
  const Loop& Groups = *Loops.getTopLevelLoops().front();
  if (Groups.getSubLoops().size() != 1 || !isOverGroups(Groups, Evolution)) return nullptr;
  const Loop& L = *Groups.getSubLoops().front();
  Function& F = *L.getHeader()->getParent();
  ReversePostOrderTraversal<Function*> Order(&F);
  if (F.getInstructionCount() > MostCopiedInstructions || !isLongAndPlain(L, Evolution) ||
      containsIrreducibleCFG<const BasicBlock*>(Order, Loops))
    return nullptr;

  const auto MovesWith = [&](const Loop& Over) {
    return any_of(Uses.Data, [&](const DataUse& Use) {
      return SCEVExprContains(Evolution.getSCEV(Use.Address), [&](const SCEV* Part) {
        return isa<SCEVAddRecExpr>(Part) && cast<SCEVAddRecExpr>(Part)->getLoop() == &Over;
      });
    });
  };
  const SmallPtrSet<const BasicBlock*, 16> Before(Order.begin(), find(Order, L.getHeader()));
  const auto ComesBefore = [&](const DataUse& Use) { return Before.contains(Use.Access->getParent()); };
  return MovesWith(L) && !MovesWith(Groups) && none_of(Uses.Data, ComesBefore) ? &L : nullptr;
}

Function* makeResumable(const Loop& L) {
  ValueToValueMapTy Copies;
  Function* const Copy = copyWithProgress(*L.getHeader()->getParent(), Copies);
  auto* const Header = cast<BasicBlock>(Copies[L.getHeader()]);
  auto* const Entry = cast<BasicBlock>(Copies[L.getLoopPredecessor()]);
  BasicBlock* const Again =
      SplitBlockPredecessors(Header, cast<BasicBlock>(Copies[L.getLoopLatch()]), ".again");

  IRBuilder<> Before(Entry->getTerminator());
  IRBuilder<> Pause(BasicBlock::Create(Copy->getContext(), "pause", Copy));
  Type* const Size = Before.getInt64Ty();
  const auto At = [&](std::uint64_t Offset) {
    return Before.CreateConstInBoundsGEP1_64(Before.getInt8Ty(), Copy->getArg(2), Offset);
  };
  Value* const Done = Before.CreateLoad(Size, At(offsetof(detail::loop_progress, done)));
  Value* const Stop = Before.CreateLoad(Size, At(offsetof(detail::loop_progress, stop)));
  std::uint64_t Offset = offsetof(detail::loop_progress, carried);
  for (PHINode& Phi : Header->phis()) {
    Value* const Slot = At(Offset);
    Offset += Phi.getDataLayout().getTypeStoreSize(Phi.getType());
    Value* const Saved = Before.CreateAlignedLoad(Phi.getType(), Slot, Align(1));
    Phi.setIncomingValueForBlock(
        Entry, Before.CreateSelect(Before.CreateIsNull(Done), Phi.getIncomingValueForBlock(Entry), Saved));
    Pause.CreateAlignedStore(Phi.getIncomingValueForBlock(Again), Slot, Align(1));
  }
  Pause.CreateStore(Stop, At(offsetof(detail::loop_progress, done)));
  Pause.CreateRetVoid();

  PHINode* const Counter = PHINode::Create(Size, 2, "done", Header->begin());
  Again->getTerminator()->eraseFromParent();
  IRBuilder<> Latch(Again);
  Value* const Next = Latch.CreateAdd(Counter, Latch.getInt64(1));
  Latch.CreateCondBr(Latch.CreateICmpEQ(Next, Stop), Pause.GetInsertBlock(), Header);
  Counter->addIncoming(Done, Entry);
  Counter->addIncoming(Next, Again);
  return Copy;
}

} // namespace lanewise
