#include "perfref/rewrite/repair_features.h"

#include "perfref/file/feature_records.h"

namespace perfref {
namespace {

// Writers leave room for entries that they turn out not to need.
constexpr u64 kLargestTable = FeatureSet().size() * FileHeader::kSectionSize;

// Where a table is, and where its offsets say that it is. They differ if bytes were lost before it.
struct Position {
  u64 actual = 0;
  u64 nominal = 0;
};

class FeatureFinder {
 public:
  FeatureFinder(Source& file, const FileHeader& header, ByteOrder order, Ledger& ledger)
      : file_(file),
        file_size_(*file.size()),
        order_(order),
        declared_(header.data.end()),
        finalized_(header.data.size != 0),
        bitmap_(header.features(order)),
        ledger_(ledger) {}

  FeatureTable find(u64 data_start) {
    if (bitmap_.none()) return {};
    std::optional<Position> table = Position{declared_, declared_};
    if (!is_orderly(file_.read(declared_, kLargestTable), *table)) table = search(data_start);
    if (!table && finalized_ && has_traces_of_table()) table = {declared_, declared_};
    // An unfinished header names features that were never written, so none is lost.
    if (!table && !finalized_) return {};
    if (table) load_sections(*table);
    readings_.resize(bitmap_.count() + 1);
    Assignment found = assign(bitmap_);
    if (found.proven < bitmap_.count()) try_other_bitmaps(found);
    ledger_.count(Effect::rebuilt, found.derived, "section",
                  "of the feature table, from the entries on either side");
    ledger_.count(Effect::dropped, found.lost.size(), "feature",
                  formatted("cut off or misplaced: {}", joined(found.lost, ", ")));
    return {table ? std::optional(table->actual) : std::nullopt, std::move(found.features)};
  }

 private:
  [[nodiscard]] Section entry(Bytes table, size_t index) const {
    Section section;
    decode(table.subspan(at_most(table, index * FileHeader::kSectionSize).size()), section,
           {.order = order_});
    return section;
  }

  [[nodiscard]] static bool is_close_after(u64 offset, u64 table) {
    return offset > table && offset - table <= 2 * kLargestTable;
  }

  // Where the sections end, if they follow the table and each other without a gap, in any order.
  [[nodiscard]] std::optional<u64> end_of_sections(Bytes table, u64 nominal) const {
    std::vector<std::pair<u64, u64>> spans;
    for (size_t i = 0; i < bitmap_.count(); ++i) {
      const Section section = entry(table, i);
      spans.emplace_back(section.offset, section.end());
    }
    std::ranges::sort(spans);
    const auto leave_gap = [](const auto& one, const auto& next) {
      return one.second != next.first;
    };
    const bool adjoin = std::ranges::adjacent_find(spans, leave_gap) == spans.end();
    if (!adjoin || !is_close_after(spans.front().first, nominal)) return std::nullopt;
    return spans.back().second;
  }

  [[nodiscard]] bool ends_file(Bytes table, Position position) const {
    return end_of_sections(table, position.nominal) ==
           position.nominal + (file_size_ - position.actual);
  }

  [[nodiscard]] bool is_orderly(Bytes table, Position position) const {
    constexpr size_t kConvincing = 3;
    return bitmap_.count() >= kConvincing ? end_of_sections(table, position.nominal).has_value()
                                          : ends_file(table, position);
  }

  [[nodiscard]] std::optional<Position> search(u64 data_start) const {
    constexpr size_t kBlock = kMiB;
    const u64 earliest = file_size_ - std::min(file_size_, limits::kFeatureBytes);
    for (u64 start = std::max(data_start, earliest); start < file_size_; start += kBlock) {
      const Buffer block = file_.read(start, std::min(kBlock + kLargestTable, file_size_ - start));
      for (size_t at = 0; at < kBlock && at + FileHeader::kSectionSize <= block.size(); ++at) {
        const u64 first = load<u64>(&block[at], order_);
        if (!is_close_after(first, start + at) && !is_close_after(first, declared_)) continue;
        const Bytes table = Bytes(block).subspan(at);
        const Position moved{start + at, declared_};
        const Position in_place{start + at, start + at};
        if (is_orderly(table, in_place) && !ends_file(table, moved)) return in_place;
        if (is_orderly(table, moved)) return moved;
      }
    }
    return std::nullopt;
  }

