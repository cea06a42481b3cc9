// Lists the accesses that a kernel's `run_groups` makes to the program's data.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace lanewise {

struct DataUse {
  llvm::Instruction* Access;
  llvm::Value* Address;
  /// An integer.
  llvm::Value* Bytes;
  bool Writes;
  /// The loads from the closure that the address may be derived from.
  llvm::SmallVector<const llvm::Value*, 1> Bases;
};

struct KernelUses {
  llvm::SmallVector<DataUse> Data;
  /// Whether it has memory on the stack or in SLM, or writes to the cursor.
  bool HasOwnMemory = false;
};

/// Nothing if the kernel may touch other memory too, or have any other effect that could be seen, or wait.
std::optional<KernelUses> findUses(llvm::Function& GroupLoop);

} // namespace lanewise
