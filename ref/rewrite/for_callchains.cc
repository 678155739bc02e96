// Joins each deferred callchain to its samples, for readers that know no CALLCHAIN_DEFERRED.
//
// A task may change CPU between the two, and rings are written one after another, so either may
// come first. A sample waits for its frames, and frames are kept for a while for later samples.
#include <list>

#include "perfref/format/record_decoder.h"
#include "perfref/rewrite/for_stages.h"

namespace perfref {
namespace {

using Key = std::pair<u64, i32>;  // The cookie and the tid.

// Byte strings by key, of which the oldest must go once they pass a budget.
class Shelf {
 public:
  void put(Key key, Bytes bytes) {
    items_.emplace_back(key, Buffer(bytes.begin(), bytes.end()));
    index_.emplace(key, std::prev(items_.end()));
    size_ += bytes.size() + kOverhead;
  }

  // These two give the oldest that has the key.
  [[nodiscard]] const Buffer* find(Key key) const {
    const auto found = index_.lower_bound(key);
    return found != index_.end() && found->first == key ? &found->second->second : nullptr;
  }

  Buffer take(Key key) {
    const auto found = index_.lower_bound(key);
    Buffer bytes = std::move(found->second->second);
    items_.erase(found->second);
    index_.erase(found);
    size_ -= bytes.size() + kOverhead;
    return bytes;
  }

  Buffer take_oldest() { return take(items_.front().first); }
  [[nodiscard]] size_t count() const { return items_.size(); }
  [[nodiscard]] bool overfull() const { return size_ > kBudget; }

 private:
  static constexpr size_t kBudget = 8 * kMiB;
  static constexpr size_t kOverhead = 160;  // About what the two containers need for an item.

  using Items = std::list<std::pair<Key, Buffer>>;
  Items items_;
  std::multimap<Key, Items::iterator> index_;
  size_t size_ = 0;
};

class CallchainJoining final : public Stage {
 private:
  void on_record(const RawRecord& raw) override {
    part_ = raw.part;
    if (raw.type == RecordType::callchain_deferred) return take_frames(raw);
    // A round promises that no older sample follows.
    if (raw.type == RecordType::finished_round && waiting_.count() != 0) return;
    const std::optional<Key> key = raw.type == RecordType::sample ? key_of(raw) : std::nullopt;
    if (!key) return next().add_record(raw);
    if (unused_.find(*key) != nullptr) used_.put(*key, unused_.take(*key));
    waiting_.put(*key, raw.bytes);
    settle(*key);
  }

  std::optional<Key> key_of(const RawRecord& raw) {
    const auto& sample = std::get<Sample>(decoder_.decode(raw)->body);
    const Words& chain = sample.callchain;
    if (chain.size() < 2 ||
        chain[chain.size() - 2] != static_cast<u64>(ChainMarker::user_deferred)) {
      return std::nullopt;
    }
    return Key(chain[chain.size() - 1], sample.tid);
  }

  void take_frames(const RawRecord& raw) {
    const Record& record = *decoder_.decode(raw);
    const Key key(std::get<CallchainDeferred>(record.body).cookie, record.sample_id.tid);
    // Each event that asks for them gets a copy.
    if (used_.find(key) != nullptr || unused_.find(key) != nullptr) return;
    (waiting_.find(key) != nullptr ? used_ : unused_).put(key, raw.bytes);
    settle(key);
  }

  void settle(Key key) {
    if (const Buffer* frames = used_.find(key)) {
      while (waiting_.find(key) != nullptr) release(waiting_.take(key), frames);
    }
    for (; waiting_.overfull(); gave_up_ = true) release(waiting_.take_oldest(), nullptr);
    for (; unused_.overfull(); gave_up_ = true, ++forgotten_) unused_.take_oldest();
    while (used_.overfull()) used_.take_oldest();
  }

  void release(Bytes bytes, const Buffer* frames) {
    const RawRecord raw = framed(bytes, metadata().order, part_);
    Record record = *decoder_.decode(raw);
    Words& own = std::get<Sample>(record.body).callchain;
    std::vector<u64> chain;
    for (size_t i = 0; i + 2 < own.size(); ++i) chain.push_back(own[i]);
    if (frames != nullptr) {
      const Words& user =
          std::get<CallchainDeferred>(decoder_.decode(framed(*frames, metadata().order))->body)
              .callchain;
      constexpr auto kUser = static_cast<u64>(ChainMarker::user);
      if (user.empty() || user[0] != kUser) chain.push_back(kUser);
      for (size_t i = 0; i < user.size(); ++i) chain.push_back(user[i]);
    }
    const size_t most = own.size() + spare_words(raw);
    ++(frames == nullptr ? unjoined_ : chain.size() > most ? shortened_ : joined_);
    chain.resize(std::min(chain.size(), most));
    own = Words(chain);
    pass(std::move(record), metadata().context(raw), raw);
  }

  void on_finish() override {
    while (waiting_.count() != 0) release(waiting_.take_oldest(), nullptr);
    const u64 unused = forgotten_ + unused_.count();
    ledger().count(Effect::changed, joined_, "sample", "joined to a deferred callchain");
    ledger().count(Effect::harmed, shortened_, "sample",
                   "with no room for all of a deferred callchain");
    ledger().count(Effect::dropped, unused, "deferred callchain", "that no sample was joined to");
    if (gave_up_ && unused != 0) {
      ledger().count(Effect::harmed, unjoined_, "sample",
                     "whose deferred callchain may lie too far away to be joined");
    } else {
      ledger().count(Effect::changed, unjoined_, "sample",
                     "whose deferred callchain was not found, to end without it");
    }
  }

  RecordDecoder decoder_{metadata()};
  Shelf waiting_;  // Samples.
  Shelf
      used_;  // These two hold frames. Those that no sample has had yet are likelier to be needed.
  Shelf unused_;
  size_t part_ = 0;
  bool gave_up_ = false;
  u64 joined_ = 0;
  u64 shortened_ = 0;
  u64 unjoined_ = 0;
  u64 forgotten_ = 0;
};

}  // namespace

std::unique_ptr<Stage> callchain_joining_stage() { return std::make_unique<CallchainJoining>(); }

}  // namespace perfref
