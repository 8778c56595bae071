#include "runtime/code/install.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "compiler/support/check.h"

namespace fathom::code {
namespace {

constexpr intptr_t kCallReach = 1 << 30;

template <typename T>
void AddTo(uint8_t* field, uint64_t value) {
  T sum;
  std::memcpy(&sum, field, sizeof(T));
  sum += static_cast<T>(value);
  std::memcpy(field, &sum, sizeof(T));
}

size_t IndexOfObject(const host::CompiledCode& code, const void* object) {
  const auto found = std::find(code.objects.begin(), code.objects.end(), object);
  FATHOM_CHECK(found != code.objects.end());
  return found - code.objects.begin();
}

}  // namespace

std::optional<InstalledCode> Install(CodeMemory& memory, const host::CompiledCode& code, size_t cell_size,
                                     absl::FunctionRef<const void*(const host::Relocation&)> address_of) {
  const size_t cells_offset = (code.bytes.size() + 7) & ~size_t{7};
  const size_t cells_size = code.objects.size() * cell_size;
  // One byte more, so that the return address of a final call lies within the block.
  const std::span<const uint8_t> block =
      memory.Allocate(std::max(cells_offset + cells_size, code.bytes.size() + 1));
  if (block.empty()) return std::nullopt;

  uint8_t* const bytes = memory.Writable(block.data());
  std::memcpy(bytes, code.bytes.data(), code.bytes.size());
  std::memset(bytes + cells_offset, 0, cells_size);

  // An entry may change at any time, so it is read once for both fields of a pair.
  const void* callee = nullptr;
  intptr_t entry = 0;
  for (const host::Relocation& relocation : code.relocations) {
    uint8_t* const field = bytes + relocation.offset;
    switch (relocation.kind) {
      case host::Relocation::Kind::kObjectCell: {
        const size_t cell = cells_offset + IndexOfObject(code, relocation.target) * cell_size;
        AddTo<uint32_t>(field, cell - (relocation.offset + sizeof(uint32_t)));
        break;
      }
      case host::Relocation::Kind::kSymbol:
        AddTo<uint64_t>(field, reinterpret_cast<uintptr_t>(relocation.target));
        break;
      case host::Relocation::Kind::kEntry: {
        if (std::exchange(callee, relocation.target) != relocation.target) {
          entry =
              reinterpret_cast<intptr_t>(address_of(relocation)) - reinterpret_cast<intptr_t>(block.data());
        }
        if (std::abs(entry) < kCallReach) {
          AddTo<uint32_t>(field, entry - (relocation.offset + sizeof(uint32_t)));
        }
        break;
      }
      default: {
        const auto address = reinterpret_cast<uintptr_t>(address_of(relocation));
        FATHOM_CHECK(address <= INT32_MAX);
        AddTo<uint32_t>(field, address);
      }
    }
  }
  return InstalledCode{.block = block, .cells = {bytes + cells_offset, cells_size}};
}

}  // namespace fathom::code
