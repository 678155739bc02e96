#include "perfref/rewrite/convert.h"

#include "perfref/rewrite/for_reader.h"
#include "perfref/rewrite/redact.h"
#include "perfref/rewrite/swap.h"

namespace perfref {
namespace {

// The byte order changes last, so that no other stage need care what it is.
Stages choose_stages(const ConvertOptions& options, const Metadata& metadata,
                     std::optional<std::set<i32>> lineage, Ledger& ledger) {
  Stages stages;
  std::optional<ByteOrder> order = options.order;
  if (options.reader != nullptr) {
    stages = stages_for(*options.reader);
    order = order_for(*options.reader, options.form.layout.value_or(metadata.layout),
                      metadata.order, order, ledger);
  }
  if (!options.selection.is_all())
    stages.push_back(cut_stage(options.selection, std::move(lineage)));
  if (options.redact) stages.push_back(redact_stage());
  if (order && order != metadata.order) stages.push_back(swap_stage(*order));
  return stages;
}

}  // namespace

Result<Ledger> convert(const OpenInput& open_input, const ConvertOptions& options,
                       const OpenRecording& open_output, const ProgressHandler& progress) {
  return attempt([&] {
    Input input = open_input();
    std::optional<std::set<i32>> lineage;
    if (!options.selection.pids.empty() && input.main->size()) {
      Reader first_pass = must(Reader::open(open_input()));
      lineage = lineage_of(options.selection.pids, first_pass);
    }
    Ledger ledger;
    ledger.accepts_harm = options.force;
    ProgressMeter meter(input, progress);
    StrayTextListener listener(meter, ledger);
    Reader reader = must(Reader::open(std::move(input), &listener));
    Feed feed(reader.metadata(), options.form,
              choose_stages(options, reader.metadata(), std::move(lineage), ledger), ledger);
    feed.start(reader.input(), reader.container(), open_output);
    copy_records(reader, feed);
    feed.finish();
    return ledger;
  });
}

}  // namespace perfref
