#include "fuzz/mutator/reducer.h"

#include "fuzz/mutator/field_editor.h"
#include "fuzz/mutator/outline.h"
#include "fuzz/mutator/specimen.h"

namespace perfref::fuzz {
namespace {

using generator::Chunking;

struct Enough {};

// Offers runs of items for removal, first all of them and in the end each alone. It goes from the
// back, since later records depend on earlier ones.
void remove_runs(const std::function<size_t()>& count,
                 const std::function<void(size_t first, size_t end)>& try_without) {
  for (size_t run = std::bit_ceil(count()); run > 0; run /= 2) {
    for (size_t end = count(); (end = std::min(end, count())) > 0; end -= std::min(end, run)) {
      try_without(end - std::min(end, run), end);
    }
  }
}

class Reducer {
 public:
  Reducer(const Files& original, const Judge& judge) : best(original), judge_(judge) {}

  void run() {
    if (take_apart()) repeat([&] { shrink_pieces(); });
    if (best.size() == 1) repeat([&] { shrink_in_place(); });
  }

  Files best;

 private:
  // One step can open the way for another. The limit is for steps that undo each other.
  void repeat(const std::function<void()>& pass) {
    Files before;
    for (int left = 8; left > 0 && std::exchange(before, best) != best; --left) pass();
  }

  bool offer(Files candidate) {
    if (candidate == best) return true;
    const std::optional<bool> verdict = judge_(candidate);
    if (!verdict) throw Enough();
    if (*verdict) best = std::move(candidate);
    return *verdict;
  }

  // A change is tried on a copy. It returns false if it does not apply.
  bool offer(const std::function<bool(Specimen&)>& change) {
    Specimen candidate = specimen_;
    Result<Files> files = attempt([&] { return change(candidate) ? candidate.files() : Files(); });
    if (!files || files->empty() || !offer(std::move(*files))) return false;
    specimen_ = std::move(candidate);
    return true;
  }

  bool offer_form(const std::function<void(Form&)>& change) {
    return offer([&](Specimen& specimen) {
      change(specimen.form);
      return true;
    });
  }

  // From the plainest to the most cut up. False if none up to the present one will do.
  bool find_chunking() {
    for (const Chunking chunking : {Chunking::none, Chunking::packed, Chunking::ended,
                                    Chunking::open, Chunking::cut_blocks}) {
      for (const size_t chunk_size : {size_t{4096}, size_t{8}}) {
        const auto change = [&](Form& form) {
          form.chunking = chunking;
          form.chunk_size = chunk_size;
        };
        if (offer_form(change)) return true;
        if (chunking <= Chunking::packed) break;
      }
    }
    return false;
  }

  // False if the quality lies in what rebuilding mends.
  bool take_apart() {
    std::optional<Specimen> specimen = Specimen::of(generator::input_of(best), 1024 * kMiB);
    if (!specimen) return false;
    specimen_ = std::move(*specimen);
    return specimen_.form.chunking == Chunking::none ? offer_form([](Form&) {}) : find_chunking();
  }

  template <class List>
  void remove_from(List Pieces::* list) {
    remove_runs([&] { return (specimen_.*list).size(); },
                [&](size_t first, size_t end) {
                  offer([&](Specimen& specimen) {
                    List& items = specimen.*list;
                    items.erase(std::next(items.begin(), static_cast<std::ptrdiff_t>(first)),
                                std::next(items.begin(), static_cast<std::ptrdiff_t>(end)));
                    return true;
                  });
                });
  }

  // Clears each site, or else halves it for as long as that works.
  void simplify(const std::function<bool(Specimen&, const Edit&)>& apply) {
    bool exists = true;
    for (size_t site = 0; exists; ++site) {
      const auto with = [&](Edit::Kind kind) {
        return offer([&](Specimen& specimen) { return exists = apply(specimen, {kind, site}); });
      };
      if (with(Edit::Kind::clear)) continue;
      for (size_t size = SIZE_MAX; exists && std::exchange(size, size_of(best)) > size_of(best);) {
        with(Edit::Kind::halve);
      }
    }
  }

