#pragma once

#include <map>
#include <unordered_map>

#include "perfref/format/raw_record.h"

namespace perfref {

// Finds the samples that no mapping covers. A sample may come before its mapping, which was in
// another CPU's ring. So time is ignored, and misses are looked up again at the end.
class AddressSpaces {
 public:
  void add(i32 pid, u64 start, u64 length);
  void add_child(i32 pid, i32 parent);

  void sample(i32 pid, u64 ip, const RawRecord& record) {
    Recent& recent = recent_[(ip >> 12 ^ ip >> 24 ^ static_cast<u32>(pid) * 37U) % recent_.size()];
    if (recent.pid != pid || ip - recent.start >= recent.length) [[unlikely]] {
      recent = look_up(pid, ip, record);
    }
    if (recent.misses != nullptr) ++*recent.misses;
  }

  [[nodiscard]] bool covers(i32 pid, u64 ip) const { return find(pid, ip).has_value(); }

  struct Miss {
    RawRecord first;  // Without its bytes.
    i32 pid = 0;
    u64 ip = 0;
    u64 samples = 0;
  };
  [[nodiscard]] Miss misses() const;

  // Memory is bounded, so it stops following a recording with very many mappings.
  [[nodiscard]] bool gave_up() const { return gave_up_; }

 private:
  using Key = std::pair<i32, u64>;  // A process and an address.

  struct Recent {
    i32 pid = 0;
    u64 start = 0;
    u64 length = 0;
    u64* misses = nullptr;
  };

  [[gnu::noinline]] [[nodiscard]] std::optional<Recent> find(i32 pid, u64 ip) const;
  [[gnu::noinline]] Recent look_up(i32 pid, u64 ip, const RawRecord& record);
  bool has_room();

  std::map<Key, u64> ends_;  // Those of one process never overlap.
  std::unordered_map<i32, i32> parents_;
  std::map<Key, Miss> missed_pages_;
  std::array<Recent, 2048> recent_{};
  bool gave_up_ = false;
};

}  // namespace perfref
