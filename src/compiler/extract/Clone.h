#pragma once

#include "compiler/extract/Provenance.h"

namespace lanewise {

/// Copies `Roots` and all that they reach into `Device`, under the same names. `Prepare` sees each function
/// before its references are followed, so what it deletes is never copied.
///
/// Only the roots stay visible. Mutable variables, and whatever the host only declares, become declarations.
void cloneReachable(llvm::ArrayRef<llvm::Function*> Roots, llvm::Module& Device, Provenance& Origins,
                    llvm::function_ref<void(llvm::Function&)> Prepare);

} // namespace lanewise
