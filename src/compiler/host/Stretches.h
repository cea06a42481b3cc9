// Finds the long runs of lane-by-lane arithmetic that Roll.cpp makes loops of.
#pragma once

#include "compiler/host/Reloads.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace lanewise {

/// Where the pieces of an operand lie in a load. Piece i is chosen from the `Step` lanes at `First + i *
/// Step`.
struct Window {
  llvm::LoadInst* Load;
  unsigned First;
  unsigned Step;
  /// Empty if the piece is all of them.
  llvm::SmallVector<int> Chosen;
};

/// Operations on vectors of one length, which can all wait until `End`.
struct Stretch {
  llvm::SmallSetVector<llvm::Instruction*, 32> Members;
  /// Operations between the members that use their results, and must follow them.
  llvm::SmallVector<llvm::Instruction*> Followers;
  llvm::Instruction* End = nullptr;
  /// Members whose only use is to fill a stack slot, which the loop can do itself.
  llvm::DenseMap<const llvm::Value*, llvm::StoreInst*> Stored;
  /// The operands that can be read from where they were loaded.
  llvm::DenseMap<llvm::Value*, Window> Windows;
  unsigned Length = 0;
  /// The lanes in a piece.
  unsigned Lanes = 0;
  /// How many pieces take turns in one trip round the loop.
  unsigned Abreast = 1;

  bool contains(const llvm::Value* V) const;
  /// Whether anything else uses the member.
  bool isResult(const llvm::Instruction& Member) const;
};

struct Registers {
  unsigned Bits;
  unsigned Count;
};

/// Those that are worth a loop, in order.
std::vector<Stretch> findStretches(llvm::BasicBlock& Block, Registers Target, Reloads& Memory);

} // namespace lanewise
