#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Replaces each call of `lanewise_constant_key` with the key of its specialization constant.
void resolveConstantKeys(llvm::Module& M);

} // namespace lanewise
