// An unrolled kernel widens dozens of dpas operands, at a hundred instructions each. Inline, they push its
// loop out of the instruction cache, and it then runs only as fast as its code can be fetched.
#include "compiler/host/Outline.h"

#include "compiler/host/Shuffles.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned LeastBits = 4096;
constexpr unsigned LeastCopies = 4;
constexpr unsigned MostInputs = 6;
/// Bounds the recursion.
constexpr unsigned MostSteps = 256;

/// A store, with the loads, shuffles, casts and address arithmetic that lead to it.
class Conversion {
public:
  explicit Conversion(StoreInst& Store) : Store(&Store) {}

  /// Returns whether it could be done by a call in the store's place.
  bool collect(AAResults& Aliases) {
    Inputs.insert(Store->getPointerOperand());
    if (!add(Store->getValueOperand()) || Inputs.size() > MostInputs ||
        none_of(Steps, IsaPred<CastInst, FreezeInst>))
      return false;
    Steps.insert(Store);
    const Instruction* Earliest = Store;
    for (Instruction* Step : Steps) {
      if (!Step->getType()->isVectorTy()) continue;
      if (any_of(Step->users(), [&](User* U) { return !Steps.contains(cast<Instruction>(U)); })) return false;
      auto* const Load = dyn_cast<LoadInst>(Step);
      if (Load && !Aliases.isNoAlias(MemoryLocation::get(Load), MemoryLocation::get(Store))) return false;
      if (Load && Load->comesBefore(Earliest)) Earliest = Load;
    }
    return Earliest != Store && canLoadLater(*Earliest);
  }

  /// Equal for conversions that one function can serve.
  std::vector<std::uintptr_t> shape() const {
    std::vector<std::uintptr_t> Words;
    const auto AddPointer = [&](const void* Pointer) {
      Words.push_back(reinterpret_cast<std::uintptr_t>(Pointer));
    };
    for (Instruction* Step : Steps) {
      Words.push_back(Step->getOpcode());
      AddPointer(Step->getType());
      if (auto* Shuffle = dyn_cast<ShuffleVectorInst>(Step)) AddPointer(Shuffle->getShuffleMaskForBitcode());
      if (auto* Address = dyn_cast<GetElementPtrInst>(Step)) AddPointer(Address->getSourceElementType());
      if (isa<LoadInst, StoreInst>(Step)) Words.push_back(getLoadStoreAlignment(Step).value());
      for (Value* Operand : Step->operands()) {
        AddPointer(isa<Constant>(Operand) ? static_cast<void*>(Operand) : Operand->getType());
        Words.push_back(find(Inputs, Operand) - Inputs.begin());
        Words.push_back(find(Steps, Operand) - Steps.begin());
      }
    }
    return Words;
  }

  Function* makeFunction() const {
    Function& Caller = *Store->getFunction();
    const auto Types = to_vector(map_range(Inputs, [](Value* Input) { return Input->getType(); }));
    Function* const Made =
        Function::Create(FunctionType::get(Store->getType(), Types, false), GlobalValue::InternalLinkage,
                         "lanewise.convert", Caller.getParent());
    for (const Attribute Each : Caller.getAttributes().getFnAttrs())
      if (Each.isStringAttribute() && !Each.getKindAsString().starts_with("lanewise")) Made->addFnAttr(Each);
    Made->setUWTableKind(Caller.getUWTableKind());
    Made->setOnlyAccessesArgMemory();
    for (const auto Kind :
         {Attribute::NoInline, Attribute::NoSync, Attribute::NoUnwind, Attribute::WillReturn})
      Made->addFnAttr(Kind);
    Made->addParamAttr(0, Attribute::NoAlias);

    DenseMap<Value*, Value*> Copies;
    for (auto [Input, Parameter] : zip(Inputs, Made->args())) Copies[Input] = &Parameter;
    IRBuilder<> Builder(BasicBlock::Create(Caller.getContext(), "", Made));
    for (Instruction* Step : Steps) {
      Instruction* const Copy = Builder.Insert(Step->clone());
      Copies[Step] = Copy;
      // What held for this caller need not for the others.
      Copy->dropPoisonGeneratingFlags();
      Copy->dropUnknownNonDebugMetadata();
      Copy->setDebugLoc({});
      for (Use& Operand : Copy->operands())
        if (!isa<Constant>(Operand)) Operand = Copies.lookup(Operand);
    }
    Builder.CreateRetVoid();
    return Made;
  }

