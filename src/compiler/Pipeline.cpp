// The plugin's entry point, and all of its passes in order.
#include "compiler/extract/Descriptors.h"
#include "compiler/extract/Host.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Runs first in clang's pipeline, on IR that is neither optimised for the host nor instrumented.
struct LanewisePass : PassInfoMixin<LanewisePass> {
  static PreservedAnalyses run(Module& M, ModuleAnalysisManager&) {
    const Annotations Marks = takeAnnotations(M);
    const std::vector<Kernel> Kernels = findKernels(M, Marks);
    lowerPrivateVariables(M, Marks);
    emitDescriptors(M, Kernels, {});
    keepHostBranches(M);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

} // namespace
} // namespace lanewise

extern "C" LANEWISE_API PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lanewise", LLVM_VERSION_STRING, [](PassBuilder& Builder) {
            Builder.registerPipelineStartEPCallback([](ModulePassManager& Passes, OptimizationLevel) {
              Passes.addPass(lanewise::LanewisePass());
            });
          }};
}
