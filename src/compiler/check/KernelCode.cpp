#include "compiler/check/Check.h"
#include "compiler/extract/Reach.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Instrumentation/MemorySanitizer.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral StartsKernelCode = "lanewise-kernel-code";

/// The CPU runs a kernel through the loop that its descriptor holds beside the function with the marker.
void markLoops(const CallBase& Marker) {
  constexpr unsigned Field = offsetof(detail::kernel_descriptor, run_groups) / sizeof(void*);
  for (const User* U : Marker.getFunction()->users()) {
    if (!isa<ConstantStruct>(U)) continue;
    if (auto* Loop = dyn_cast<Function>(U->getOperand(Field))) Loop->addFnAttr(StartsKernelCode, "loop");
  }
}

SmallVector<GlobalValue*> startsOfKernelCode(Module& M) {
  SmallVector<GlobalValue*> Starts;
  for (Function& F : M)
    if (F.hasFnAttribute(StartsKernelCode)) Starts.push_back(&F);
  return Starts;
}

} // namespace

void markKernelCode(Module& M, ArrayRef<Kernel> Kernels, const Annotations& Marks) {
  for (const Kernel& K : Kernels)
    for (const CallBase* Marker : K.Markers) markLoops(*Marker);
  // The host may pass a kernel the address of one of these.
  for (Function& F : M) {
    if (F.isDeclaration()) continue;
    if (Marks.External.contains(&F) || (Marks.Esimd.contains(&F) && F.hasAddressTaken()))
      F.addFnAttr(StartsKernelCode);
    // Keeps the optimiser from branching on a value that the program only selects with.
    F.addFnAttr(Attribute::SanitizeMemory);
  }
}

bool isKernelLoop(const Function& F) {
  return F.getFnAttribute(StartsKernelCode).getValueAsString() == "loop";
}

std::vector<Function*> kernelCode(Module& M) {
  std::vector<Function*> Reached;
  for (GlobalValue* Global : ReachCache().from(startsOfKernelCode(M)))
    if (auto* F = dyn_cast<Function>(Global); F && !F->isDeclarationForLinker()) Reached.push_back(F);
  return Reached;
}

PreservedAnalyses FollowUndefinedPass::run(Module& M, ModuleAnalysisManager& Analyses) {
  Function* Undefine = M.getFunction("lanewise_check_undefine");
  if (!Undefine || Undefine->use_empty()) return PreservedAnalyses::all();

  ReachCache Reach;
  GlobalSet Followed;
  for (GlobalValue* Start : startsOfKernelCode(M)) {
    const GlobalSet Reached = Reach.from(Start);
    if (Reached.contains(Undefine)) Followed.insert_range(Reached);
  }
  for (Function& F : M)
    if (!Followed.contains(&F)) F.addFnAttr(Attribute::DisableSanitizerInstrumentation);

  // The mode for operating-system kernels needs no fixed layout of memory. Its calls go to the checker.
  MemorySanitizerPass(MemorySanitizerOptions(/*TrackOrigins=*/1, /*Recover=*/true, /*Kernel=*/true))
      .run(M, Analyses);
  for (Function& F : M)
    if (F.getName().starts_with("__msan_")) F.setName("lanewise_check_" + F.getName().drop_front(2).str());
  return PreservedAnalyses::none();
}

} // namespace lanewise
