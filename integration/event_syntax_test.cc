// From text to events. The expected numbers come from the kernel's own headers.
#include "perfref/record/event_syntax.h"

#include <linux/hw_breakpoint.h>

#include "made_up_machine.h"
#include "recording.h"

namespace perfref::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class EventSyntax : public testing::Test {
 protected:
  [[nodiscard]] perf_event_attr parsed(std::string_view text) const {
    return as_kernel_sees(parse_events(text, alike.sources()).at(0).attr);
  }

  // "NAME TYPE:CONFIG CPUS" for each event, with a + before a member of a group.
  static Args outline(std::string_view text, const MadeUpMachine& machine) {
    Args lines;
    for (const EventRequest& event : parse_events(text, machine.sources())) {
      lines.push_back(std::format("{}{} {}:{:x} {}", event.is_member ? "+" : "", event.name(),
                                  static_cast<u32>(event.attr.type), event.attr.config,
                                  joined(event.cpus, "")));
    }
    return lines;
  }

  MadeUpMachine alike;
  MadeUpMachine hybrid{MadeUpMachine::Cores::hybrid};
};

TEST_F(EventSyntax, TakesListsAsPeopleTypeThem) {
  for (const char* text :
       {"cs,branch-misses:u", " cs , branch-misses:u\r\n", "cs,\nbranch-misses:u,"}) {
    EXPECT_THAT(outline(text, alike), ElementsAre("cs 1:3 ", "branch-misses:u 0:5 "));
  }
  EXPECT_EQ(parsed("cs").config, PERF_COUNT_SW_CONTEXT_SWITCHES);
  EXPECT_EQ(parsed("branch-misses").config, PERF_COUNT_HW_BRANCH_MISSES);
}

TEST_F(EventSyntax, ExcludesTheLevelsThatAreNotNamed) {
  const auto excluded = [&](std::string_view text) {
    const perf_event_attr attr = parsed(text);
    return std::format("{}{}{}", attr.exclude_user ? "u" : "", attr.exclude_kernel ? "k" : "",
                       attr.exclude_hv ? "h" : "");
  };
  EXPECT_EQ(excluded("cycles"), "");
  EXPECT_EQ(excluded("cycles:pp"), "");
  EXPECT_EQ(excluded("cycles:u"), "kh");
  EXPECT_EQ(excluded("cycles:k"), "uh");
  EXPECT_EQ(excluded("{cycles:k}:u"), "h");
  EXPECT_EQ(excluded("cpu/event=1/u"), "kh");
  EXPECT_EQ(excluded("mem:8:u"), "kh");
  EXPECT_EQ(excluded("mem:8/8:w:k"), "uh");
  EXPECT_EQ(excluded("sched:sched_switch:k"), "uh");
}

TEST_F(EventSyntax, GivesBreakpointsPerfsDefaults) {
  using Watch = std::tuple<u64, u64, u32>;
  const auto watch = [&](std::string_view text) {
    const perf_event_attr attr = parsed(text);
    return Watch(attr.bp_addr, attr.bp_len, attr.bp_type);
  };
  EXPECT_EQ(parsed("mem:0x1000").type, PERF_TYPE_BREAKPOINT);
  EXPECT_EQ(watch("mem:0x1000"), Watch(0x1000, 4, HW_BREAKPOINT_RW));
  EXPECT_EQ(watch("mem:4096/8:w/period=5/"), Watch(0x1000, 8, HW_BREAKPOINT_W));
  EXPECT_EQ(watch("mem:0x1000:x:u"), Watch(0x1000, sizeof(long), HW_BREAKPOINT_X));
}

