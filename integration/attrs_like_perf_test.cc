// Our attrs against those that `perf record -vv` builds, which it prints even where it has no PMU.
#include <map>
#include <set>

#include "made_up_machine.h"
#include "perfref/record/event_plan.h"
#include "perfref/record/flags.h"
#include "recording.h"

namespace perfref::test {
namespace {

// Such as "config=5" and "sample_type=TID", for all that is not zero.
using Settings = std::set<std::string>;

// The versions of perf differ in these, or ask for what perfref does not record.
Settings comparable(Settings settings) {
  for (const char* setting : {"sample_type=ID", "sample_type=IDENTIFIER", "exclude_guest=1",
                              "build_id=1", "ksymbol=1", "bpf_event=1", "read_format=LOST"}) {
    settings.erase(setting);
  }
  return settings;
}

Settings settings_of(const Attr& attr) {
  Settings settings;
  const auto add = [&](Name name, u64 value) {
    if (value != 0) settings.insert(std::format("{}={}", name, value));
  };
  const auto add_bits = [&](Name field, u64 word, Flags names) {
    for (const Flag& flag : names) {
      const u64 value = word % (u64{1} << flag.width);
      word >>= flag.width;
      if (field.empty()) add(flag.name, value);
      if (!field.empty() && value != 0) settings.insert(std::format("{}={}", field, flag.name));
    }
  };
  add_bits("", attr.flags, kAttrFlags);
  add_bits("sample_type", attr.sample_type, kSampleBits);
  add_bits("read_format", attr.read_format, kReadBits);
  add_bits("branch_sample_type", attr.branch_sample_type, kBranchBits);
  add("type", static_cast<u64>(attr.type));
  add("config", attr.config);
  add("sample_freq", attr.sample_period);
  add("bp_type", attr.bp_type);
  add("config1", attr.config1);
  add("config2", attr.config2);
  add("clockid", static_cast<u64>(attr.clockid));
  return comparable(settings);
}

// An attr is a block of lines such as "{ bp_addr, config1 }  0x8" or "type  1 (software)". Those
// without sample_type are perf's probes.
Settings first_attr_in(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.rfind("attr:\n", text.find("IP|TID|TIME"))));
  take_until(text, '\n');
  Settings settings;
  while (text.starts_with("  ")) {
    std::string_view line = trimmed(take_until(text, '\n'));
    if (line.starts_with('{')) take_until(line, ',');
    line = trimmed(line);
    const std::string name(take_until(line, ' '));
    line = trimmed(line.substr(line.starts_with('}') ? 1 : 0));
    for (std::string_view values = take_until(line, ' '); !values.empty() && name != "size";) {
      const std::string_view value = take_until(values, '|');
      const std::optional<u64> number = parse_number(value);
      if (number != 0)
        settings.insert(name + "=" + (number ? std::to_string(*number) : std::string(value)));
    }
  }
  return comparable(settings);
}

Settings ours(Args flags, const EventSources& sources) {
  flags = Args{"perfref", "record"} + flags + Args{"true"};
  std::vector<char*> argv;
  for (std::string& word : flags) argv.push_back(word.data());
  const EventPlan plan =
      plan_events(parse_record_flags(static_cast<int>(argv.size()), argv.data()), sources);
  Attr attr = plan.events.front().attr;
  attr.flags |=
      plan.events.back().attr.flags & ~(attr_flag("exclude_kernel") | attr_flag("exclude_hv"));
  return settings_of(attr);
}

void expect_like_perf(const Args& flags, const Path& sysfs, const EventSources& sources) {
  const TempDir directory;
  for (const std::string& perf : perfs()) {
    const Outcome outcome = run(Args{"env", "SYSFS_PATH=" + sysfs.native(), perf, "record", "-vv",
                                     "-N", "-B", "--no-bpf-event", "-o", directory / "out"} +
                                flags + Args{"true"});
    EXPECT_EQ(ours(flags, sources), first_attr_in(outcome.err))
        << perf << " " << testing::PrintToString(flags);
  }
}

TEST(RealPerfAttrs, AreOursForEachKindOfEventAndFlag) {
  SKIP_UNLESS_RECORDABLE(Needs::kernel_samples);
  SKIP_WITHOUT_PERF();
  for (const Args& flags : std::vector<Args>{
           {"-e", "instructions:uI", "-c", "100003", "-b"},
           {"-e", "branch-misses:kpp", "-F", "99", "-j", "any_call,k"},
           {"-e", "L1-dcache-load-misses:GD", "-d", "--phys-data", "--data-page-size"},
           {"-e", "LLC-prefetches", "-k", "monotonic_raw", "--sample-cpu", "-i"},
           {"-e", "r1a8", "--call-graph", "lbr"},
           {"-e", "cs/period=7/", "-g", "--user-callchains", "--switch-events"},
           {"-e", "mem:0x1000/8:w", "--all-user", "--code-page-size", "-P"}}) {
    expect_like_perf(flags, "/sys", {});
  }
}

TEST(RealPerfAttrs, AreOursForAMadeUpPmu) {
  SKIP_UNLESS_RECORDABLE(Needs::kernel_samples);
  SKIP_WITHOUT_PERF();
  const MadeUpMachine machine;
  for (const char* event : {"cpu/event=0x7ab,umask=2,edge/u", "cpu/slow-loads,edge,period=9/pp"}) {
    expect_like_perf({"-e", event}, machine.sysfs(), machine.sources());
  }
}

TEST(RealPerfAttrs, AreOursForATracepoint) {
  SKIP_UNLESS_RECORDABLE(Needs::tracepoints);
  SKIP_WITHOUT_PERF();
  expect_like_perf({"-e", "sched:sched_switch"}, "/sys", {});
}

}  // namespace
}  // namespace perfref::test
