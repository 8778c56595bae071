// The collectors, as a program sees them.
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/outcome.h"

namespace fathom::vm {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::Not;

std::string Play(const std::string& scenario, const std::string& options) {
  return Outcome("timeout -k 5 30 ./fathom run " + options + " -cp tests/runtime/heap/programs.jar Heaps " +
                 scenario);
}

TEST(Collector, LeavesNumbersThatLookLikeReferences) {
  EXPECT_EQ(Play("lookAlikes", "-Xmn3m -XX:+VerifyHeap"), "0 wrong\n[0]");
}

TEST(Collector, ScansLongArraysInPieces) {
  EXPECT_EQ(Play("longArrays", "-Xmn6m -XX:+VerifyHeap"), "true true\n[0]");
}

TEST(Collector, FinalizesOnceAndClearsPhantomsOnlyAfterwards) {
  EXPECT_EQ(Play("resurrection", ""), "true false 42 0\n[0]");
}

TEST(Collector, DoesNotPromoteWhatOnlyTheStackHolds) {
  EXPECT_EQ(Play("shortLivedHolders", "-Xint -Xmn6m"), "promoted false\n[0]");
}

TEST(Allocation, NestedArraysAreTheSameInEveryTier) {
  for (const std::string options : {"-Xint", "-Xbatch -XX:TieredStopAtLevel=1", "-Xbatch -Xmn256k"}) {
    EXPECT_EQ(Play("nestedArrays", options), "[[[0], [0]], [[[0], [0]], [[0], [0]]], [[null]]] -3 -1 7\n[0]");
  }
}

TEST(Allocation, ShortLivedLargeArraysNeedNoFullCollections) {
  EXPECT_THAT(Play("largeGarbage", "-verbose:gc -Xms256m -Xmx256m"),
              AllOf(Not(ContainsRegex("Full.*Full")), EndsWith("done\n[0]")));
}

TEST(Footprint, PreTouchedHeapTakesLittleMoreMemory) {
  const std::string outcome = Play("staysWithinHeap", "-Xms128m -Xmx128m -XX:+AlwaysPreTouch");
  ASSERT_THAT(outcome, EndsWith("\n[0]"));
  EXPECT_LT(std::stoi(outcome), 32);
}

TEST(Exhaustion, RefusedArrayLeavesEdenAsItWas) {
  EXPECT_THAT(Play("refusesHugeArray", "-verbose:gc -Xmx64m"),
              AllOf(Not(ContainsRegex("GC\\(10\\)")), EndsWith("Java heap space\n[0]")));
}

TEST(Exhaustion, KeptStackOverflowErrorsDoNotOverdrawTheHeap) {
  EXPECT_EQ(Play("keepsOverflows", "-Xmx4m -Xss256k -Xint"), "shared true\n[0]");
}

}  // namespace
}  // namespace fathom::vm
