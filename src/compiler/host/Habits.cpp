#include "compiler/host/Habits.h"

using namespace llvm;

namespace lanewise {

Habits Habits::of(const Function& F) {
  const StringRef Processor =
      F.getFnAttribute(F.hasFnAttribute("tune-cpu") ? "tune-cpu" : "target-cpu").getValueAsString();
  Habits Found;
  if (is_contained({"znver1", "znver2", "znver3"}, Processor)) {
    Found.FetchesLightLoops = false;
    Found.WidensForFree = Processor == "znver3";
  } else if (Processor == "znver4") {
    Found.FetchesLightLoops = false;
    Found.UsesSecondCache = true;
    Found.RelaysTiles = false;
    Found.LeadBytes = 16384;
  } else if (is_contained({"skylake-avx512", "cascadelake", "cooperlake"}, Processor)) {
    Found.FetchesSteadyOutput = true;
    Found.LeadBytes = 4096;
  }
  return Found;
}

} // namespace lanewise
