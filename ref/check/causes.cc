#include "perfref/check/causes.h"

namespace perfref {
namespace {

bool fits(const RawRecord& record, Context context, const Attr& attr) {
  const Event event = make_event(attr);
  context.event = &event;
  Record decoded;
  const Decoded result = decode_record(record.bytes, decoded, context);
  return result.whole && result.terminated && decoded.extra.value_or(Bytes()).empty();
}

std::string question(std::string_view part, bool in_attr) {
  return in_attr ? formatted("Does the attr declare {}, which the record lacks?", part)
                 : formatted("Is {} missing from the attr?", part);
}

// Of a known record that the bytes start with, and hold all of.
std::optional<RecordHeader> known_header(Bytes bytes, const Context& context) {
  if (bytes.size() < RecordHeader::kSize) return std::nullopt;
  const RecordHeader header = read_header(bytes, context.order);
  if (header.size < RecordHeader::kSize || header.size > bytes.size() ||
      record_kinds(context.dialect).by_id(header.type) == nullptr) {
    return std::nullopt;
  }
  return header;
}

}  // namespace

std::string guess_misfit(const RawRecord& record, const Context& context) {
  if (context.event == nullptr) return {};
  const Attr& attr = context.event->attr;
  const auto fits_toggled = [&](u64 Attr::* word, u64 bit) {
    Attr other = attr;
    other.*word ^= bit;
    return fits(record, context, other);
  };

  struct Suspect {
    u64 Attr::* word;
    u64 bit;
    Name name;
  };
  // These are tried first, because producers do forget them.
  for (const auto& [word, bit, name] :
       {Suspect{&Attr::flags, attr_flag("sample_id_all"), "the sample_id_all trailer"},
        Suspect{&Attr::branch_sample_type, branch_bit("HW_INDEX"), "the branch hardware index"},
        Suspect{&Attr::branch_sample_type, branch_bit("COUNTERS"), "the branch counters"},
        Suspect{&Attr::read_format, read_bit("LOST"), "the LOST word of read_format"}}) {
    if (fits_toggled(word, bit)) return question(name, (attr.*word & bit) != 0);
  }

  // Fields of one size cannot be told apart, so name them only while they are few.
  constexpr size_t kMostNamed = 4;
  std::vector<Name> names;
  bool in_attr = false;
  for (size_t i = 0; i < kSampleBits.size(); ++i) {
    if (!fits_toggled(&Attr::sample_type, u64{1} << i)) continue;
    names.push_back(kSampleBits.at(i).name);
    in_attr = attr.samples(u64{1} << i);
  }
  if (names.empty()) return {};
  if (names.size() > kMostNamed) return question("one field of sample_type", in_attr);
  return question(joined(names, " or "), in_attr);
}

// hiperf adds a stack id. perf pads its own records generously and gives a build id a trailer, and
// some kernels overstate sizes.
bool is_explained(const RawRecord& record, Bytes extra, const Metadata& metadata) {
  if (extra.size() < 8) return true;
  if (record.type == RecordType::sample) {
    return extra.size() == sizeof(u64) && metadata.has(FeatureId{hiperf::kStackTableFeature});
  }
  return all_zero(extra) || record.type == RecordType::header_build_id ||
         trailer_follows_body(record.type) || simpleperf::is_wide(static_cast<u32>(record.type));
}

bool are_whole_records(Bytes bytes, const Context& context) {
  if (bytes.empty()) return false;
  while (const auto header = known_header(bytes, context)) bytes = bytes.subspan(header->size);
  return bytes.empty();
}

bool ends_in_samples(Bytes bytes, const Context& context) {
  // For each place, the samples in the run from there to the end, or -1 if there is no such run.
  std::vector<int> samples(bytes.size(), -1);
  samples.push_back(0);
  for (size_t at = bytes.size(); at-- != 0;) {
    const auto header = known_header(bytes.subspan(at), context);
    if (!header || samples[at + header->size] < 0) continue;
    samples[at] = samples[at + header->size] + (header->type == RecordType::sample ? 1 : 0);
    if (samples[at] == 2) return true;
  }
  return false;
}

}  // namespace perfref
