#include "runtime/classes/supertypes.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

#include "runtime/heap/metadata_space.h"

namespace fathom::vm {
namespace {

// No two classes share a hash, so a large enough table has no collision.
std::atomic<uint32_t> next_hash = 0;

bool Collide(std::span<Class* const> classes, uint32_t size) {
  std::vector<bool> is_taken(size);
  for (const Class* klass : classes) {
    const uint32_t slot = klass->supertype_hash & (size - 1);
    if (is_taken[slot]) return true;
    is_taken[slot] = true;
  }
  return false;
}

void BuildDisplay(Class* klass) {
  const Class* super = klass->superclass();
  if (super != nullptr) std::copy_n(super->display, Class::kDisplaySize, klass->display);
  if (klass->is_interface || klass->is_array()) return;
  if (super != nullptr && (super->display_index < 0 || super->display_index + 1 == Class::kDisplaySize)) {
    return;
  }
  klass->display_index = super == nullptr ? 0 : super->display_index + 1;
  klass->display[klass->display_index] = klass->address();
}

}  // namespace

void BuildSupertypeTables(Class* klass, std::span<Class* const> supertypes) {
  BuildDisplay(klass);

  auto size = std::bit_ceil(static_cast<uint32_t>(supertypes.size() + 1));
  if (klass->super != nullptr) size = std::max(size, klass->superclass()->supertypes_mask + 1);
  while (Collide(supertypes, size)) size *= 2;

  const std::span<uint32_t> table = klass->space().NewArray<uint32_t>(size);
  for (const Class* supertype : supertypes) {
    table[supertype->supertype_hash & (size - 1)] = supertype->address();
  }
  // The class is free to choose a hash that does not make its own table grow.
  do {
    klass->supertype_hash = next_hash++;
  } while (table[klass->supertype_hash & (size - 1)] != 0);
  table[klass->supertype_hash & (size - 1)] = klass->address();
  klass->supertypes = LowAddress(table.data());
  klass->supertypes_mask = size - 1;
}

std::vector<Class*> SupertypesOf(const Class* klass) {
  std::vector<Class*> supertypes;
  for (uint32_t address :
       std::span(FromLowAddress<uint32_t>(klass->supertypes), klass->supertypes_mask + 1)) {
    if (address != 0) supertypes.push_back(Class::At(address));
  }
  return supertypes;
}

}  // namespace fathom::vm
