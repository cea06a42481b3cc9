#include "compiler/host/Replicas.h"

#include "compiler/host/Pieces.h"
#include "compiler/host/Shuffles.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Every lane of the source must be among the copies: one that is not might, say, be divided by.
bool replicates(const ShuffleVectorInst& Shuffle) {
  const unsigned Lanes = lengthOf(Shuffle.getOperand(0)->getType());
  if (Lanes < 2 || lengthOf(Shuffle.getType()) < 2 * Lanes) return false;
  SmallBitVector Copied(Lanes);
  for (const unsigned Index : Shuffle.getShuffleMask()) {
    if (Index >= Lanes) return false;
    Copied.set(Index);
  }
  return Copied.all();
}

bool keepsLanes(const Instruction& I, unsigned Length) {
  return lengthOf(I.getType()) == Length &&
         (isa<PHINode>(I) || (isElementwise(I) && !isa<InsertElementInst>(I)));
}

/// Takes shuffles that all have the same mask.
class Narrower {
public:
  explicit Narrower(ArrayRef<ShuffleVectorInst*> Seeds)
      : Mask(Seeds.front()->getShuffleMask()), Lanes(lengthOf(Seeds.front()->getOperand(0)->getType())) {
    for (ShuffleVectorInst* Seed : Seeds) Narrow[Seed] = Seed->getOperand(0);
  }

  /// `Blocks` come in an order in which definitions precede their uses.
  bool run(ArrayRef<BasicBlock*> Blocks, const DominatorTree& Dominators) {
    findMembers(Dominators);
    if (Members.empty()) return false;
    SmallVector<Instruction*> InOrder;
    for (BasicBlock* Block : Blocks) {
      for (Instruction& I : *Block)
        if (Members.contains(&I)) InOrder.push_back(&I);
    }
    for (Instruction* I : InOrder) Narrow[I] = narrowCopy(*I);
    for (Instruction* I : InOrder)
      if (auto* Phi = dyn_cast<PHINode>(I)) connect(*Phi);
    for (Instruction* I : InOrder) replace(*I);
    for (Instruction* I : InOrder) I->dropAllReferences();
    for (Instruction* I : InOrder) I->eraseFromParent();
    return true;
  }

private:
  /// First takes all that the seeds lead to, so that values which go round loops are found.
  void findMembers(const DominatorTree& Dominators) {
    for (SmallVector<Value*> Open(Narrow.keys()); !Open.empty();) {
      for (User* U : Open.pop_back_val()->users()) {
        auto* const I = cast<Instruction>(U);
        if (keepsLanes(*I, Mask.size()) && Dominators.isReachableFromEntry(I->getParent()) &&
            Members.insert(I).second)
          Open.push_back(I);
      }
    }
    const auto IsReplica = [&](Value* V) {
      return !V->getType()->isVectorTy() || Narrow.contains(V) || Members.contains(V) || isUniform(V);
    };
    for (SmallVector<Value*> Open(Members.begin(), Members.end()); !Open.empty();) {
      auto* const I = cast<Instruction>(Open.pop_back_val());
      if (!all_of(I->operand_values(), IsReplica) && Members.erase(I)) append_range(Open, I->users());
    }
  }

  Value* narrowed(Value* V) {
    if (!V->getType()->isVectorTy()) return V;
    Value*& Known = Narrow[V];
    if (Known) return Known;
    if (const auto* Splat = dyn_cast<Constant>(V))
      return Known = ConstantVector::getSplat(ElementCount::getFixed(Lanes), Splat->getSplatValue());
    auto& Splat = *cast<ShuffleVectorInst>(V);
    return Known = IRBuilder<>(&Splat).CreateShuffleVector(Splat.getOperand(0), Splat.getOperand(1),
                                                           Splat.getShuffleMask().take_front(Lanes));
  }

  Value* narrowCopy(Instruction& I) {
    IRBuilder<> Builder(&I);
    if (isa<PHINode>(I))
      return Builder.CreatePHI(FixedVectorType::get(I.getType()->getScalarType(), Lanes), I.getNumOperands());
    SmallVector<Value*> Operands;
    for (Value* Operand : isa<CallInst>(I) ? cast<CallInst>(I).args() : I.operands())
      Operands.push_back(narrowed(Operand));
    return copyWithLanes(Builder, I, Lanes, Operands);
  }

  void connect(PHINode& Phi) {
    auto* const Copy = cast<PHINode>(Narrow[&Phi]);
    for (auto [Incoming, From] : zip(Phi.incoming_values(), Phi.blocks()))
      Copy->addIncoming(narrowed(Incoming), From);
  }

  void replace(Instruction& I) {
    const auto IsOutside = [&](const Use& U) { return !Members.contains(U.getUser()); };
    if (none_of(I.uses(), IsOutside)) return;
    IRBuilder<> Builder(I.getParent(), placeAfter(I));
    I.replaceUsesWithIf(Builder.CreateShuffleVector(Narrow[&I], Mask), IsOutside);
  }

  SmallVector<int> Mask;
  unsigned Lanes;
  DenseMap<Value*, Value*> Narrow;
  SmallPtrSet<Value*, 32> Members;
};

} // namespace

PreservedAnalyses NarrowReplicasPass::run(Function& F, FunctionAnalysisManager& Analyses) {
  const unsigned RegisterBits = registerBits(F, Analyses);
  // A mask settles the length of its source, as it names every lane.
  MapVector<Constant*, SmallVector<ShuffleVectorInst*>> ByMask;
  const auto Blocks = to_vector(ReversePostOrderTraversal(&F));
  for (BasicBlock* Block : Blocks) {
    for (Instruction& I : *Block) {
      auto* const Shuffle = dyn_cast<ShuffleVectorInst>(&I);
      if (Shuffle && bitsOf(I.getType()) > 2 * RegisterBits && replicates(*Shuffle))
        ByMask[Shuffle->getShuffleMaskForBitcode()].push_back(Shuffle);
    }
  }
  bool Changed = false;
  for (const auto& [Mask, Seeds] : ByMask)
    Changed |= Narrower(Seeds).run(Blocks, Analyses.getResult<DominatorTreeAnalysis>(F));
  return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace lanewise
