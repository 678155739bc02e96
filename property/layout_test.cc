// Each layout against the witness's example of it, in both byte orders.
#include <set>

#include "field_lister.h"
#include "perfref/format/encoder.h"
#include "perfref/format/record_decoder.h"
#include "support.h"
#include "witness_examples.h"

namespace perfref::test {
namespace {

using witness::Example;

constexpr u64 kAllSampleFields = (u64{1} << 24) - 1;
constexpr u64 kTrailerFields = witness::kTid | witness::kTime | witness::kId | witness::kStreamId |
                               witness::kCpu | witness::kIdentifier;

// A copy with no room to spare, so that AddressSanitizer sees a read past its end.
Buffer exact_copy(std::string_view bytes) { return {bytes.begin(), bytes.end()}; }

class Layouts : public testing::TestWithParam<Order> {
 protected:
  static Order order() { return GetParam(); }

  static Context context(const Event* event = nullptr, Dialect dialect = Dialect::perf) {
    return {.order = byte_order(order()),
            .dialect = dialect,
            .event = event,
            .cpus_available = 3,
            .cpus_online = 2};
  }

  static Event event_of(const witness::Event& described) {
    Attr attr;
    EXPECT_TRUE(decode(as_bytes(described.attr(order()).bytes()), attr, context()));
    return make_event(attr);
  }

  // A cut is either refused, or is a shorter form that stands for exactly the bytes that are left.
  static void expect_record(const Wire& wire, const Context& surroundings) {
    const Buffer bytes = exact_copy(wire.bytes());
    Record record;
    const Decoded decoded = decode_record(bytes, record, surroundings);
    ASSERT_TRUE(decoded.whole && decoded.terminated);
    FieldLister lister(surroundings);
    record.describe(lister);
    EXPECT_EQ(lister.fields, wire.fields());
    Buffer again;
    must(encode_record(record, surroundings, again));
    EXPECT_EQ(again, bytes);

    for (size_t size = RecordHeader::kSize; size < wire.size(); ++size) {
      Buffer cut = exact_copy(wire.bytes().substr(0, size));
      store(&cut[6], static_cast<u16>(size), surroundings.order);
      if (Record shorter; decode_record(cut, shorter, surroundings)) {
        ASSERT_NE(record.type, RecordType::sample) << "a sample cut to " << size << " bytes";
        again.clear();
        must(encode_record(shorter, surroundings, again));
        ASSERT_EQ(again, cut);
      }
    }
  }

  static void expect_records(const std::vector<Example>& examples, const Context& surroundings,
                             const Wire& trailer = Wire()) {
    for (const Example& example : examples) {
      SCOPED_TRACE(example.name);
      EXPECT_EQ(record_name(RecordType{example.type}, surroundings.dialect), example.name);
      expect_record(Wire(example.body).add(trailer).record(example.type, example.misc),
                    surroundings);
    }
  }

  static void expect_sample(const witness::Event& described) {
    SCOPED_TRACE(std::format("sample_type {:#x}", described.sample_type));
    const Event event = event_of(described);
    expect_record(witness::sample_example(order(), described).record(9), context(&event));
  }

  static void expect_feature(const Example& example, const Context& surroundings) {
    SCOPED_TRACE(example.name);
    const FeatureId id{example.type};
    EXPECT_EQ(feature_name(id, surroundings.dialect), example.name);
    for (size_t size = 0; size <= example.body.size(); ++size) {
      const Buffer bytes = exact_copy(example.body.bytes().substr(0, size));
      Feature feature{.id = id};
      const Decoded decoded = decode_feature(bytes, feature, surroundings);
      if (decoded) {
        ASSERT_EQ(must(encode_feature(feature, surroundings)), bytes);
      }
      if (size < example.body.size()) continue;
      ASSERT_TRUE(decoded.whole && decoded.terminated);
      FieldLister lister(surroundings);
      feature.describe_section(lister);
      EXPECT_EQ(lister.fields, example.body.fields());
    }
  }

  static witness::Event rich_event(u64 sample_type) {
    return {.sample_type = sample_type,
            .read_format = 0x1f,
            .branch_sample_type = 1 << 17 | 1 << 19,
            .regs_user = 0b1011,
            .stack_user = 16,
            .regs_intr = 0b110000};
  }

