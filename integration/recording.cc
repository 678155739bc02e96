#include "recording.h"

#include <fcntl.h>
#include <unistd.h>

#include <format>
#include <sstream>

#include "perfref/file/census.h"
#include "perfref/file/reader.h"
#include "perfref/format/encoder.h"
#include "perfref/format/record_decoder.h"

namespace perfref::test {
namespace {

constexpr u64 kSecond = 1'000'000'000;

void add_sample(Contents& contents, const Sample& sample, const Event& event) {
  const u64 period =
      event.attr.samples(sample_bit("PERIOD")) ? sample.period : event.attr.sample_period;
  contents.samples.push_back(std::format("{}/{} {}.{:09}: {} {}: {:x} {:x}", sample.pid, sample.tid,
                                         sample.time / kSecond, sample.time % kSecond, period,
                                         display_name(event), sample.addr, sample.ip));
  std::vector<u64>& chain = contents.callchains.emplace_back();
  for (size_t i = 0; i < sample.callchain.size(); ++i) chain.push_back(sample.callchain[i]);
  const u64 offset = sample.addr - workload::kArena;
  if (offset < workload::kArenaRoom) contents.arena_offsets.push_back(offset);
  contents.cpus.push_back(sample.cpu);
  contents.first_time = std::min(contents.first_time, sample.time);
}

void read_into(Contents& contents, const Path& path) {
  Reader reader = must(Reader::open(path));
  RecordDecoder decoder(reader.metadata());
  Census census(reader.metadata());
  while (const RawRecord* raw = reader.next()) {
    census.count(*raw);
    const Record* record = decoder.decode(*raw);
    if (record == nullptr) fail(kBadInput, "a record does not decode");
    if (const auto* sample = std::get_if<Sample>(&record->body)) {
      add_sample(contents, *sample, *reader.metadata().event_of(*raw));
    }
  }
  for (const Event& event : reader.metadata().events) {
    contents.events.push_back(event);
    contents.samples_by_event.push_back(census.samples_of(event));
  }
  contents.lost = census.lost();
  contents.lost_samples = census.lost_samples();
  must(reader.status());
}

// Sorted, with one space between words.
std::vector<std::string> tidy_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream input(text);
  for (std::string line; std::getline(input, line);) {
    std::istringstream words(line);
    std::string& tidy = lines.emplace_back();
    for (std::string word; words >> word;) tidy.append(tidy.empty() ? "" : " ").append(word);
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

perf_event_attr as_kernel_sees(const Attr& attr) {
  perf_event_attr seen{};
  const Buffer bytes = encode(attr, {});
  std::memcpy(&seen, bytes.data(), std::min(bytes.size(), sizeof seen));
  return seen;
}

Args every_fault() { return {"-e", "page-faults:u", "-c", "1", "-d"}; }

std::vector<u64> page_offsets(size_t pages) {
  std::vector<u64> offsets(pages);
  for (size_t page = 0; page < pages; ++page) offsets[page] = page * page_size();
  return offsets;
}

std::ostream& operator<<(std::ostream& out, const Form& form) { return out << form.name; }

std::vector<Form> basic_forms() {
  return {{"plain"},
          {"compressed", {"-z"}},
          {"pipe", {}, true},
          {"compressed_pipe", {"-z"}, true},
          {"directory", {"--threads"}},
          {"compressed_directory", {"--threads", "-z"}}};
}

Process Recording::start(const Args& flags, const Args& command,
                         const std::function<void()>& prepare) const {
  const Args output = {"-o", form_.pipe ? "-" : path()};
  const auto redirect = [&] {
    if (form_.pipe)
      dup2(Descriptor::open(path(), O_WRONLY | O_CREAT | O_TRUNC).get(), STDOUT_FILENO);
    if (prepare) prepare();
  };
  return Process(Args{recorder, "record"} + form_.flags + flags + output + Args{"--"} + command,
                 {.prepare = redirect});
}

Outcome Recording::make(const Args& flags, const Args& command) const {
  Outcome outcome = start(flags, command).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  expect_valid();
  return outcome;
}

// What perf writes may draw warnings.
void Recording::expect_valid() const {
  const Args strictness = recorder == kPerfref ? Args{"--strict"} : Args();
  const Outcome check = run(Args{kPerfref, "check"} + strictness + Args{path()});
  EXPECT_EQ(check.status, 0) << check.out << check.err;
}

Contents Recording::contents() const {
  Contents contents;
  const Status status = attempt([&] { read_into(contents, path()); });
  if (!status) contents.fault = status.error().rule.id;
  std::ranges::sort(contents.samples);
  std::ranges::sort(contents.callchains);
  std::ranges::sort(contents.arena_offsets);
  return contents;
}

Outcome Recording::read_with(const std::string& perf, const Args& args) const {
  if (!form_.pipe) return run(Args{perf} + args + Args{"-f", "-i", path()});
  return run(Args{perf} + args + Args{"-i", "-"}, {.input = path(), .piped = true});
}

void Recording::expect_every_perf_prints(const Args& args,
                                         const testing::Matcher<std::string>& text) const {
  for (const std::string& perf : perfs()) EXPECT_THAT(read_with(perf, args).out, text) << perf;
}

// perf often exits with 0 after it has given up, so only its output counts.
void Recording::expect_same_samples_from(const Args& programs) const {
  const Contents ours = contents();
  EXPECT_THAT(ours.fault, testing::AnyOf("", "file.unfinished"));
  for (const std::string& perf : programs) {
    const Outcome script =
        read_with(perf, {"script", "-G", "--ns", "-F", "pid,tid,time,period,event,addr,ip"});
    EXPECT_EQ(tidy_lines(script.out), ours.samples) << perf << ": " << script.err;
    EXPECT_THAT(script.err, testing::Not(testing::ContainsRegex("[Ff]ail|out of order"))) << perf;
  }
}

void Recording::expect_every_perf_agrees() const {
  SKIP_WITHOUT_PERF();
  expect_same_samples_from(perfs());
}

}  // namespace perfref::test
