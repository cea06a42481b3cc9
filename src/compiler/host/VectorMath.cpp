// libmvec promises 4 ULP, which is what SYCL allows for sin and cos, and less than for pow. SYCL allows exp
// and log 3. Of those, expf and log stay within it, and logf and exp do not.
#include "compiler/host/VectorMath.h"

#include "compiler/attributes/Names.h"
#include "compiler/host/Pieces.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>

using namespace llvm;

namespace lanewise {
namespace {

StringRef nameInC(const IntrinsicInst& Call) {
  const bool IsFloat = Call.getType()->isFloatTy();
  if (!IsFloat && !Call.getType()->isDoubleTy()) return {};
  switch (Call.getIntrinsicID()) {
  case Intrinsic::sin: return IsFloat ? "sinf" : "sin";
  case Intrinsic::cos: return IsFloat ? "cosf" : "cos";
  case Intrinsic::pow: return IsFloat ? "powf" : "pow";
  case Intrinsic::log: return IsFloat ? "logf" : "log";
  case Intrinsic::exp: return IsFloat ? "expf" : "";
  default: return {};
  }
}

/// The function of libmvec that takes whole registers of `Bits`.
Function* inLibrary(Module& M, StringRef Name, Type* Element, unsigned Operands, unsigned Bits) {
  const unsigned Lanes = Bits / Element->getScalarSizeInBits();
  Type* const Vector = FixedVectorType::get(Element, Lanes);
  const char* const Set = Bits == 512 ? "e" : Bits == 256 ? "d" : "b";
  const std::string Symbol =
      (Twine("_ZGV") + Set + "N" + Twine(Lanes) + std::string(Operands, 'v') + "_" + Name).str();
  auto* const Declared = cast<Function>(
      M.getOrInsertFunction(Symbol, FunctionType::get(Vector, SmallVector<Type*, 2>(Operands, Vector), false))
          .getCallee());
  Declared->setDoesNotAccessMemory();
  Declared->setDoesNotThrow();
  Declared->setWillReturn();
  return Declared;
}

/// logf by way of log, for the same processor as `Caller`.
Function* logThroughDouble(Function& Caller, unsigned Bits) {
  Module& M = *Caller.getParent();
  IRBuilder<> Builder(M.getContext());
  Function* const Log = inLibrary(M, "log", Builder.getDoubleTy(), 1, Bits);
  const unsigned Half = Bits / 64;
  Type* const Floats = FixedVectorType::get(Builder.getFloatTy(), 2 * Half);
  Function* const Made = Function::Create(FunctionType::get(Floats, {Floats}, false),
                                          GlobalValue::InternalLinkage, "lanewise.logf", M);
  Made->setAttributes(Log->getAttributes());
  for (const char* Kind : {"target-cpu", "target-features", "prefer-vector-width", "min-legal-vector-width"})
    if (Caller.hasFnAttribute(Kind)) Made->addFnAttr(Caller.getFnAttribute(Kind));
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Made));
  const auto LogOfHalf = [&](unsigned First) -> Value* {
    Value* const Part = Builder.CreateShuffleVector(Made->getArg(0), createSequentialMask(First, Half, 0));
    return Builder.CreateCall(Log, Builder.CreateFPExt(Part, Log->getReturnType()));
  };
  Builder.CreateRet(
      Builder.CreateFPTrunc(concatenateVectors(Builder, {LogOfHalf(0), LogOfHalf(Half)}), Floats));
  return Made;
}

void offer(IntrinsicInst& Call, StringRef Name, unsigned WidestBits) {
  SmallVector<std::string, 4> Variants;
  for (unsigned Bits = 128; Bits <= WidestBits; Bits *= 2) {
    const Function* const Variant =
        Name == "logf" ? logThroughDouble(*Call.getFunction(), Bits)
                       : inLibrary(*Call.getModule(), Name, Call.getType(), Call.arg_size(), Bits);
    Variants.push_back((Twine("_ZGV_LLVM_N") + Twine(Bits / Call.getType()->getScalarSizeInBits()) +
                        std::string(Call.arg_size(), 'v') + "_" + Call.getCalledFunction()->getName() + "(" +
                        Variant->getName() + ")")
                           .str());
  }
  VFABI::setVectorVariantNames(&Call, Variants);
}

} // namespace

PreservedAnalyses OfferVectorMathPass::run(Module& M, ModuleAnalysisManager& Analyses) {
  const Triple& Target = M.getTargetTriple();
  if (Target.getArch() != Triple::x86_64 || !Target.isGNUEnvironment()) return PreservedAnalyses::all();
  auto& PerFunction = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function& F : M) {
    if (!F.hasFnAttribute(annotation::GroupLoop)) continue;
    const unsigned RegisterBits = PerFunction.getResult<TargetIRAnalysis>(F)
                                      .getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)
                                      .getFixedValue();
    // The functions for 256 bits need more than AVX.
    const bool HasAvx2 = hasFeature(F, "avx2");
    for (Instruction& I : instructions(F)) {
      auto* const Call = dyn_cast<IntrinsicInst>(&I);
      if (const StringRef Name = Call ? nameInC(*Call) : ""; !Name.empty())
        offer(*Call, Name, HasAvx2 ? RegisterBits : std::min(RegisterBits, 128U));
    }
  }
  return PreservedAnalyses::all();
}

} // namespace lanewise
