#include "runtime/code/code_memory.h"

#include <cstdint>
#include <fstream>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace fathom::code {
namespace {

constexpr size_t kCapacity = 64 << 10;

TEST(CodeMemory, RunsCodeWithNoMappingThatIsWritableAndExecutable) {
  const auto memory = *CodeMemory::Create(kCapacity);
  constexpr uint8_t kReturn42[] = {0xb8, 42, 0, 0, 0, 0xc3};
  EXPECT_EQ(reinterpret_cast<int (*)()>(const_cast<uint8_t*>(memory->Add(kReturn42).data()))(), 42);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) EXPECT_EQ(line.find(" rwx"), std::string::npos) << line;
}

TEST(CodeMemory, BlocksNeverOverlapAndJoinUpWhenFreed) {
  const auto memory = *CodeMemory::Create(kCapacity);
  std::mt19937 random(1);
  std::vector<std::span<const uint8_t>> blocks;
  for (int step = 0; step < 5000; ++step) {
    const std::span<const uint8_t> block = memory->Allocate(1 + random() % 2000);
    if (block.empty()) {
      std::swap(blocks[random() % blocks.size()], blocks.back());
      memory->Free(blocks.back());
      blocks.pop_back();
      continue;
    }
    for (const auto other : blocks) {
      ASSERT_TRUE(block.data() + block.size() <= other.data() || other.data() + other.size() <= block.data());
    }
    blocks.push_back(block);
  }
  for (const auto block : blocks) memory->Free(block);
  EXPECT_EQ(memory->Allocate(kCapacity).size(), kCapacity);
}

}  // namespace
}  // namespace fathom::code
