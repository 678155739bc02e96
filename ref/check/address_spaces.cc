#include "perfref/check/address_spaces.h"

namespace perfref {

bool AddressSpaces::has_room() {
  constexpr size_t kMostEntries = 100'000;
  gave_up_ = gave_up_ || ends_.size() + parents_.size() + 2 * missed_pages_.size() > kMostEntries;
  return !gave_up_;
}

void AddressSpaces::add(i32 pid, u64 start, u64 length) {
  if (!has_room()) return;
  u64 end = saturating_add(start, length);
  auto next = ends_.upper_bound({pid, end});
  while (next != ends_.begin()) {
    const auto touching = std::prev(next);
    if (touching->first.first != pid || touching->second < start) break;
    start = std::min(start, touching->first.second);
    end = std::max(end, touching->second);
    ends_.erase(touching);
  }
  ends_.emplace_hint(next, Key(pid, start), end);
}

void AddressSpaces::add_child(i32 pid, i32 parent) {
  if (pid != parent && has_room()) parents_[pid] = parent;
}

std::optional<AddressSpaces::Recent> AddressSpaces::find(i32 pid, u64 ip) const {
  constexpr int kMostAncestors = 64;  // Reused pids can make a cycle.
  i32 owner = pid;
  for (int i = 0; i < kMostAncestors; ++i) {
    if (auto next = ends_.upper_bound({owner, ip}); next != ends_.begin()) {
      const auto& [key, end] = *std::prev(next);
      if (key.first == owner && ip < end) return Recent{pid, key.second, end - key.second};
    }
    const auto parent = parents_.find(owner);
    if (parent == parents_.end()) break;
    owner = parent->second;
  }
  return std::nullopt;
}

AddressSpaces::Recent AddressSpaces::look_up(i32 pid, u64 ip, const RawRecord& record) {
  constexpr u64 kPage = 4096;
  if (!has_room()) return {pid, 0, UINT64_MAX};
  if (const std::optional<Recent> found = find(pid, ip)) return *found;
  const u64 page = ip / kPage * kPage;
  Miss& miss = missed_pages_.try_emplace({pid, page}, Miss{record, pid, ip}).first->second;
  miss.first.bytes = {};
  return {pid, page, kPage, &miss.samples};
}

AddressSpaces::Miss AddressSpaces::misses() const {
  Miss all;
  for (const auto& [key, miss] : missed_pages_) {
    if (find(miss.pid, miss.ip)) continue;
    const u64 samples = all.samples + miss.samples;
    if (all.samples == 0 || miss.first.number < all.first.number) all = miss;
    all.samples = samples;
  }
  return all;
}

}  // namespace perfref
