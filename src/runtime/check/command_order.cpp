#include "runtime/check/command_order.hpp"

#include <utility>

namespace lanewise::check {

command_order& commands() {
  static auto& only = *new command_order;
  return only;
}

command_id command_order::add() {
  const std::lock_guard lock(mutex_);
  const command_id id = nodes_.size();
  return nodes_.emplace_back().chain = id;
}

command_id command_order::next_id() {
  const std::lock_guard lock(mutex_);
  return nodes_.size();
}

void command_order::add_edge(command_id earlier, command_id later) {
  node& added = nodes_[later];
  if (nodes_[earlier].awaited_before <= later) return;
  added.after.push_back(earlier);
  if (added.chain == later && std::exchange(nodes_[earlier].ends_chain, false))
    added.chain = nodes_[earlier].chain;
}

void command_order::order(command_id earlier, command_id later) {
  const std::lock_guard lock(mutex_);
  add_edge(earlier, later);
}

void command_order::enqueue(command_id added, const void* queue, bool after_all_before) {
  const std::lock_guard lock(mutex_);
  std::vector<command_id>& ends = queue_ends_[queue];
  if (after_all_before) {
    for (const command_id earlier : ends) add_edge(earlier, added);
    ends.clear();
  }
  ends.push_back(added);
}

void command_order::mark_awaited(std::vector<command_id> pending) {
  while (!pending.empty()) {
    node& next = nodes_[pending.back()];
    pending.pop_back();
    if (next.awaited_before != never) continue;
    next.awaited_before = nodes_.size();
    pending.insert(pending.end(), next.after.begin(), next.after.end());
  }
}

void command_order::await(command_id command) {
  const std::lock_guard lock(mutex_);
  mark_awaited({command});
}

void command_order::await_queue(const void* queue) {
  const std::lock_guard lock(mutex_);
  if (auto ends = queue_ends_.extract(queue)) mark_awaited(std::move(ends.mapped()));
}

bool command_order::is_awaited(command_id command) {
  const std::lock_guard lock(mutex_);
  return nodes_[command].awaited_before != never;
}

bool command_order::precedes(command_id earlier, command_id later) {
  const std::lock_guard lock(mutex_);
  const node& wanted = nodes_[earlier];
  if (wanted.awaited_before <= later) return true;
  ++searches_;
  for (std::vector<command_id> pending{later}; !pending.empty();) {
    const command_id id = pending.back();
    pending.pop_back();
    node& next = nodes_[id];
    if (id < earlier || std::exchange(next.last_search, searches_) == searches_) continue;
    if (next.chain == wanted.chain) return true;
    pending.insert(pending.end(), next.after.begin(), next.after.end());
  }
  return false;
}

} // namespace lanewise::check