  // Adds an event that has every field, and returns a sample of it.
  static Wire declare_full_sample(Metadata& metadata) {
    const witness::Event described = rich_event(kAllSampleFields);
    metadata.order = byte_order(order());
    metadata.add_event(event_of(described).attr, {});
    return witness::sample_example(order(), described).record(9);
  }
};

INSTANTIATE_TEST_SUITE_P(Order, Layouts, testing::ValuesIn(kOrders), [](const auto& test) {
  return std::string(order_name(byte_order(test.param)));
});

TEST_P(Layouts, KernelRecordsWithoutATrailer) {
  const Event event = event_of({.flags = 0});
  expect_records(witness::kernel_record_examples(order()), context(&event));
}

TEST_P(Layouts, KernelRecordsWithATrailer) {
  const Event event = event_of({.sample_type = kAllSampleFields});
  expect_records(witness::kernel_record_examples(order()), context(&event),
                 witness::trailer_example(order(), kAllSampleFields));
}

TEST_P(Layouts, EveryCombinationOfTrailerFields) {
  for (u64 fields = kTrailerFields; fields != 0; fields = (fields - 1) & kTrailerFields) {
    const Event event = event_of({.sample_type = fields});
    expect_record(witness::trailer_example(order(), fields).record(14), context(&event));
  }
}

TEST_P(Layouts, UserRecords) { expect_records(witness::user_record_examples(order()), context()); }

TEST_P(Layouts, SimpleperfRecords) {
  expect_records(witness::simpleperf_record_examples(order()),
                 context(nullptr, Dialect::simpleperf));
}

TEST_P(Layouts, EveryPairOfSampleFields) {
  for (size_t first = 0; first < kSampleBits.size(); ++first) {
    for (size_t second = first; second < kSampleBits.size(); ++second) {
      expect_sample(rich_event(u64{1} << first | u64{1} << second));
    }
  }
}

TEST_P(Layouts, AllSampleFieldsTogether) {
  expect_sample(rich_event(kAllSampleFields));
  // No registers, no stack, and branches without their index and counters.
  expect_sample({.sample_type = kAllSampleFields});
  witness::Event with_simd = rich_event(kAllSampleFields);
  with_simd.size = 176;
  expect_sample(with_simd);
}

TEST_P(Layouts, EveryReadFormat) {
  for (u64 format = 0; format <= known_bits(kReadBits); ++format) {
    expect_sample({.sample_type = witness::kRead | witness::kDataSrc, .read_format = format});
  }
}

// Samples have a decoder of their own, and callers know its fields as members, not by name.
TEST_P(Layouts, TheFastDecoderFillsTheRightMembers) {
  Metadata metadata;
  const Wire wire = declare_full_sample(metadata);
  const RawRecord raw{.type = RecordType::sample, .bytes = as_bytes(wire.bytes())};
  RecordDecoder decoder(metadata);
  Record* record = decoder.decode(raw);
  ASSERT_NE(record, nullptr);

  FieldLister lister(metadata.context(raw));
  record->describe(lister);
  EXPECT_EQ(lister.fields, wire.fields());
  const Sample& s = std::get<Sample>(record->body);
  EXPECT_EQ(std::tuple(s.pid, s.tid, s.cpu), std::tuple(103, 104, 109));
  EXPECT_EQ(
      (std::vector{s.identifier, s.ip, s.time, s.addr, s.id, s.stream_id, s.period, s.callchain[1],
                   s.regs_user.values[0], s.data_src, s.transaction, s.regs_intr.values[0],
                   s.phys_addr, s.cgroup, s.data_page_size, s.code_page_size}),
      (std::vector<u64>{101, 0x0102030405060708, 105, 106, 107, 108, 110, 121, 200, 151, 152, 300,
                        161, 162, 163, 164}));
  EXPECT_EQ(metadata.id_of(raw), 101);
  EXPECT_EQ(metadata.time_of(raw, metadata.events[0]), 105);
}

// The recorder fills these members, where the other tests go by the names of the fields.
TEST_P(Layouts, AMappingFillsTheRightMembers) {
  Wire body = Wire(order()).u32(1).u32(2).u64(3).u64(4).u64(5).u32(6).u32(7).u64(8).u64(9);
  const Buffer bytes = exact_copy(body.u32(10).u32(11).cstr8("name").record(10).bytes());
  Record record;
  ASSERT_TRUE(decode_record(bytes, record, context()));
  const Mmap2& m = std::get<Mmap2>(record.body);
  EXPECT_EQ(std::pair(m.map.pid, m.map.tid), std::pair(1, 2));
  EXPECT_EQ((std::vector<u64>{m.map.addr, m.map.len, m.map.pgoff, m.maj, m.min, m.ino,
                              m.ino_generation, m.prot, m.flags}),
            (std::vector<u64>{3, 4, 5, 6, 7, 8, 9, 10, 11}));
}

TEST_P(Layouts, SkippingBranchesFindsTheFieldsAfterThem) {
  Metadata metadata;
  const Wire wire = declare_full_sample(metadata);
  RecordDecoder decoder(metadata, RecordDecoder::Bulk::skipped);
  const Record* record =
      decoder.decode({.type = RecordType::sample, .bytes = as_bytes(wire.bytes())});
  ASSERT_NE(record, nullptr);
  EXPECT_TRUE(std::get<Sample>(record->body).branch_stack.entries.empty());
  EXPECT_EQ(std::get<Sample>(record->body).code_page_size, 164);
}

TEST_P(Layouts, ASkippedNameMustStillHaveItsNul) {
  Metadata metadata;
  metadata.order = byte_order(order());
  const Event event = make_event({});
  RecordDecoder decoder(metadata, RecordDecoder::Bulk::skipped);
  using namespace std::string_literals;
  for (const auto& [name, terminated] :
       {std::pair("seven..\0"s, true), {"a\0junk.."s, true}, {"eight..."s, false}}) {
    const Wire wire = Wire(order()).u32(1).u32(2).raw(name).record(3);
    const Record* record = decoder.decode(framed(as_bytes(wire.bytes()), metadata.order), &event);
    ASSERT_NE(record, nullptr);
    EXPECT_EQ(std::get<Comm>(record->body).comm.value, "");
    EXPECT_EQ(decoder.terminated(), terminated) << name;
  }
}

TEST_P(Layouts, EveryAttrSize) {
  for (const u32 size : {64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176}) {
    expect_record(witness::attr_example(order(), size).record(64), context());
  }
}

TEST_P(Layouts, EachAttrFlagHasItsOwnBit) {
  for (int bit = 0; bit < 64; ++bit) {
    // A big-endian compiler keeps the two bits of precise_ip in the order of their significance.
    const bool exchanged = order() == Order::big && (bit == 15 || bit == 16);
    EXPECT_EQ(event_of({.flags = u64{1} << bit}).attr.flags,
              u64{1} << (exchanged ? 31 - bit : bit));
  }
  EXPECT_EQ(attr_flag("freq") | attr_flag("sample_id_all") | attr_flag("mmap2") |
                attr_flag("build_id") | attr_flag("defer_output"),
            0x8400840400);
}

TEST_P(Layouts, Features) {
  for (const Example& example : witness::feature_examples(order())) {
    expect_feature(example, context());
  }
  for (const Example& example : witness::simpleperf_feature_examples(order())) {
    expect_feature(example, context(nullptr, Dialect::simpleperf));
  }
}

TEST_P(Layouts, WhatIsUnknownSurvives) {
  const Wire unknown = Wire(order()).raw("sixteen bytes...", "data");
  expect_record(unknown.record(30, 0x1234), context());
  expect_record(unknown.record(200), context());
  expect_feature({"200", 200, unknown}, context());

  const Wire longer = witness::attr_example(order(), 184).raw("8 bytes.", "tail").u64(61, "ids");
  expect_record(longer.record(64), context());
  expect_record(Wire(order()).raw("8 bytes.", "extra").record(68), context());
  expect_feature({"TOTAL_MEM", 10, Wire(order()).u64(1, "value").raw("more", "extra")}, context());
  const Wire stale = Wire(order()).u64(1, "id").raw("/", "path").u8(0).raw("stale!");
  expect_record(stale.record(19), context());
}

TEST_P(Layouts, EveryKnownTypeHasAnExample) {
  std::set<u64> records{9};
  std::set<u64> features;
  for (const Example& each : witness::kernel_record_examples(order())) records.insert(each.type);
  for (const Example& each : witness::user_record_examples(order())) records.insert(each.type);
  for (const Example& each : witness::feature_examples(order())) features.insert(each.type);
  for (const RecordKind& kind : record_kinds(Dialect::perf).common) {
    EXPECT_TRUE(records.contains(static_cast<u64>(kind.id))) << kind.name;
  }
  for (const FeatureKind& kind : feature_kinds(Dialect::perf).common) {
    EXPECT_TRUE(features.contains(static_cast<u64>(kind.id))) << kind.name;
  }
}

}  // namespace
}  // namespace perfref::test