  /// Leaves what led to the store unused.
  void replaceWithCall(Function& Callee) const {
    CallInst* const Call = IRBuilder<>(Store).CreateCall(&Callee, Inputs.getArrayRef());
    for (Instruction* End : Ends) End->moveAfter(Call);
    Store->eraseFromParent();
  }

  Value* result() const { return Store->getValueOperand(); }

private:
  /// Adds operands before their users.
  bool add(Value* V, unsigned Depth = 0) {
    auto* const I = dyn_cast<Instruction>(V);
    if (isa<Constant>(V) || Steps.contains(I)) return true;
    const bool IsNear = I && I->getParent() == Store->getParent();
    if (!V->getType()->isVectorTy()) {
      if (!IsNear || !isa<GetElementPtrInst, BinaryOperator>(I)) {
        Inputs.insert(V);
        return true;
      }
    } else if (!IsNear ||
               !(isa<ShuffleVectorInst, CastInst, FreezeInst>(I) || (isa<LoadInst>(I) && !I->isVolatile()))) {
      return false;
    }
    return Depth + Steps.size() < MostSteps &&
           all_of(I->operands(), [&](Value* Operand) { return add(Operand, Depth + 1); }) && Steps.insert(I);
  }

  /// Nothing may be written on the way to the store, but the slots that were read can live until then.
  bool canLoadLater(const Instruction& Earliest) {
    for (Instruction* I = Store->getPrevNode(); I != &Earliest; I = I->getPrevNode()) {
      const auto* const Marker = dyn_cast<LifetimeIntrinsic>(I);
      if (Marker && Marker->getIntrinsicID() == Intrinsic::lifetime_end)
        Ends.push_back(I);
      else if (Marker ? Marker->getOperand(0) != Store->getPointerOperand() : I->mayWriteToMemory())
        return false;
    }
    return none_of(Ends, [&](Instruction* End) { return End->getOperand(0) == Store->getPointerOperand(); });
  }

  StoreInst* Store;
  SmallSetVector<Value*, 8> Inputs;
  SmallSetVector<Instruction*, 8> Steps;
  SmallVector<Instruction*> Ends;
};

bool outline(Function& F, FunctionAnalysisManager& Analyses) {
  std::map<std::vector<std::uintptr_t>, unsigned> Kinds;
  std::vector<std::vector<Conversion>> ByKind;
  for (Instruction& I : instructions(F)) {
    auto* const Store = dyn_cast<StoreInst>(&I);
    if (!Store || !Store->isSimple() || !isa<AllocaInst>(Store->getPointerOperand()) ||
        bitsOf(Store->getAccessType()) < LeastBits)
      continue;
    Conversion Found(*Store);
    if (!Found.collect(Analyses.getResult<AAManager>(F))) continue;
    const unsigned Kind = Kinds.try_emplace(Found.shape(), Kinds.size()).first->second;
    ByKind.resize(Kinds.size());
    ByKind[Kind].push_back(std::move(Found));
  }
  SmallVector<WeakTrackingVH> Unused;
  for (const std::vector<Conversion>& Alike : ByKind) {
    if (Alike.size() < LeastCopies) continue;
    Function* const Shared = Alike.front().makeFunction();
    for (const Conversion& Each : Alike) {
      Unused.emplace_back(Each.result());
      Each.replaceWithCall(*Shared);
    }
  }
  return RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
}

} // namespace

PreservedAnalyses OutlineConversionsPass::run(Module& M, ModuleAnalysisManager& Analyses) {
  auto& PerFunction = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = false;
  for (Function* F : to_vector(make_pointer_range(M))) Changed |= outline(*F, PerFunction);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise
