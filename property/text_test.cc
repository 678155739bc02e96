// dump and assemble, held against the bytes of the independent witness.
#include "perfref/text/assemble.h"
#include "perfref/text/dump.h"
#include "perfref/text/escape.h"
#include "support.h"
#include "witness_examples.h"

namespace perfref::test {
namespace {

using witness::sample;

// The witness's default event.
constexpr std::string_view kAttr =
    R"({"type":"attr","attr":{"sample_period":1000,"sample_type":["IP","TID","TIME"],)"
    R"("flags":["sample_id_all"]},"ids":[1]})"
    "\n";

std::string with_attr(std::string_view lines) { return std::string(kAttr).append(lines); }

Result<std::string> try_assembling(std::string_view text) {
  const ScratchDirectory directory;
  StagedOutput output(directory / "out", false);
  const Status status =
      assemble(*memory_source(as_bytes(text)), [&](bool) -> StagedOutput& { return output; });
  return status.transform([&] { return witness::load(output.main_file()); });
}

std::string assembled(std::string_view text) { return must(try_assembling(text)); }

std::string dumped(std::string_view bytes, const DumpOptions& options = {}) {
  Reader reader = must(Reader::open(as_file(bytes)));
  std::string text;
  must(dump(reader, options, [&](std::string_view lines) { text += lines; }));
  return text;
}

// The values of one key, in order.
Strings values_of(const std::string& key, const std::string& text) {
  Strings values;
  const std::string label = '"' + key + "\":\"";
  for (size_t at = text.find(label); at != std::string::npos; at = text.find(label, at)) {
    at += label.size();
    values.push_back(text.substr(at, text.find('"', at) - at));
  }
  return values;
}

Wire comm(const Wire& name) {
  return Wire().u32(1).u32(2).add(name).u32(1).u32(2).u64(0).record(3);
}

testing::AssertionResult contains(const std::string& text, std::string_view part) {
  if (text.contains(part)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << part << " is not in " << text;
}

TEST(Dump, NamesFieldsAndKeepsAllOf64Bits) {
  const Wire record =
      Wire().u64(0xffffffffffffff01).u32(7).u32(-1U).u64((1ULL << 53) + 1).record(9, 2);
  EXPECT_TRUE(contains(dumped(one_event().add(record).file()),
                       R"({"type":"SAMPLE","misc":2,"event":0,"ip":"0xffffffffffffff01",)"
                       R"("pid":7,"tid":-1,"time":"9007199254740993"})"
                       "\n"));
}

TEST(Dump, EveryRecordAndFeatureComesBackByteForByte) {
  for (const Order order : kOrders) {
    Recording recording = Recording(order).event({.flags = 0, .ids = {1}});
    for (const auto& examples :
         {witness::kernel_record_examples(order), witness::user_record_examples(order)}) {
      for (const witness::Example& example : examples) {
        // Those that need a payload or a zstd stream have tests of their own.
        const u32 type = example.type;
        if (type != 66 && type != 71 && type != 81 && type != 83) {
          recording.add(example.body.record(type, example.misc));
        }
      }
    }
    for (const witness::Example& example : witness::feature_examples(order)) {
      if (example.type != 24) recording.feature(example.type, example.body);
    }
    EXPECT_EQ(assembled(dumped(recording.file())), recording.file());
  }
}

TEST(Dump, OddTextIsEscapedAndSurvives) {
  for (const Wire& name :
       {Wire().cstr8("a\xff\xfe"), Wire().cstr8("\x1b[2J\"\\\xc2\x9b"),
        Wire().raw({"ab\0junk!", 8}), Wire().raw("no-nul!!"), Wire().raw({"unpadded\0", 9}),
        Wire().cstr8("a\"b"), Wire().cstr8("a\\n"), Wire().cstr8("a\x7f")}) {
    const std::string text = dumped(one_event().add(comm(name)).file());
    for (const char c : text) EXPECT_TRUE(c == '\n' || (c >= ' ' && c <= '~')) << text;
    EXPECT_TRUE(gave(read_all(assembled(text)), comm(name).bytes()));
  }
}

TEST(Dump, ARecordThatDoesNotDecodeSurvives) {
  const Wire cut = Wire().u64(1).record(9, 2);
  const std::string text = dumped(one_event().add(cut).file());
  EXPECT_TRUE(contains(text, R"("opaque":true,"data":"0100000000000000")"));
  EXPECT_TRUE(gave(read_all(assembled(text)), cut.bytes()));
}

TEST(Dump, ARecordOfNoKnownEventSurvives) {
  const Wire stray = Wire().u64(3).record(9, 2);
  const std::string text = dumped(Recording()
                                      .event({.sample_type = witness::kIdentifier, .ids = {1}})
                                      .event({.sample_type = witness::kIdentifier, .ids = {2}})
                                      .add(stray)
                                      .file());
  EXPECT_TRUE(gave(read_all(assembled(text)), stray.bytes()));
  EXPECT_TRUE(gave(read_all(assembled(dumped(Recording().add(stray).pipe()))), stray.bytes()));
}

TEST(Dump, FiltersAndSorts) {
  const std::string file = one_event()
                               .add(sample(30))
                               .add(comm(Wire().cstr8("a")))
                               .add(sample(10))
                               .add(sample(20))
                               .file();
  const auto times = [&](const DumpOptions& options) {
    return values_of("time", dumped(file, options));
  };
  EXPECT_EQ(times({}), Strings({"30", "0", "10", "20"}));
  EXPECT_EQ(times({.types = {RecordType::sample}}), Strings({"30", "10", "20"}));
  EXPECT_EQ(times({.records = {{1, 2}}}), Strings({"0", "10"}));
  EXPECT_EQ(times({.time = {{15, 25}}}), Strings({"0", "20"}));
  EXPECT_EQ(times({.time_order = true}), Strings({"0", "10", "20", "30"}));
}

TEST(Dump, KeepsTheCutsOfChunksAndTheRecordsBetweenThem) {
  const std::string inner = sample(1).bytes() + sample(2).bytes();
  const auto chunks =
      witness::zstd_flushes({inner.substr(0, 35), inner.substr(35, 4), inner.substr(39)});
  const std::string file = one_event()
                               .add(witness::compressed(81, chunks[0]))
                               .add(sample(9))
                               .add(witness::compressed(83, chunks[1]))
                               .add(witness::compressed(81, chunks[2]))
                               .file();
  EXPECT_TRUE(contains(dumped(file), R"("split":[3,4])"));
  const Reading again = read_all(assembled(dumped(file)));
  EXPECT_TRUE(gave(again, sample(1).bytes() + sample(9).bytes() + sample(2).bytes()));
  EXPECT_EQ(again.yields, std::vector<u64>({35, 4, 25}));
}

TEST(Dump, GivesThePlaceOfEachRecord) {
  const Wire packed = witness::compressed(81, witness::zstd_frame(samples(2).bytes()));
  const std::string file = one_event().add(sample(1)).add(packed).file();
  const std::string text = dumped(file, {.offsets = true});
  EXPECT_TRUE(contains(text, R"("record":0,"offset":248})"));
  EXPECT_TRUE(contains(text, R"("offset":280,"inner_offset":32})"));
  EXPECT_EQ(assembled(text), assembled(dumped(file)));
  EXPECT_EQ(values_of("type", dumped(file, {.time_order = true})),
            Strings({"header", "attr", "SAMPLE", "SAMPLE", "SAMPLE"}));
  EXPECT_EQ(values_of("type", dumped(file, {.types = {RecordType::compressed}})),
            Strings({"header", "attr", "COMPRESSED"}));
}

TEST(Dump, KeepsPayloadsLongerThanItsBuffer) {
  const Wire trace = Wire().u64(300000).zeros(32).record(71).raw(witness::noise(300000));
  const Wire tracing = Wire().u32(8).u32(0).record(66).raw("8 bytes.");
  const std::string file =
      Recording().event({.ids = {1}}).add(trace).add(tracing).add(sample(1)).file();
  EXPECT_TRUE(assembled(dumped(file)) == file);
}

TEST(Dump, MarksEachPartOfADirectory) {
  const ScratchDirectory scratch;
  one_event().directory(scratch / "dir", {Wire(), sample(1), Wire()});
  Reader reader = must(Reader::open(scratch / "dir"));
  std::string text;
  must(dump(reader, {}, [&](std::string_view lines) { text += lines; }));
  EXPECT_EQ(values_of("type", text),
            Strings({"header", "attr", "feature", "part", "part", "SAMPLE", "part"}));
}

TEST(Dump, KeepsWhatHasNoNameOrNoNumberInJson) {
  const auto scale = [](u64 bits) { return Wire().u64(1).u64(1).u64(bits).record(78); };
  const Wire odd_cpu = Wire().u32(1).u32(0xdead).record(9, 2);
  const std::string file =
      Recording()
          .event({.sample_type = witness::kCpu, .flags = u64{1} << 50 | 3 << 15, .ids = {1}})
          .add(scale(0x7ff8000000000001))
          .add(scale(u64{1} << 63))
          .add(scale(0))
          .add(odd_cpu)
          .add(Wire().u64(1).cstr8("text").record(32778))
          .feature(7, Wire().u8(1))
          .file();
  const std::string text = dumped(file);
  for (const char* part : {R"(["precise_ip=3","0x4000000000000"])", R"("0x7ff8000000000001")",
                           R"("scale":"0x8000000000000000")", R"("cpu_reserved":"adde0000")",
                           R"("dialect":"simpleperf")", R"("opaque":true,"data":"01")"}) {
    EXPECT_TRUE(contains(text, part));
  }
  EXPECT_EQ(assembled(text), file);
}

TEST(Assemble, WritesTheBytesOfTheWitness) {
  for (const Order order : kOrders) {
    const std::string header = std::string(R"({"type":"header","endian":")") +
                               (order == Order::big ? "big" : "little") + "\"}\n";
    const Wire record = Wire(order).u64(0x1000).u32(3).u32(0).u64(5).record(9, 2);
    const std::string text = with_attr(R"({"type":"SAMPLE","ip":"0x1000","pid":3,"time":5})");
    EXPECT_EQ(assembled(header + text), Recording(order).event({.ids = {1}}).add(record).file());
  }
}

TEST(Assemble, TakesTextAsPeopleSaveIt) {
  const std::string clean = assembled(with_attr(R"({"type":"SAMPLE","time":"1000"})"));
  for (const std::string& text : {
           "\xef\xbb\xbf" + with_attr("\r\n\r\n{\"type\":\"SAMPLE\",\"time\":1000}\r\n"),
           with_attr("# a { comment\n// another\n{\n  \"time\": \"0x3E8\",\n  \"type\": 9\n}\n"),
           "[" + with_attr(R"(, {"type":"perf_record_sample","time":1e3}])"),
       }) {
    EXPECT_EQ(assembled(text), clean) << text;
  }
}

TEST(Assemble, GivesARecordTheIdOfItsEvent) {
  const std::string text = dumped(assembled(R"(
    {"type":"attr","attr":{"sample_type":["IDENTIFIER"],"flags":["sample_id_all"]},"ids":[11]}
    {"type":"attr","attr":{"sample_type":["IDENTIFIER","IP"],"flags":["sample_id_all"]},"ids":[22]}
    {"type":"SAMPLE","event":1}
    {"type":"SAMPLE","identifier":22,"ip":1}
    {"type":"SWITCH","sample_id":{"identifier":22}}
    {"type":"SAMPLE"})"));
  EXPECT_EQ(values_of("identifier", text), Strings({"22", "22", "22", "11"}));
  EXPECT_EQ(values_of("ip", text), Strings({"0x0", "0x1"}));
}

TEST(Assemble, ReportsAMistakeByLineAndKey) {
  const std::string too_deep = R"({"type":)" + std::string(100000, '[');
  const std::string too_long = R"({"type":"COMM","comm":")" + std::string(70000, 'x') + "\"}";
  for (const auto& [line, complaint] : std::initializer_list<std::pair<std::string, const char*>>{
           {R"({"type":"SAMPLE","tiem":1})", R"(key "tiem")"},
           {R"({"type":"SAMPLE","cpu":1})", "attr not ask for it"},
           {R"({"type":"SAMPLE","pid":4294967296})", R"(key "pid": 4294967296 does not fit)"},
           {R"({"type":"SAMPLE","time":1.5})", R"(key "time": expected a whole number)"},
           {R"({"type":"SAMPLE","time":1e18})", "Write large numbers as strings"},
           {R"({"type":"SAMPLE","time":1,"time":2})", R"(key "time" is given twice)"},
           {R"({"type":"SAMPLE","event":1})", "there is no event 1"},
           {R"({"type":"SAMPLE","set":{"nope":1}})", R"(key "set.nope")"},
           {R"({"type":"SAMPLE","split":[32]})", R"(key "split")"},
           {R"({"type":"EXIT","sample_id":{"tme":1}})", R"(key "sample_id.tme")"},
           {R"({"type":"ID_INDEX","entries":[{},{"id":"x"}]})", R"(key "entries[1].id")"},
           {R"({"type":"attr","attr":{"flags":["mmpa"]}})", "there is no flag"},
           {R"({"type":"bytes","data":"abc"})", "bytes in hex"},
           {R"({"type":"feature","feature":"HOST"})", "there is no feature"},
           {R"({"type":"SAMPEL"})", "there is no type"},
           {R"({"type":"header"})", "the header comes first"},
           {R"({"type":"part"})", "only a directory"},
           {R"({"type":"patch","offset":9999,"data":"00"})", "outside the file"},
           {R"({"time":1})", R"(key "type": it is missing)"},
           {R"({"type":"SAMPLE",})", "not valid JSON"},
           {R"({"type":"SAMPLE")", "not valid JSON"},
           {"\xff\xfe{", "UTF-16"},
           {std::string(1, '\0'), "UTF-16"},
           {"SAMPLE", "one {...} to a line"},
           {"{\"type\":\"COMM\n\"}", "not valid JSON"},
           {R"({"type":"SAMPLE","time":1e999})", "not valid JSON"},
           {R"({"type":"SAMPLE","pid":"7up"})", "expected a whole number"},
           {R"({"type":"CPU_MAP","mask":[1]})", "left out by a size or version"},
           {R"({"type":"9x"})", "there is no type"},
           {R"({"type":"SAMPLE","pid":-2147483649})", "does not fit in 4 bytes"},
           {R"({"type":"SAMPLE","compressed":1})", "expected true or false"},
           {R"({"type":"SAMPLE","split":3})", "expected an array"},
           {R"({"type":"SAMPLE","wire":[]})", "expected an object"},
           {R"({"type":"SAMPLE","set":4})", "an object of fields"},
           {R"({"type":"SAMPLE","dialect":"x"})", "expected perf or simpleperf or hiperf"},
           {R"({"type":"EXIT","sample_id":1})", "expected an object"},
           {R"({"type":"COMM","comm":1})", "expected a string"},
           {R"({"type":"COMM","comm":"eight888","set":{"comm":1}})", "no such number"},
           {R"({"type":"EVENT_UPDATE","kind":1,"scale":"big"})", "its bits in hex"},
           {R"({"type":"SCHEDSTAT_CPU","counts":[1]})", "the layout calls for 6"},
           {R"({"type":"COMPRESSED","level":23})", "the levels are 1 to 22"},
           {R"({"type":"COMPRESSED","level":-1})", "the levels are 1 to 22"},
           {R"({"type":"COMPRESSED","frame":"shut"})", "expected ended or open"},
           {R"({"type":"attr","attr":{"size":5000}})", "the limit is"},
           {R"({"type":"attr","attr":{"flags":["precise_ip=4"]}})", "does not fit in its bits"},
           {R"({"type":"feature"})", R"(key "feature": it is missing)"},
           {R"({"type":"feature","feature":22,"entries":[{"bits":"0xffffffffff"}]})", "more than"},
           {R"({"type":"bytes","data":"zz"})", "bytes in hex"},
           {R"({"type":"bytes","data":12})", "bytes in hex"},
           {R"({"type":"truncate"})", R"(key "size": it is missing)"},
           {too_deep, "nested more than"},
           {too_long, "the most is 65535"},
       }) {
    const Result<std::string> result = try_assembling(with_attr("\n" + line));
    ASSERT_FALSE(result) << line;
    EXPECT_TRUE(to_string(result.error()).starts_with("line 3: ")) << to_string(result.error());
    EXPECT_TRUE(contains(to_string(result.error()), complaint));
  }
}

TEST(Assemble, RefusesAStartThatItCannotUse) {
  for (const auto& [text, complaint] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"type":"header","version":2})", "reads version 1"},
           {R"({"type":"header","layout":"tape"})", "expected file or pipe or dir"},
           {R"({"type":"header","endian":"mixed"})", "expected little or big"},
           {R"({"type":"header","layout":"pipe"}{"type":"attr","set":{"ids.size":1}})",
            "no tables"},
           {R"({"type":"SAMPLE"})", "needs an attr line"},
           {"# nothing\r", "nothing to assemble"},
       }) {
    const Result<std::string> result = try_assembling(text);
    ASSERT_FALSE(result) << text;
    EXPECT_TRUE(contains(result.error().message, complaint));
  }
}