TEST_F(EventSyntax, SpellsOutCacheAndRawEvents) {
  EXPECT_EQ(parsed("dTLB-store-misses").type, PERF_TYPE_HW_CACHE);
  EXPECT_EQ(parsed("dTLB-store-misses").config, PERF_COUNT_HW_CACHE_DTLB |
                                                    PERF_COUNT_HW_CACHE_OP_WRITE << 8 |
                                                    PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
  EXPECT_THAT(outline("branch-loads,l1-icache-misses,r1A8", alike),
              ElementsAre("branch-loads 3:5 ", "l1-icache-misses 3:10001 ", "r1A8 4:1a8 "));
}

TEST_F(EventSyntax, PutsTermsWhereTheFormatSays) {
  EXPECT_EQ(parsed("cpu/event=0x7ab, umask=2,edge/").config, 0x7'0004'02abU);
  EXPECT_EQ(parsed("Slow-Loads").config, 0x1cdU);
  EXPECT_EQ(parsed("slow-loads").config1, 3U);
  EXPECT_EQ(parsed("cpu/ldlat=30,slow-loads/").config1, 30U);
  EXPECT_EQ(parsed("reads/bank=5/").config2, 0x500U);
  EXPECT_THAT(outline("imc/reads,bank=1,name='a/b,c'/", alike), ElementsAre("a/b,c 17:4 0"));
}

TEST_F(EventSyntax, CountsOnEachKindOfCore) {
  EXPECT_THAT(outline("instructions:u,cs,r3c", hybrid),
              ElementsAre("cpu_atom/instructions/u 0:a00000001 4567",
                          "cpu_core/instructions/u 0:400000001 0123", "cs 1:3 ",
                          "cpu_atom/r3c/ 10:3c 4567", "cpu_core/r3c/ 4:3c 0123"));
  EXPECT_THAT(outline("cpu_atom/LLC-loads/", hybrid),
              ElementsAre("cpu_atom/LLC-loads/ 3:a00000002 4567"));
  EXPECT_THAT(outline("{cycles,cs,cpu_core/slow-loads/}", hybrid),
              ElementsAre("cpu_atom/cycles/ 0:a00000000 4567", "+cs 1:3 4567",
                          "cpu_core/cycles/ 0:400000000 0123", "+cs 1:3 0123",
                          "+cpu_core/slow-loads/ 4:1cd 0123"));
}

TEST_F(EventSyntax, FindsTracepointsByPattern) {
  EXPECT_THAT(
      outline("sched:*,irq:up", alike),
      ElementsAre("sched:sched_switch 2:12c ", "sched:sched_wakeup 2:12d ", "irq:up 2:12e "));
}

TEST_F(EventSyntax, NamesWhatIsWrong) {
  for (const auto& [text, reason] : std::vector<std::pair<const char*, const char*>>{
           {"", "expected an event at the end"},
           {"cs,,cs", "expected an event at \",cs\""},
           {"cs:z", "expected some of"},
           {"cs cs", "expected a comma"},
           {"cycles:pppp", ":ppp"},
           {"{cs,faults", "closing brace"},
           {"{cs,{faults}}", "expected an event"},
           {"cpu/event=1", "closing slash"},
           {"cpu/event=0x1000/", "12 bits"},
           {"cpu/event=x/", "needs a number"},
           {"cpu/evnt=1/", "unknown term"},
           {"cpu/'a/../../type'=1/", "not the name of a term"},
           {"imc/reads/", "a value for its term bank"},
           {"gpu/event=1/", "unknown event"},
           {"L1-dcache-", "unknown event"},
           {"sched:nothing", "unknown tracepoint"},
           {"mem", "unknown event"},
           {"mem:zz", "an address"},
           {"mem:8:q", "expected some of"}}) {
    const auto result = attempt([&] { return parse_events(text, alike.sources()); });
    ASSERT_FALSE(result) << text;
    EXPECT_THAT(result.error().message, HasSubstr(reason));
  }
  const auto unmounted = attempt([&] { return parse_events("a:b", {{}, alike.sysfs()}); });
  EXPECT_THAT(unmounted.error().cause, HasSubstr("mount -t tracefs"));
}

}  // namespace
}  // namespace perfref::test
