#include "runtime/heap/sizing.h"

#include <algorithm>
#include <random>

#include "gtest/gtest.h"
#include "runtime/heap/virtual_memory.h"

namespace fathom::vm {
namespace {

constexpr HeapSizing::Settings kDefaults = {.max = 4 * kGigabyte, .physical_memory = 16 * kGigabyte};
constexpr int64_t kSlow = 5'000'000;

// Collections in which `percent` of eden survives. What is not promoted dies by the next, or else all lasts.
void Collect(HeapSizing& sizing, int times, size_t percent, bool lasts, int64_t pause = kSlow) {
  for (size_t survivors = 0; times > 0; --times) {
    HeapSizing::YoungCollection collection = {.eden = sizing.eden(),
                                              .earlier_survivors = survivors,
                                              .aged = lasts ? survivors : 0,
                                              .pause_nanoseconds = pause,
                                              .running_nanoseconds = kSlow};
    const size_t alive = sizing.eden() / 100 * percent + collection.aged;
    survivors = sizing.tenuring().is_eager ? 0 : std::min(alive, sizing.eden() / kSurvivorRatio);
    collection.survivors = survivors;
    collection.promoted = alive - survivors;
    sizing.AfterYoung(collection);
  }
}

TEST(HeapSizing, EdenGrowsWhileCollectingIsCostlyAndShrinksOnceItIsCheap) {
  HeapSizing sizing(kDefaults);
  Collect(sizing, 20, 10, false);
  EXPECT_GT(sizing.eden(), 48 * kMegabyte);
  EXPECT_LT(sizing.eden(), 64 * kMegabyte);
  Collect(sizing, 20, 0, false, 20'000);
  EXPECT_EQ(sizing.eden(), 8 * kMegabyte);
}

TEST(HeapSizing, EdenStaysSmallWhileAllSurvivesUnlessThePromotedDie) {
  HeapSizing sizing(kDefaults);
  Collect(sizing, 20, 95, true);
  EXPECT_EQ(sizing.eden(), 8 * kMegabyte);
  EXPECT_TRUE(sizing.tenuring().is_eager);
  sizing.AfterFull(150 * kMegabyte, 20 * kMegabyte);
  Collect(sizing, 20, 95, true);
  EXPECT_GT(sizing.eden(), 48 * kMegabyte);
}

TEST(HeapSizing, BriefSpellOfCopyingTakesNoFreshMemory) {
  HeapSizing sizing(kDefaults);
  Collect(sizing, 3, 10, false, 800'000);
  EXPECT_EQ(sizing.touched_eden(), 8 * kMegabyte);
}

TEST(HeapSizing, FixedYoungGenerationKeepsItsSize) {
  HeapSizing sizing({.max = 4 * kGigabyte, .young = 1200 * kMegabyte, .physical_memory = 16 * kGigabyte});
  Collect(sizing, 20, 0, false, 20'000);
  EXPECT_EQ(sizing.eden(), 800 * kMegabyte);
  sizing.AfterFull(200 * kMegabyte, 100 * kMegabyte);
  EXPECT_EQ(sizing.eden(), 800 * kMegabyte);
}

TEST(HeapSizing, GenerationsAlwaysFitTheBudget) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const size_t max = (2 * kMegabyte << random() % 13) + random() % kMegabyte;
    HeapSizing sizing({.initial = random() % 2 * (random() % max),
                       .max = max,
                       .young = random() % 2 * (random() % max),
                       .physical_memory = kGigabyte << random() % 6,
                       .is_pre_touched = random() % 2 == 0});
    for (int step = 0; step < 20; ++step) {
      const size_t live = random() % max;
      sizing.AfterFull(live + random() % max, live);
      Collect(sizing, 5, random() % 100, random() % 2 == 0);
      ASSERT_GT(sizing.eden(), 0);
      ASSERT_LE(sizing.eden(), sizing.max_eden());
      ASSERT_LE(sizing.budget(), max);
      ASSERT_LE(sizing.old_limit() + sizing.eden(), sizing.budget());
      ASSERT_GE(sizing.old_limit() + 96 * kKilobyte, live);
    }
  }
}

}  // namespace
}  // namespace fathom::vm