  void simplify_event(size_t index) {
    const auto with_event = [&](Specimen& specimen,
                                const std::function<bool(HeaderAttr&)>& change) {
      std::vector<HeaderAttr> events = specimen.events;
      const bool applies = change(events[index]);
      specimen.reshape(std::move(events), specimen.order);
      return applies;
    };
    simplify([&](Specimen& specimen, const Edit& edit) {
      return with_event(specimen, [&](HeaderAttr& event) {
        const Attr before = event.attr;
        const bool exists = edit_attr(event.attr, edit);
        // The plainest size is not 0.
        if (event.attr.size != before.size) event.attr = resized(before, Attr::kPortableSize);
        return exists;
      });
    });
    offer([&](Specimen& specimen) {
      return with_event(specimen, [](HeaderAttr& event) {
        while (event.ids.size() > 1) event.ids.pop_back();
        return true;
      });
    });
  }

  void shrink_pieces() {
    remove_from(&Pieces::records);
    remove_from(&Pieces::features);
    remove_from(&Pieces::events);
    // A file needs some record, and this one says the least.
    offer([](Specimen& specimen) {
      specimen.records.assign(1, {});
      return encode_record({RecordType::finished_round}, {.order = specimen.order},
                           specimen.records[0].bytes)
          .has_value();
    });
    offer_form([](Form& form) { form.layout = Layout::file; });
    offer_form([](Form& form) { form.attrs_after_data = false; });
    offer_form([](Form& form) { form.compressed_type = RecordType::compressed; });
    if (specimen_.form.chunking != Chunking::none) find_chunking();
    offer([](Specimen& specimen) {
      specimen.reshape(specimen.events, ByteOrder::little);
      return true;
    });
    for (size_t i = 0; i < specimen_.events.size(); ++i) simplify_event(i);

    Metadata metadata;
    if (!attempt([&] { specimen_.describe_to(metadata); })) return;
    for (size_t i = 0; i < specimen_.records.size(); ++i) {
      const Context context = metadata.context(framed(specimen_.records[i], specimen_.order));
      simplify([&](Specimen& specimen, const Edit& edit) {
        return edit_record(specimen.records[i].bytes, context, edit);
      });
    }
    for (const auto& feature : metadata.features()) {
      simplify([&](Specimen& specimen, const Edit& edit) {
        return edit_feature(feature.first, specimen.features.at(feature.first), metadata.context(),
                            edit);
      });
    }
  }

  void shrink_in_place() {
    Outline outline(file());
    const auto offer_file = [&](Bytes candidate) {
      if (offer(generator::one_file(candidate))) outline = Outline(file());
    };
    remove_runs(
        [&] { return outline.records.size(); },
        [&](size_t first, size_t end) {
          const u64 start = outline.records[first].offset;
          offer_file(outline.without(file(), {start, outline.records[end - 1].end() - start}));
        });
    for (size_t end = SIZE_MAX; (end = std::min(end, outline.features.size())) > 0; --end) {
      offer_file(outline.without_feature(file(), end - 1));
    }
    // A recording loses whole words, so that the rest stays aligned.
    const size_t unit =
        as_text(file()).starts_with("PERFILE2") || outline.order == ByteOrder::big ? 8 : 1;
    remove_runs([&] { return (file().size() + unit - 1) / unit; },
                [&](size_t first, size_t end) {
                  offer_file(outline.without(
                      file(), {first * unit, std::min(end * unit, file().size()) - first * unit}));
                });
  }

  [[nodiscard]] Bytes file() const { return best.at("data"); }

  const Judge& judge_;
  Specimen specimen_;
};

}  // namespace

size_t size_of(const Files& files) {
  size_t size = 0;
  for (const auto& [name, bytes] : files) size += bytes.size();
  return size;
}

Files reduce(const Files& original, const Judge& judge) {
  Reducer reducer(original, judge);
  try {
    reducer.run();
  } catch (const Enough&) {  // NOLINT(bugprone-empty-catch): the best so far stands.
  }
  return size_of(reducer.best) <= size_of(original) ? reducer.best : original;
}

}  // namespace perfref::fuzz