  // Whether the declared place holds a table that is damaged, or the start of one that is cut off.
  [[nodiscard]] bool has_traces_of_table() const {
    const size_t size = bitmap_.count() * FileHeader::kSectionSize;
    const Buffer table = file_.read(declared_, size);
    for (size_t i = 0; i < bitmap_.count(); ++i) {
      if (is_close_after(entry(table, i).offset, declared_)) return true;
    }
    return declared_ <= file_size_ && table.size() < size;
  }

  // What an entry points to, and what lies between its neighbours if that is something else.
  struct Readings {
    std::optional<Buffer> own;
    std::optional<Buffer> between;
  };

  void load_sections(Position position) {
    const Buffer table = file_.read(position.actual, kLargestTable);
    const u64 end = position.nominal + (file_size_ - position.actual);
    u64 allowance = std::min(limits::kFeatureBytes, 4 * file_size_);
    const auto read = [&](Section section) -> std::optional<Buffer> {
      if (section.offset <= position.nominal || section.end() > end || section.size > allowance) {
        return std::nullopt;
      }
      allowance -= section.size;
      return file_.read(section.offset - position.nominal + position.actual, section.size);
    };
    const size_t count = bitmap_.count();
    for (size_t i = 0; i <= count; ++i) {
      const Section own = entry(table, i);
      const u64 next = i + 1 == count ? end : entry(table, i + 1).offset;
      const u64 start = i == 0 ? next - own.size : entry(table, i - 1).end();
      const bool differs = start != own.offset || next != own.end();
      readings_.push_back({read(own), differs ? read({start, next - start}) : std::nullopt});
    }
  }

  struct Assignment {
    Features features;
    std::vector<std::string> lost;
    size_t proven = 0;  // Those whose layout fits their section exactly.
    size_t derived = 0;
  };

  [[nodiscard]] static bool fits_exactly(FeatureId id, Bytes section, const Metadata& known) {
    Feature feature{.id = id};
    const Decoded decoded = decode_feature(section, feature, known.context());
    return decoded.whole && decoded.terminated && !feature.extra && feature.empty == is_flag(id) &&
           !std::holds_alternative<Opaque>(feature.body);
  }

  // A section that does not fit is kept for now: it may be of a newer revision, or of a dialect.
  [[nodiscard]] Assignment assign(const FeatureSet& bitmap) const {
    Assignment found;
    Metadata known;
    known.order = order_;
    for (size_t bit = 0, slot = 0; bit < bitmap.size(); ++bit) {
      if (!bitmap[bit]) continue;
      const FeatureId id{bit};
      const auto& [own, between] = readings_[slot++];
      const bool own_fits = own && fits_exactly(id, *own, known);
      const bool derived = !own_fits && between && fits_exactly(id, *between, known);
      found.proven += own_fits || derived ? 1 : 0;
      found.derived += derived ? 1 : 0;
      if (derived || own) {
        known.set_feature(id, derived ? *between : *own);
      } else {
        found.lost.push_back(feature_name(id, known.dialect));
      }
    }
    found.features = known.features();
    return found;
  }

  // With one bit too many or too few, every later feature is read from another's section.
  void try_other_bitmaps(Assignment& best) const {
    for (size_t bit = 0; bit < bitmap_.size(); ++bit) {
      if (!bitmap_[bit] && feature_kinds(Dialect::perf).by_id(FeatureId{bit}) == nullptr) continue;
      Assignment other = assign(FeatureSet(bitmap_).flip(bit));
      if (other.proven <= best.proven || !other.lost.empty() || other.derived != 0) continue;
      best = std::move(other);
      ledger_.note(Effect::rebuilt, "the feature bitmap, which did not suit the feature table");
    }
  }

  Source& file_;
  u64 file_size_;
  ByteOrder order_;
  u64 declared_;
  bool finalized_;
  FeatureSet bitmap_;
  Ledger& ledger_;
  std::vector<Readings> readings_;  // Of each entry, and of one more than is declared.
};

}  // namespace

FeatureTable find_features(Source& file, const FileHeader& header, ByteOrder order, u64 data_start,
                           Ledger& ledger) {
  return FeatureFinder(file, header, order, ledger).find(data_start);
}

}  // namespace perfref
