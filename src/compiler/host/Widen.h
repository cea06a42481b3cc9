#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// LLVM unpacks bit fields in their narrow type and then extends each one. This extends first, as the source
/// did: the fields then share one extension, which a load does for free.
void extendBeforeUnpacking(llvm::Function& F, unsigned LeastBits);

} // namespace lanewise
