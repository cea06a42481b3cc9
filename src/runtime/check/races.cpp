// Compares each access with the earlier ones to its bytes.
#include "runtime/check/access.hpp"
#include "runtime/check/heap.hpp"
#include "runtime/check/launch.hpp"
#include "runtime/check/text.hpp"

namespace lanewise::check {
namespace {

[[gnu::noinline]] bool launch_precedes(serial item) {
  launch_state& launch = *running_launch;
  for (const auto& known : launch.verdicts)
    if (item - known.first < known.count) return known.precedes;
  const launch_record& earlier = launch_of(item);
  const bool precedes = commands().precedes(earlier.command, launch.command);
  // Records are in order, and the running launch has the last.
  launch.verdicts[launch.next_verdict++ % launch.verdicts.size()] = {
      earlier.first, (&earlier + 1)->first - earlier.first, precedes};
  return precedes;
}

/// One access of the running work-item.
class race_check {
public:
  race_check(item_state& item, allocation* owner, std::uintptr_t address, std::uint32_t access, site_id site)
      : item_(item), owner_(owner), access_(access),
        is_at_flag_(owner != nullptr && address == item.acquired_at),
        own_(cell::of(item.number, item.now,
                      (access & access::atomic) != 0     ? manner::atomic
                      : (access & access::uncached) != 0 ? manner::uncached
                                                         : manner::plain,
                      site)) {}

  /// The page's first byte is `start` bytes into the memory.
  void visit(shadow_page& page, std::size_t start, std::uint32_t begin, std::uint32_t end) {
    start_ = start;
    if (owner_ == nullptr && (access_ & access::reads) != 0) find_unwritten(page.writes, begin, end);
    compare(page.writes, begin, end, true);
    if (!writes()) return add_read(page, begin, end);
    compare(page.reads, begin, end, false);
    compare(page.other_reads, begin, end, false);
    page.writes.update(begin, end, [&](cell& held) {
      // Of atomic writes that are not ordered, a later plain access is likelier to follow the newer.
      if (own_.how() != manner::atomic || held.how() != manner::atomic || follows_by_barriers(held))
        held = own_;
    });
  }

  struct conflict {
    cell other;
    bool other_writes;
    std::size_t offset;
  };
  std::optional<conflict> race;
  std::optional<std::size_t> unwritten;

private:
  bool writes() const { return (access_ & access::writes) != 0; }
  bool is_of_group(cell earlier) const {
    return earlier.item() - item_.group->first < item_.group->barrier.size;
  }

  /// Everything but atomics, which take a search.
  [[gnu::always_inline]] bool follows_by_barriers(cell earlier) const {
    if (earlier.item() == item_.number || earlier.bits == 0) return true;
    if (is_of_group(earlier)) {
      const epoch bound = item_.known.clock ? (*item_.known.clock)[earlier.item() - item_.group->first] : 0;
      return earlier.when() < bound || bound == last_epoch;
    }
    if (owner_ == nullptr) return true;
    if (earlier.item() >= running_launch->first) return false;
    // The runtime orders the commands that share a buffer.
    return owner_->context == nullptr || launch_precedes(earlier.item());
  }

  bool follows(cell earlier) const {
    return follows_by_barriers(earlier) ||
           (item_.known.releases != 0 && earlier.item() >= running_launch->first &&
            running_launch->releases.knows(item_.known.releases, earlier));
  }

  /// Atomics may meet, and programs poll with uncached loads for what uncached stores write.
  bool may_overlap(cell other, bool other_writes) const {
    // The atomics on a flag come after their fences, yet whoever has read their result may reset it.
    if (is_at_flag_ && other.how() == manner::atomic) return true;
    if (own_.how() == manner::plain || other.how() == manner::plain) return false;
    return own_.how() == manner::atomic || other.how() == manner::atomic || !writes() || !other_writes;
  }

  [[gnu::always_inline]] void compare(const plane& earlier, std::uint32_t begin, std::uint32_t end,
                                      bool other_writes) {
    std::uint64_t cleared = 0;
    earlier.look(begin, end, [&](cell other, std::uint32_t byte) {
      if (other.bits == cleared || race) return;
      cleared = other.bits;
      if (!may_overlap(other, other_writes) && !follows(other)) race = {other, other_writes, start_ + byte};
    });
  }

  void find_unwritten(const plane& written, std::uint32_t begin, std::uint32_t end) {
    if (!written.exists() && !unwritten) unwritten = start_ + begin;
    written.look(begin, end, [&](cell other, std::uint32_t byte) {
      if (!is_of_group(other) && !unwritten) unwritten = start_ + byte;
    });
  }

  /// When all that orders work-items is their group's barrier, whatever follows the oldest unordered read
  /// follows the later ones or is in another group. Only otherwise is a second read worth its memory.
  void add_read(shadow_page& page, std::uint32_t begin, std::uint32_t end) {
    bool keep_both = false;
    std::uint64_t judged = 0;
    bool replace = true;
    page.reads.update(begin, end, [&](cell& held) {
      if (held.bits != judged) {
        judged = held.bits;
        replace = follows_by_barriers(held) || (held.how() != manner::plain && own_.how() == manner::plain);
        keep_both |= !replace && (running_launch->synchronises_partly || held.item() < running_launch->first);
      }
      if (replace) held = own_;
    });
    if (keep_both) page.other_reads.update(begin, end, [&](cell& held) { held = own_; });
  }

