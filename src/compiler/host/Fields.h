// Traces an offset back to the bits of a loaded vector that it was cut from.
#pragma once

#include "compiler/host/Reloads.h"

namespace lanewise {

/// An offset as the `Bits` of one lane of `Source`, shifted left by `Shift`, which may be negative.
struct Field {
  llvm::Value* Source;
  unsigned Lane = 0;
  std::uint64_t Bits = UINT64_MAX;
  int Shift = 0;
  /// Where the lane left its vector.
  llvm::ExtractElementInst* Extract = nullptr;
};

/// Its source is a load, which could be repeated where the lane is extracted.
std::optional<Field> loadedField(llvm::Value* Offset, Reloads& Memory);

/// Deletes what led to offsets that have been replaced, with the pins that held their lanes in place.
void dropOffsets(llvm::SmallVectorImpl<llvm::WeakTrackingVH>& Offsets, llvm::ArrayRef<llvm::WeakVH> Extracts);

} // namespace lanewise
