// The language of the topics.
#include <gtest/gtest.h>

#include "corpus/vectors/topic.h"

namespace perfref::vectors {
namespace {

std::vector<Vector> expanded(std::string_view text) {
  std::vector<Vector> vectors;
  expand_topic({"demo", text}, {{"@forms", "file"}}, vectors);
  return vectors;
}

TEST(Language, MakesAVectorOfEachRowInEachForm) {
  const std::vector<Vector> vectors = expanded(R"(
@let more
  b | 2
@vector name either some.rule
@why It has $count.
@forms file pipe-big
@omit "gone"
@each row count
  - | 1
  $more
{"type": "gone"}
$($count*{"type": "SAMPLE",
    "ip": $i, })
)");
  ASSERT_EQ(vectors.size(), 4);
  EXPECT_EQ(vectors[0].id, "demo/name/file");
  EXPECT_EQ(vectors[3].verdict, Verdict::either);
  EXPECT_EQ(vectors[3].rule, "some.rule");
  EXPECT_EQ(vectors[3].source, R"(# demo/name/b.pipe-big
# It has 2.
{"type": "header", "layout": "pipe", "endian": "big"}
{"type": "SAMPLE", "ip": 1}
{"type": "SAMPLE", "ip": 2}
)");
  EXPECT_EQ(expected_content(vectors[3])->samples, 2);
}

TEST(Language, NamesTheLineOfAMistake) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"\n@vector a maybe", "demo.vec:2: there is no verdict"},
           {"@vector a accept\n$nothing", "demo.vec:1: there is no variable"},
           {"@let x $x\n@vector a accept\n$x", "demo.vec:2: a variable refers to itself"},
           {"@vector a accept\n$(3)", "expected $(COUNT*text)"},
           {"@vector a accept\nword", "expected {"},
           {"@vector a accept\n@each row\n  a | b", "too many cells"},
           {"@vector a accept\n@forms tape", "there is no form"},
           {"@vector a accept\n@forms dir", "a directory needs a sample"},
           {"@vector a accept\n@omit x", "no line has"},
           {"@each x in 1", "has no meaning here"}}) {
    const Status status = attempt([source = text] { expanded(source); });
    ASSERT_FALSE(status) << text;
    EXPECT_NE(status.error().message.find(message), std::string::npos) << status.error().message;
  }
}

}  // namespace
}  // namespace perfref::vectors
