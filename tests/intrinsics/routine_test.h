// A fixture that runs a test on the routines of each processor level, and memory whose ends touch unmapped
// pages.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "compiler/driver/cpu.h"
#include "compiler/host/options.h"
#include "intrinsics/bulk/routines.h"

namespace fathom::intrinsics::bulk {

// Any access just before or after it faults.
class Fenced {
 public:
  static constexpr size_t kPage = 4096;
  static constexpr size_t kSize = 128 * kPage;

  Fenced()
      : start_(static_cast<uint8_t*>(
                   mmap(nullptr, kSize + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
               kPage) {
    mprotect(start_, kSize, PROT_READ | PROT_WRITE);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(start_ - kPage, kSize + 2 * kPage); }

  // Copies the values to the end, which gives each length another alignment, or else to the start.
  template <typename T>
  T* Place(const std::vector<T>& values, bool at_end = true) {
    T* first = at_end ? reinterpret_cast<T*>(start_ + kSize) - values.size() : reinterpret_cast<T*>(start_);
    std::copy(values.begin(), values.end(), first);
    return first;
  }

 private:
  uint8_t* const start_;
};

// The parameter is -XX:UseAVX.
class RoutineTest : public ::testing::TestWithParam<int> {
 protected:
  static host::Target TargetOf(int level) {
    host::Options options;
    options.use_avx = level;
    return *DetectTarget(options);
  }

  // 0 to 300, and some long ones.
  static std::vector<uint32_t> Lengths() {
    std::vector<uint32_t> lengths = {383, 384, 385, 511, 512, 513, 640, 777, 1024, 1025, 1500, 4099};
    for (uint32_t length = 0; length <= 300; ++length) lengths.push_back(length);
    return lengths;
  }

  template <typename T>
  std::vector<T> Random(size_t count, uint64_t mask = ~uint64_t{0}) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(random_() & mask);
    return values;
  }

  template <typename T>
  static std::vector<T> Take(const T* first, size_t count) {
    return {first, first + count};
  }

  const host::Target target_ = TargetOf(GetParam());
  const Routines& bulk_ = RoutinesFor(target_);
  std::mt19937_64 random_{1};
  Fenced first_;
  Fenced second_;
};

using Bytes = std::vector<uint8_t>;

}  // namespace fathom::intrinsics::bulk