TEST(Assemble, TakesFlagsAsANumberOrInAnyCase) {
  const auto with = [](const std::string& flags) {
    return assembled(R"({"type":"attr","attr":{"sample_type":)" + flags + "}}");
  };
  for (const char* same : {"5", R"("0X5")", R"([1,"4"])", R"(["time","ip"])"}) {
    EXPECT_EQ(with(same), with(R"(["IP","TIME"])")) << same;
  }
}

TEST(Assemble, SpreadsAChunkThatOneRecordCannotHold) {
  const std::string records = noise_records(3, 40000).bytes();
  const std::string packed = dumped(one_event().add(Wire().raw(records)).file());
  for (const std::string frame : {"ended", "open"}) {
    std::string text = with_attr(R"({"type":"COMPRESSED","frame":")" + frame + "\"}");
    for (const std::string& data : values_of("data", packed)) {
      text += R"({"type":200,"compressed":true,"data":")" + data + "\"}";
    }
    const Reading reading = read_all(assembled(text));
    EXPECT_TRUE(gave(reading, records));
    EXPECT_GT(reading.yields.size(), 1U);
  }
}

TEST(Assemble, EndsARecordAfterThePlainOnesBeforeIt) {
  const Reading reading = read_all(assembled(with_attr(R"(
    {"type":"COMPRESSED","level":1} {"type":"COMPRESSED","level":9}
    {"type":"SAMPLE","time":1,"ip":4096,"pid":7,"tid":7}
    {"type":"SAMPLE","time":2,"ip":4096,"pid":7,"tid":7,"compressed":true})")));
  EXPECT_TRUE(gave(reading, sample(1).bytes() + sample(2).bytes()));
  EXPECT_EQ(reading.yields, std::vector<u64>({0, 0, 32}));
}

TEST(Assemble, OverridesFieldsAndBytes) {
  const std::string record = R"({"type":"SAMPLE","time":5)";
  const std::string sound = assembled(with_attr(record + "}"));
  const size_t data = sound.size() - 32;
  EXPECT_EQ(assembled(with_attr(record + R"(,"set":{"size":4}})")),
            witness::patched(sound, data + 6, 2, 4));
  EXPECT_EQ(assembled(R"({"type":"header","set":{"data.size":0}})" + with_attr(record + "}")),
            witness::patched(sound, 48, 8, 0));
  EXPECT_EQ(assembled(with_attr(record + R"(}{"type":"patch","offset":-8,"data":"aa bb"})")),
            witness::patched(sound, sound.size() - 8, 2, 0xbbaa));
  EXPECT_EQ(assembled(with_attr(record + R"(}{"type":"truncate","size":-3})")),
            sound.substr(0, sound.size() - 3));
}

TEST(Assemble, OverridesTheTables) {
  const std::string file = assembled(R"(
    {"type":"attr","set":{"attr.size":7,"ids.size":3}}
    {"type":"feature","feature":"HOSTNAME"}
    {"type":"feature","feature":"ARCH","set":{"value.count":9,"section.size":5}})");
  EXPECT_EQ(witness::integer_at(file, 104 + 4, 4), 7U);
  EXPECT_EQ(witness::integer_at(file, 104 + 136, 8), 3U);
  const size_t second_entry = 104 + 144 + 16;
  EXPECT_EQ(witness::integer_at(file, second_entry + 8, 8), 5U);
  EXPECT_EQ(witness::integer_at(file, witness::integer_at(file, second_entry, 8), 4), 9U);
}

TEST(Assemble, CutsChunksWhereItIsTold) {
  const Reading split = read_all(assembled(with_attr(R"({"type":"SAMPLE","split":[1,2]})")));
  EXPECT_EQ(split.yields, std::vector<u64>({1, 2, 29}));
  const std::string held = with_attr(R"({"type":"COMPRESSED","frame":"open","hold":2}
                                        {"type":"SAMPLE","compressed":true})");
  EXPECT_EQ(read_all(assembled(held)).faults, Strings{"compressed.cut-block"});
  const Reading resumed = read_all(assembled(held + R"({"type":"COMPRESSED","frame":"open"})"));
  EXPECT_EQ(resumed.faults, Strings());
  EXPECT_EQ(resumed.count, 1U);
}

TEST(Assemble, AnEditOfTextOutranksItsOldBytes) {
  std::string text = dumped(one_event().add(comm(Wire().raw({"old\0junk", 8}))).file());
  text.replace(text.find("old"), 3, "new");
  EXPECT_TRUE(gave(read_all(assembled(text)), comm(Wire().cstr8("new")).bytes()));
}

TEST(Escape, LeavesNothingThatMarkupReads) {
  EXPECT_EQ(as_markup("<a b='c'>&\"\n\t"), "&#60;a b=&#39;c&#39;&#62;&#38;&#34;\n\t");
  EXPECT_EQ(as_markup("\xc2\x9b\u00a0"), "\ufffd\u00a0");
  EXPECT_EQ(as_markup("\x1b\xff\ufffe\uffff\u00e9"), "\ufffd\ufffd\ufffd\ufffd\u00e9");
}

TEST(Escape, QuotesOnlyTheWordsThatBashWouldChange) {
  EXPECT_EQ(as_command_line(Strings{"./a-1", "{}", "", "it's $x", "a\\b", "a b\x1b'"}),
            R"(./a-1 {} '' 'it'\''s $x' 'a\b' $'a b\x1b\x27')");
}

}  // namespace
}  // namespace perfref::test
