// From options to attrs, and what is given up when the kernel refuses them.
#include "perfref/record/event_plan.h"

#include "made_up_machine.h"
#include "perfref/record/concessions.h"
#include "recording.h"

namespace perfref::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Planning : public testing::Test {
 protected:
  std::vector<EventRequest> plan(RecordOptions options, const MadeUpMachine& machine) {
    options.command = {"true"};
    options.notify = notify;
    return plan_events(options, machine.sources(), {0, 1, 2, 4, 5}).events;
  }

  EventRequest first(const RecordOptions& options) { return plan(options, alike).at(0); }

  // Against a kernel that answers each attr with an errno, or with 0.
  std::optional<EventRequest> negotiated(const EventRequest& asked,
                                         const std::function<int(const perf_event_attr&)>& kernel) {
    const auto takes = [&](const Attr& attr) { return kernel(as_kernel_sees(attr)) == 0; };
    EventRequest offer = asked;
    while (const int error = kernel(as_kernel_sees(offer.attr))) {
      if (!concede(offer, error, takes)) return std::nullopt;
    }
    report_concessions(asked, offer, notify);
    return offer;
  }

  MadeUpMachine alike;
  Args said;
  Notify notify = [this](const std::string& notice) { said.push_back(notice); };
};

TEST_F(Planning, SamplesThePeriodOnlyWhenItVaries) {
  const perf_event_attr by_frequency = as_kernel_sees(first({.frequency = 99}).attr);
  EXPECT_TRUE(by_frequency.freq && by_frequency.inherit && by_frequency.enable_on_exec);
  EXPECT_EQ(by_frequency.sample_freq, 99U);
  EXPECT_NE(by_frequency.sample_type & PERF_SAMPLE_PERIOD, 0U);
  const perf_event_attr by_period = as_kernel_sees(first({.period = 7}).attr);
  EXPECT_FALSE(by_period.freq);
  EXPECT_EQ(by_period.sample_period, 7U);
  EXPECT_EQ(by_period.sample_type, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
  const Attr faults =
      first({.events = {"faults"}, .period = 7, .sample_type = PERF_SAMPLE_PERIOD}).attr;
  EXPECT_EQ(faults.sample_type, by_period.sample_type);
}

TEST_F(Planning, RoundsStackDumpsUpToWords) {
  const Attr attr = first({.call_graph = CallGraph::stack_dumps, .stack_dump_size = 1001}).attr;
  EXPECT_EQ(as_kernel_sees(attr).sample_stack_user, 1008U);
}

TEST_F(Planning, GrowsEveryAttrForANewerField) {
  for (const EventRequest& event : plan({.events = {"cs,imc/filter=1/"}}, alike)) {
    EXPECT_EQ(event.attr.size, 136U);
  }
}

TEST_F(Planning, PutsEachEventOnTheOnlineCpusOfItsPmu) {
  const MadeUpMachine hybrid(MadeUpMachine::Cores::hybrid);
  const std::vector<EventRequest> events = plan({}, hybrid);
  ASSERT_EQ(events.size(), 3U);
  EXPECT_THAT(events[0].cpus, ElementsAre(4, 5));
  EXPECT_THAT(events[1].cpus, ElementsAre(0, 1, 2));
  EXPECT_THAT(events[2].cpus, ElementsAre(0, 1, 2, 4, 5));
  EXPECT_EQ(plan({.cpus = {1}}, hybrid).at(0).name(), "cpu_core/cycles/");
  EXPECT_THAT(said, ElementsAre(HasSubstr("cpu_atom/cycles/ is left out")));
  EXPECT_FALSE(attempt([&] { plan({.cpus = {1}, .events = {"cpu_atom/cycles/"}}, hybrid); }));
}

TEST_F(Planning, FallsBackToUserSpaceAndTheClock) {
  const auto kernel = [](const perf_event_attr& attr) {
    if (!attr.exclude_kernel) return EACCES;
    return attr.type == PERF_TYPE_SOFTWARE ? 0 : ENOENT;
  };
  const EventRequest taken = negotiated(first({}), kernel).value();
  EXPECT_EQ(taken.name(), "cpu-clock:u");
  EXPECT_TRUE(as_kernel_sees(taken.attr).exclude_callchain_kernel);
  EXPECT_THAT(said, ElementsAre(HasSubstr("sampling cpu-clock"), HasSubstr("user space only")));
  EXPECT_FALSE(negotiated(first({.events = {"cycles"}}), kernel));
  EXPECT_FALSE(negotiated(first({.events = {"cpu-clock:k"}}), kernel));
}

TEST_F(Planning, LowersThePreciseLevelAndNothingElse) {
  for (const int error : {EOPNOTSUPP, EINVAL, ENOENT}) {
    const auto kernel = [=](const perf_event_attr& attr) {
      return attr.precise_ip > 1 ? error : 0;
    };
    said.clear();
    for (const char* text : {"cycles:ppp", "cycles:P"}) {
      EXPECT_EQ(negotiated(first({.events = {text}}), kernel).value().attr,
                first({.events = {"cycles:p"}}).attr);
    }
    EXPECT_THAT(said, ElementsAre(HasSubstr("cycles:ppp has precise level 1")));
  }
}

TEST_F(Planning, GivesUpOnlyWhatAnOldKernelLacks) {
  const EventRequest asked =
      first({.events = {"{cs,faults}:S"}, .sample_type = PERF_SAMPLE_WEIGHT_STRUCT});
  const auto linux_6_1 = [](const perf_event_attr& attr) {
    return attr.inherit && (attr.sample_type & PERF_SAMPLE_READ) != 0 ? EINVAL : 0;
  };
  const auto linux_5_10 = [&](const perf_event_attr& attr) {
    const bool is_new =
        attr.read_format >= PERF_FORMAT_LOST || attr.sample_type >= PERF_SAMPLE_WEIGHT_STRUCT;
    return is_new ? EINVAL : linux_6_1(attr);
  };
  EXPECT_EQ(negotiated(asked, linux_6_1).value().attr.read_format, asked.attr.read_format);
  EXPECT_THAT(said, ElementsAre(HasSubstr("Linux 6.12")));
  said.clear();
  EXPECT_NE(negotiated(asked, linux_5_10).value().attr.sample_type & PERF_SAMPLE_WEIGHT, 0U);
  EXPECT_THAT(said, ElementsAre(HasSubstr("6.12"), HasSubstr("6.0"), HasSubstr("5.12")));
}

TEST_F(Planning, SuitsPmusThatKnowNoGuestsOrNoPmuTypes) {
  const auto kernel = [](const perf_event_attr& attr) {
    if (attr.config > UINT32_MAX) return ENOENT;
    return attr.exclude_guest ? 0 : EOPNOTSUPP;
  };
  const EventRequest asked = plan({}, MadeUpMachine(MadeUpMachine::Cores::hybrid)).at(0);
  EXPECT_EQ(negotiated(asked, kernel).value().attr.type, EventType::hardware);
  EXPECT_THAT(said, ElementsAre(HasSubstr("virtual machines")));
}

}  // namespace
}  // namespace perfref::test
