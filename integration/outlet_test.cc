#include "perfref/record/outlet.h"

#include <gtest/gtest.h>

namespace perfref {
namespace {

class OutletOfTwoRings : public testing::Test {
 protected:
  // Tells whether a FINISHED_ROUND followed the batch.
  bool marks(size_t ring, u64 round, size_t size) {
    const size_t before = file.size();
    outlet.write({ring, round, Buffer(size)});
    if (file.size() == before + size) return false;
    EXPECT_EQ(read_header(Bytes(file).subspan(before + size), ByteOrder::native).type,
              RecordType::finished_round);
    return true;
  }

  void SetUp() override { must(writer.flush()); }

  Buffer file;
  Writer writer{[this](auto&) { return memory_sink(file); }, {.layout = Layout::pipe}};
  Outlet outlet{writer, 2, false};
};

TEST_F(OutletOfTwoRings, EndsARoundOnlyWhenEachHasBeenRead) {
  EXPECT_FALSE(marks(0, 0, 8));
  EXPECT_FALSE(marks(0, 0, 8));
  EXPECT_TRUE(marks(1, 0, 0));
  EXPECT_EQ(outlet.round(), 1U);
}

TEST_F(OutletOfTwoRings, DoesNotCountABatchThatWasReadBeforeTheLastMarker) {
  EXPECT_FALSE(marks(0, 0, 8));
  EXPECT_TRUE(marks(1, 0, 8));
  EXPECT_FALSE(marks(0, 0, 8));
  EXPECT_FALSE(marks(1, 1, 8));
  EXPECT_TRUE(marks(0, 1, 8));
}

TEST_F(OutletOfTwoRings, WritesNothingWhileIdle) {
  EXPECT_FALSE(marks(0, 0, 0));
  EXPECT_FALSE(marks(1, 0, 0));
}

}  // namespace
}  // namespace perfref
