#include "compiler/host/Habits.h"

using namespace llvm;

namespace lanewise {

Habits Habits::of(const Function& F) {
  const StringRef Processor =
      F.getFnAttribute(F.hasFnAttribute("tune-cpu") ? "tune-cpu" : "target-cpu").getValueAsString();
  if (is_contained({"znver1", "znver2", "znver3"}, Processor))
    return {/*FetchesLightLoops=*/false, /*UsesSecondCache=*/false, /*RelaysTiles=*/true};
  if (Processor == "znver4")
    return {/*FetchesLightLoops=*/false, /*UsesSecondCache=*/true, /*RelaysTiles=*/false};
  return {/*FetchesLightLoops=*/true, /*UsesSecondCache=*/false, /*RelaysTiles=*/true};
}

} // namespace lanewise
