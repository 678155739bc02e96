// Large recordings of shapes that few machines can record.
#include <sys/mman.h>

#include <random>

#include "bench.h"
#include "perfref/file/staged_output.h"
#include "perfref/file/writer.h"
#include "perfref/format/encoder.h"

namespace perfref::bench {
namespace {

struct Shape {
  Name name;
  u64 fields = 0;
  size_t events = 1;
  size_t streams = 0;
  size_t depth = 0;  // The most frames in a callchain.
  bool mostly_tasks = false;
};

constexpr u64 kChain = sample_bit("CALLCHAIN");
constexpr auto kShapes = std::to_array<Shape>({
    {.name = "usual", .fields = kChain, .depth = 12},
    {.name = "tiny"},
    {.name = "deep", .fields = kChain, .depth = 127},
    {.name = "stacks", .fields = sample_bit("REGS_USER") | sample_bit("STACK_USER")},
    {.name = "branches", .fields = sample_bit("BRANCH_STACK")},
    {.name = "tasks", .mostly_tasks = true},
    {.name = "attrs", .fields = sample_bit("IDENTIFIER"), .events = 1000},
    {.name = "streams", .fields = kChain, .streams = 256, .depth = 12},
});

class Composer {
 public:
  Composer(const Shape& shape, Writer& writer) : shape_(shape), writer_(writer) {
    const Attr attr{
        .sample_period = 1000,
        .sample_type = shape.fields | sample_bit("IP") | sample_bit("TID") | sample_bit("TIME"),
        .flags = attr_flag("sample_id_all"),
        .branch_sample_type = shape.name == "branches" ? branch_bit("ANY") : 0,
        .sample_regs_user = shape.name == "stacks" ? 0xff0fffU : 0,
        .sample_stack_user = shape.name == "stacks" ? kStackSize : 0};
    event_ = make_event(attr);
    for (u64 id = 1; id <= shape.events; ++id) must(writer.add_event(attr, {id}));
    must(writer.set_feature(FeatureId::nrcpus, encode(NrCpus{256, 256}, {})));
    for (size_t stream = 0; stream < shape.streams; ++stream) must(writer.add_part());
    std::ranges::generate(addresses_, [&] { return kCode + random_() % kLibrarySize; });
  }

  void compose(u64 size) {
    start_process(1);
    for (u64 turn = 1; size_ < size; ++turn) {
      if (shape_.mostly_tasks) start_process(kLibraries);
      if (shape_.streams != 0) part_ = 1 + static_cast<size_t>(size_ * shape_.streams / size);
      add_sample();
      if (shape_.streams == 0 && turn % 2000 == 0) add({RecordType::finished_round});
    }
  }

 private:
  static constexpr u64 kCode = 0x7f00'0000'0000;
  static constexpr u64 kLibrarySize = 0x20'0000;
  static constexpr u64 kLibraries = 8;
  static constexpr u32 kStackSize = 8192;

  void add(Record record) {
    record.sample_id = {.pid = pid_, .tid = pid_, .time = time_, .identifier = 1};
    bytes_.clear();
    must(encode_record(std::move(record), {.event = &event_}, bytes_));
    must(writer_.write(bytes_, part_));
    size_ += bytes_.size();
  }

  void start_process(u64 libraries) {
    add({RecordType::exit, 0, TaskChange{pid_, 1, pid_, 1, time_}});
    pid_ = pid_ % 30000 + 2;
    add({RecordType::fork, 0, TaskChange{pid_, 1, pid_, 1, time_}});
    add({RecordType::comm, misc::kCommExec, Comm{{pid_, pid_}, "compiler"}});
    for (u64 library = 0; library < libraries; ++library) {
      const Mmap map{pid_,         pid_, kCode + 2 * library * kLibrarySize,
                     kLibrarySize, 0,    std::format("/opt/build/lib/libpart{}.so.1", library)};
      add({RecordType::mmap2, misc::kUser,
           Mmap2{.map = map, .prot = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE}});
    }
  }

  // Times come a little out of order, as they do from several CPUs.
  void add_sample() {
    const std::span<u64> some = std::span(addresses_).subspan(random_() % (addresses_.size() / 2));
    time_ += 1000;
    Sample sample{.identifier = 1 + random_() % shape_.events,
                  .ip = some[0],
                  .pid = pid_,
                  .tid = pid_,
                  .time = time_ + random_() % 4000};
    std::vector<u64> chain;
    if (shape_.depth != 0) {
      chain.assign(some.data(), some.data() + shape_.depth - random_() % (shape_.depth / 2));
      chain[0] = static_cast<u64>(ChainMarker::user);
      sample.callchain = Words(chain);
    }
    sample.regs_user.abi = decltype(sample.regs_user)::kAbi64;
    sample.stack_user = {{reinterpret_cast<const u8*>(some.data()), kStackSize}, kStackSize};
    for (size_t i = 0; event_.attr.branch_sample_type != 0 && i < 32; ++i) {
      sample.branch_stack.entries.push_back({some[2 * i], some[2 * i + 1], 2});
    }
    add({RecordType::sample, misc::kUser, std::move(sample)});
  }

  const Shape& shape_;
  Writer& writer_;
  Event event_;
  std::minstd_rand random_;
  std::vector<u64> addresses_ = std::vector<u64>(65536);
  Buffer bytes_;
  u64 size_ = 0;
  u64 time_ = 1'000'000'000;
  i32 pid_ = 2;
  size_t part_ = 0;
};

}  // namespace

void write_shape(std::string_view name, u64 size, const Path& path) {
  const auto* shape = std::ranges::find(kShapes, name, &Shape::name);
  if (shape == kShapes.end()) fail(kUsageError, "there is no shape " + quote(name));
  StagedOutput staged(path, shape->streams != 0);
  Writer writer(staged.output(), {.layout = shape->streams != 0 ? Layout::directory : Layout::file,
                                  .always_valid = false});
  Composer(*shape, writer).compose(size);
  must(writer.finalize());
  staged.commit(StagedOutput::Earlier::replace);
}

}  // namespace perfref::bench
