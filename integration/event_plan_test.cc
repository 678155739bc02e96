// From flags to attrs. The expected numbers come from the kernel's own headers.
#include "perfref/record/event_plan.h"

#include <gtest/gtest.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "perfref/format/encoder.h"
#include "perfref/record/event_syntax.h"

namespace perfref {
namespace {

perf_event_attr as_kernel_sees(const Event& event) {
  perf_event_attr attr{};
  const Buffer bytes = encode(event.attr, {});
  std::memcpy(&attr, bytes.data(), std::min(bytes.size(), sizeof attr));
  return attr;
}

perf_event_attr parsed(std::string_view text) { return as_kernel_sees(parse_events(text).at(0)); }

perf_event_attr planned(RecordOptions options) {
  options.command = {"true"};
  return as_kernel_sees(plan_events(options).at(0).event);
}

void ignore(const std::string& /*notice*/) {}

TEST(EventSyntax, TakesListsOfNames) {
  const std::vector<Event> events = parse_events("cs,branch-misses:u");
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(as_kernel_sees(events[0]).type, PERF_TYPE_SOFTWARE);
  EXPECT_EQ(events[0].attr.config, PERF_COUNT_SW_CONTEXT_SWITCHES);
  EXPECT_EQ(as_kernel_sees(events[1]).type, PERF_TYPE_HARDWARE);
  EXPECT_EQ(events[1].attr.config, PERF_COUNT_HW_BRANCH_MISSES);
  EXPECT_EQ(events[1].name, "branch-misses:u");
}

TEST(EventSyntax, ExcludesTheLevelsThatAreNotNamed) {
  const auto excluded = [](std::string_view text) {
    const perf_event_attr attr = parsed(text);
    return fmt::format("{}{}{}", attr.exclude_user ? "u" : "", attr.exclude_kernel ? "k" : "",
                       attr.exclude_hv ? "h" : "");
  };
  EXPECT_EQ(excluded("cycles"), "");
  EXPECT_EQ(excluded("cycles:u"), "kh");
  EXPECT_EQ(excluded("cycles:k"), "uh");
  EXPECT_EQ(excluded("cycles:ku"), "h");
  EXPECT_EQ(excluded("mem:8:u"), "kh");
  EXPECT_EQ(excluded("mem:8/8:w:k"), "uh");
}

TEST(EventSyntax, GivesBreakpointsPerfsDefaults) {
  using Watch = std::tuple<u64, u64, u32>;
  const auto watch = [](std::string_view text) {
    const perf_event_attr attr = parsed(text);
    return Watch(attr.bp_addr, attr.bp_len, attr.bp_type);
  };
  EXPECT_EQ(parsed("mem:0x1000").type, PERF_TYPE_BREAKPOINT);
  EXPECT_EQ(watch("mem:0x1000"), Watch(0x1000, 4, HW_BREAKPOINT_RW));
  EXPECT_EQ(watch("mem:4096/8:w"), Watch(0x1000, 8, HW_BREAKPOINT_W));
  EXPECT_EQ(watch("mem:0x1000:x:u"), Watch(0x1000, sizeof(long), HW_BREAKPOINT_X));
}

TEST(EventSyntax, RefusesTheRest) {
  for (const char* text : {"", "cs,,cs", "cs:z", "sched:sched_switch", "{cs,faults}",
                           "cpu/event=1/", "mem", "mem:zz", "mem:8/x", "mem:8:q"}) {
    EXPECT_FALSE(attempt([&] { return parse_events(text); })) << text;
  }
}

TEST(EventPlan, SamplesThePeriodOnlyWhenItVaries) {
  const perf_event_attr by_frequency = planned({.frequency = 99});
  EXPECT_TRUE(by_frequency.freq && by_frequency.inherit && by_frequency.enable_on_exec);
  EXPECT_EQ(by_frequency.sample_freq, 99U);
  EXPECT_NE(by_frequency.sample_type & PERF_SAMPLE_PERIOD, 0U);
  const perf_event_attr by_period = planned({.period = 7});
  EXPECT_FALSE(by_period.freq);
  EXPECT_EQ(by_period.sample_period, 7U);
  EXPECT_EQ(by_period.sample_type, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
}

TEST(EventPlan, RoundsStackDumpsUpToWords) {
  const auto attr = planned({.call_graph = CallGraph::stack_dumps, .stack_dump_size = 1001});
  EXPECT_EQ(attr.sample_stack_user, 1008U);
  EXPECT_TRUE(attr.exclude_callchain_user && attr.mmap_data);
}

TEST(EventPlan, FallsBackToUserSpaceAndTheClock) {
  PlannedEvent usual = plan_events({.command = {"true"}}).at(0);
  concede(usual, EACCES, ignore);
  concede(usual, ENOENT, ignore);
  const perf_event_attr attr = as_kernel_sees(usual.event);
  EXPECT_EQ(usual.event.name, "cpu-clock:u");
  EXPECT_EQ(attr.type, PERF_TYPE_SOFTWARE);
  EXPECT_TRUE(attr.exclude_kernel && attr.exclude_callchain_kernel);
  EXPECT_FALSE(attempt([&] { concede(usual, EACCES, ignore); }));
  EXPECT_FALSE(attempt([&] { concede(usual, ENOENT, ignore); }));
}

TEST(EventPlan, NeverReplacesAnEventThatWasAskedFor) {
  PlannedEvent asked = plan_events({.command = {"true"}, .events = {"cycles:k"}}).at(0);
  EXPECT_FALSE(attempt([&] { concede(asked, ENOENT, ignore); }));
  EXPECT_FALSE(attempt([&] { concede(asked, EACCES, ignore); }));
}

TEST(EventPlan, GivesUpTheNewestFlagsFirstOnAnOldKernel) {
  PlannedEvent usual = plan_events({.command = {"true"}}).at(0);
  concede(usual, EINVAL, ignore);
  EXPECT_EQ(usual.event.attr.read_format, PERF_FORMAT_ID);
  EXPECT_TRUE(usual.event.attr.has(attr_flag("build_id")));
  concede(usual, EINVAL, ignore);
  EXPECT_FALSE(usual.event.attr.has(attr_flag("build_id")));
  EXPECT_FALSE(attempt([&] { concede(usual, EINVAL, ignore); }));
}

}  // namespace
}  // namespace perfref
