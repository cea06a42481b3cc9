// Restates what scalar evolution knows of a kernel's `run_groups` as the terms of a footprint.
#pragma once

#include <lanewise/detail/footprint.hpp>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include <optional>
#include <vector>

namespace lanewise {

/// A value that was there when `run_groups` was called.
struct LaunchField {
  detail::term::kind Holder;
  std::uint64_t Offset;

  /// If `V` is a load of one.
  static std::optional<LaunchField> of(const llvm::Value* V);
};

/// Whether it is the address of the closure, the cursor or the launch's shape.
bool holdsLaunchFields(const llvm::Value* Object);

class TermList {
public:
  using Kind = detail::term::kind;
  using Index = std::uint16_t;

  /// `Resumed` is the loop that runs in parts, or null.
  TermList(llvm::ScalarEvolution& Evolution, const llvm::Loop* Resumed)
      : Evolution(Evolution), Resumed(Resumed) {}

  Index of(const llvm::SCEV* S);
  Index counterOf(const llvm::Loop& L);
  Index between(std::int64_t Least, std::int64_t Most, unsigned Bits = 64);
  Index unknown(unsigned Bits = 64) { return add(Kind::unknown, Bits); }
  Index upTo(Index Most) { return add(Kind::counter, Terms[Most].bits, Most); }
  Index resized(Index Unsigned, unsigned Bits);
  Index sum(Index Left, Index Right) { return add(Kind::sum, Terms[Left].bits, Left, Right); }

  /// The list is then of no use.
  bool hasOverflowed() const { return Overflowed; }
  const std::vector<detail::term>& terms() const { return Terms; }

private:
  Index add(Kind What, unsigned Bits, Index Left = 0, Index Right = 0, std::uint64_t Number = 0);
  Index translate(const llvm::SCEV* S, unsigned Bits);
  Index fold(Kind What, llvm::ArrayRef<const llvm::SCEV*> Operands, unsigned Bits);
  Index ofRecurrence(const llvm::SCEVAddRecExpr& Steps, unsigned Bits);
  Index ofValue(llvm::Value& V, unsigned Bits);
  Index ofRange(const llvm::SCEV* S, unsigned Bits);

  llvm::ScalarEvolution& Evolution;
  const llvm::Loop* Resumed;
  std::vector<detail::term> Terms;
  /// Empty while a term is being worked out.
  llvm::DenseMap<const llvm::SCEV*, std::optional<Index>> Known;
  bool Overflowed = false;
};

} // namespace lanewise