  item_state& item_;
  allocation* owner_;
  std::uint32_t access_;
  bool is_at_flag_;
  cell own_;
  std::size_t start_ = 0;
};

std::string describe_memory(const allocation* owner) { return owner == nullptr ? "SLM" : describe(*owner); }

finding describe_race(const race_check::conflict& race, const allocation* owner, std::uint32_t access,
                      int lane) {
  const item_state& item = *running_item;
  const serial other = race.other.item();
  const char* const lack = other < running_launch->first ? "no event, queue or wait orders the two kernels"
                           : other - item.group->first < running_launch->group_size
                               ? "no barrier lies between them"
                               : "nothing orders the two groups";
  const char* const how = race.other.how() == manner::atomic ? "atomic " : "";
  const char* const action = race.other_writes ? "write" : "read";
  finding found{text("this ", (access & access::atomic) != 0 ? "atomic " : "",
                     (access & access::writes) != 0 ? "write" : "read", " of byte ", race.offset, " of ",
                     describe_memory(owner), " races with ", *how == '\0' ? "a " : "an ", how, action, ": ",
                     lack),
                {{race.other.site(), text("the ", action, ", in ", launch_of(other).describe(other))}},
                lane};
  if (owner != nullptr) found.notes.push_back({owner->made.site(), "allocated here"});
  return found;
}

[[gnu::noinline]] void note_early_read(item_state& item, std::size_t offset, site_id site, int lane) {
  // Without the plugin, writes through a local accessor's subscripts go unseen.
  if (running_launch->request->compiled == nullptr && !running_launch->local_accessors.empty()) return;
  auto& reads = item.group->early_reads;
  const auto is_here = [&](const report_entry& next) { return next.site == site; };
  if (running_launch->ignores(rule::slm_uninitialized_read) ||
      std::any_of(reads.begin(), reads.end(), is_here))
    return;
  reads.push_back({rule::slm_uninitialized_read,
                   site,
                   {text("this reads byte ", offset, " of SLM, which no work-item of the group has written"),
                    {},
                    lane,
                    running_launch->describe(item.number)},
                   1});
}

/// An atomic write publishes what came before the work-item's last fence, and a read takes that up.
[[gnu::noinline]] void synchronise(item_state& item, std::uintptr_t address, std::size_t bytes,
                                   std::uint32_t access) {
  release_graph& graph = running_launch->releases;
  if ((access & access::reads) != 0 && !graph.is_empty()) {
    release_id& known = (access & access::acquires) != 0 ? item.known.releases : item.unacquired;
    known = graph.published_at(address, bytes, known);
    if (known != 0 && (access & access::atomic) != 0) item.acquired_at = address;
  }
  if ((access & access::writes) == 0 || item.last_fence.before == 0) return;
  if (item.last_release == 0) item.last_release = graph.add(item.last_fence);
  graph.publish(address, bytes, item.last_release);
}

} // namespace

void pass_fence(item_state& item, std::uint32_t access) {
  if ((access & access::acquires) != 0 && item.unacquired != 0)
    item.known.releases =
        running_launch->releases.join(item.known.releases, std::exchange(item.unacquired, 0));
  if ((access & access::releases) == 0) return;
  if (item.now < last_epoch) ++item.now;
  item.last_fence = {item.group->first, item.index, item.now, item.known};
  item.last_release = 0;
}

void check_races(item_state& item, allocation* owner, std::uintptr_t address, std::size_t bytes,
                 std::uint32_t access, site_id site, int lane, std::uint32_t element_bytes) {
  // While the group's barrier is the only fence, an atomic in SLM has nothing new to pass on.
  const bool synchronises = (access & (access::atomic | access::uncached)) != 0 &&
                            (owner != nullptr || running_launch->synchronises_partly);
  if (synchronises && (access & access::reads) != 0)
    synchronise(item, address, bytes, access & ~access::writes);

  shadow& history = owner != nullptr ? owner->history : item.group->slm.history;
  const std::size_t first =
      address - (owner != nullptr ? owner->start : reinterpret_cast<std::uintptr_t>(item.group->slm.base()));
  race_check check(item, owner, address, access, site);
  for (std::size_t at = first, end = first + bytes; at < end;) {
    const std::size_t start = at / shadow_page_bytes * shadow_page_bytes;
    const std::size_t stop = std::min(end, start + shadow_page_bytes);
    check.visit(history.page(at / shadow_page_bytes), start, at - start, stop - start);
    at = stop;
  }

  if (synchronises && (access & access::writes) != 0) {
    if ((access & access::releases) != 0) pass_fence(item, access::releases);
    synchronise(item, address, bytes, access & ~access::reads);
  }
  const auto lane_at = [&](std::size_t offset) {
    return lane < 0 ? lane : lane + static_cast<int>((offset - first) / element_bytes);
  };
  // A plain copy of a structure also reads its padding.
  if (check.unwritten && (lane >= 0 || *check.unwritten == first))
    note_early_read(item, *check.unwritten, site, lane_at(*check.unwritten));
  if (!check.race) return;
  item.group->has_slm_race |= owner == nullptr && !running_launch->ignores(rule::slm_race);
  const race_check::conflict race = *check.race;
  report(owner == nullptr ? rule::slm_race : rule::global_race, site,
         [&] { return describe_race(race, owner, access, lane_at(race.offset)); });
}

extern "C" void lanewise_check_fence(std::uint32_t access) noexcept {
  if (running_item == nullptr) return;
  running_launch->synchronises_partly = true;
  pass_fence(*running_item, access);
}

} // namespace lanewise::check
