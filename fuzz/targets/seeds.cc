// Starting inputs, made by the generator so that they follow the layouts as those grow.
#include "fuzz/targets/targets.h"
#include "perfref/file/compressor.h"
#include "perfref/format/encoder.h"

namespace perfref::fuzz {
namespace {

using generator::Choices;
using generator::Content;
using generator::Form;

// A fuzzer gets further from many small inputs than from a few large ones.
constexpr size_t kSeeds = 40;
constexpr size_t kLargestSeed = 8 * kKiB;

using Maker = std::function<void(const Content&, Form, Inputs&)>;

Inputs collect(const Maker& make, size_t count = kSeeds) {
  Inputs inputs;
  for (u64 seed = 0; inputs.size() < count; ++seed) {
    Choices choices(seed);
    const Content content(choices);
    make(content, choose_form(choices), inputs);
    std::erase_if(inputs, [](const Buffer& input) { return input.size() > kLargestSeed; });
  }
  return inputs;
}

// Mutations seldom survive zstd, so most seeds go without it.
Inputs recordings(Layout layout) {
  return collect([&](const Content& content, Form form, Inputs& inputs) {
    form.layout = layout;
    if (inputs.size() % 4 != 0) form.chunking = generator::Chunking::none;
    inputs.push_back(write_files(content, form).at("data"));
  });
}

u8 order_byte(const Form& form) { return form.order == ByteOrder::big ? 1 : 0; }

Buffer from_text(std::string_view text) { return {text.begin(), text.end()}; }

}  // namespace

Inputs file_seeds() { return recordings(Layout::file); }
Inputs pipe_seeds() { return recordings(Layout::pipe); }

Inputs recording_seeds() {
  Inputs inputs = file_seeds();
  for (Buffer& stream : pipe_seeds()) inputs.push_back(std::move(stream));
  return inputs;
}

Inputs zstd_seeds() {
  return collect([](const Content& content, const Form& form, Inputs& inputs) {
    const Buffer data = write_files(content, {}).at("data");
    const bool ends = form.chunking < generator::Chunking::open;
    const auto frame = ends ? Compressor::Frame::ended : Compressor::Frame::left_open;
    Buffer& input = inputs.emplace_back(Choices(form.seed).noise(2));
    Compressor compressor({.level = 1}, form.order);
    append(input, compressor.compress(at_most(data, 200), frame, ends));
    append(input, compressor.compress(at_most(data, form.chunk_size), frame, ends));
  });
}

Inputs sample_seeds() {
  return collect([](const Content& content, const Form& form, Inputs& inputs) {
    for (const Content::Item& item : content.items) {
      if (item.record.type != RecordType::sample) continue;
      const Context context = content.context(form.order, item.event);
      Buffer& input = inputs.emplace_back(1, order_byte(form));
      append(input, encode(item.event->attr, context));
      append(input, encode(std::get<Sample>(item.record.body), context));
      return;
    }
  });
}

Inputs feature_seeds() {
  const auto make = [](const Content& content, const Form& form, Inputs& inputs) {
    const Context context = content.context(form.order);
    for (const Feature& feature : content.features) {
      const FeaturePrefix prefix{.id = static_cast<u8>(feature.id),
                                 .big_endian = order_byte(form),
                                 .cpus = static_cast<u8>(context.cpus_available)};
      append(inputs.emplace_back(encode(prefix, {})), must(encode_feature(feature, context)));
    }
  };
  return collect(make, 4 * kSeeds);
}

Inputs text_seeds() {
  Inputs inputs = collect(
      [](const Content& content, const Form& form, Inputs& texts) {
        texts.push_back(from_text(generator::dumped(write_files(content, form))));
      },
      kSeeds / 2);
  // No dump has the keys that damage a recording on purpose.
  inputs.push_back(from_text(R"({"type":"header","compress":1,"set":{"data.size":8}}
{"type":"attr","attr":{"sample_type":["IP","CALLCHAIN"]},"ids":[1]}
{"type":"feature","feature":"HOSTNAME","value":"a","set":{"section.size":4}}
{"type":"COMPRESSED","frame":"open","hold":2,"level":3}
{"type":"SAMPLE","ip":1,"callchain":[1],"split":[4],"set":{"callchain.count":2}}
{"type":"patch","offset":-8,"data":"00"}
{"type":"truncate","size":-1}
)"));
  return inputs;
}

Inputs event_seeds() {
  Inputs inputs{from_text("mem:0x1000/8:w"), from_text("cpu-clock:u, mem:4096:x:k,faults"),
                from_text("pair{cycles:pp,big/r1a8,name='a,b'/u}:S,L1-dcache-load-misses")};
  for (const NamedEvent& known : named_events()) inputs.push_back(from_text(known.name));
  return inputs;
}

Inputs choice_seeds() {
  Inputs inputs;
  for (u64 seed = 0; seed < kSeeds / 4; ++seed) inputs.push_back(Choices(seed).noise(4 * kKiB));
  return inputs;
}

}  // namespace perfref::fuzz
