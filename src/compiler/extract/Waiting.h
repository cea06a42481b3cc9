#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Whether `F` has a means to wait for another work-group. Functions that this module defines are not
/// followed.
bool mayWaitForOtherGroups(const llvm::Function& F);

} // namespace lanewise
