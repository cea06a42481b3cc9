// A tile has a few lines from each of many rows. Fetching the next tile in that shape is slow, as the
// processor's own prefetcher never joins in. So the work-items fetch in relay: one in several sets its own
// rows going, and those after it carry on along the same rows. In time each work-item's rows have their turn.
#include "compiler/host/Relay.h"

#include "compiler/host/Turns.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr std::size_t LeastRows = 4;
constexpr std::int64_t LongestRow = 512;
/// The work-items in a relay. A prime, so that the turns go round a group of nearly any size.
constexpr unsigned Runners = 7;

/// A stack slot that keeps its value from one work-item to the next.
AllocaInst* makeSlot(Function& F, Constant* Initial) {
  IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  AllocaInst* const Slot = Builder.CreateAlloca(Initial->getType());
  Builder.CreateStore(Initial, Slot);
  return Slot;
}

} // namespace

bool areRowsOfTile(ArrayRef<Run> Runs, const Loop& L, ScalarEvolution& Evolution) {
  return Runs.size() >= LeastRows && isOverItems(L) && all_of(Runs, [&](const Run& R) {
           return R.length() == Runs.front().length() && R.length() <= LongestRow &&
                  !isSequential(R, L, Evolution);
         });
}

SmallVector<Line> relayedLines(ArrayRef<Run> Runs, Cache Level, Instruction& Position) {
  Function& F = *Position.getFunction();
  IRBuilder<> Builder(&Position);
  AllocaInst* const Countdown = makeSlot(F, Builder.getInt32(0));
  Value* const Left = Builder.CreateLoad(Builder.getInt32Ty(), Countdown);
  Value* const Starts = Builder.CreateIsNull(Left);
  Builder.CreateStore(Builder.CreateSelect(Starts, Builder.getInt32(Runners - 1),
                                           Builder.CreateSub(Left, Builder.getInt32(1))),
                      Countdown);

  const std::int64_t Length = Runs.front().length();
  SmallVector<Value*> Rows;
  for (const Run& R : Runs) {
    AllocaInst* const Reached = makeSlot(F, Constant::getNullValue(R.Base->getType()));
    Rows.push_back(Builder.CreateSelect(Starts, Builder.CreatePtrAdd(R.Base, Builder.getInt64(R.End)),
                                        Builder.CreateLoad(R.Base->getType(), Reached)));
    Builder.CreateStore(Builder.CreatePtrAdd(Rows.back(), Builder.getInt64(Length)), Reached);
  }
  SmallVector<Line> Lines;
  for (std::int64_t Offset = 0; Offset < Length; Offset += LineBytes) {
    for (Value* Row : Rows) Lines.push_back({Row, Offset, Level});
  }
  return Lines;
}

} // namespace lanewise
