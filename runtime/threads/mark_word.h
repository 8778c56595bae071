// The second half of an object's header:
//
//   thin       owner:20  holds:8  age:2  00     Free if `holds` is zero. A new object's is all zeros.
//   hashed     hash:28            age:2  01     Free.
//   inflated   Monitor's address  age:2  10     The Monitor has the lock and the hash.
//
// A thin lock stays reserved for its last owner, who takes and releases it with plain stores. Another thread
// must stop the owner before it changes the word. Once that has happened kMaxRevocations times to a class,
// the free locks of its instances are taken by compare-and-set, whoever owned them last.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/heap/object.h"

namespace fathom::vm {

struct MarkWord {
  static constexpr uint32_t kHashedTag = 1;
  static constexpr uint32_t kInflatedTag = 2;
  static constexpr uint32_t kTagMask = 3;
  static constexpr int kAgeShift = 2;
  static constexpr uint32_t kMaxAge = 3;
  static constexpr uint32_t kAgeMask = kMaxAge << kAgeShift;
  static constexpr int kPayloadShift = 4;
  static constexpr uint32_t kPayloadMask = ~uint32_t{0} << kPayloadShift;
  static constexpr uint32_t kOneHold = 1 << kPayloadShift;
  static constexpr uint32_t kMaxHolds = 0xff;
  static constexpr uint32_t kHoldsMask = kMaxHolds * kOneHold;
  static constexpr int kOwnerShift = 12;
  static constexpr uint32_t kOwnerMask = ~uint32_t{0} << kOwnerShift;
  static constexpr uint8_t kMaxRevocations = 8;

  static std::atomic_ref<uint32_t> In(Ref object) {
    return std::atomic_ref(*object.At<uint32_t>(kMarkOffset));
  }
  static MarkWord Of(Ref object) { return {In(object).load(std::memory_order_acquire)}; }

  bool is_thin() const { return (bits & kTagMask) == 0; }
  bool is_hashed() const { return (bits & kHashedTag) != 0; }
  bool is_inflated() const { return (bits & kInflatedTag) != 0; }
  uint32_t age() const { return (bits & kAgeMask) >> kAgeShift; }
  // Of a thin lock. The owner is a Thread::lock_id, or 0.
  uint32_t owner() const { return bits & kOwnerMask; }
  uint32_t holds() const { return (bits & kHoldsMask) / kOneHold; }
  uint32_t hash() const { return bits >> kPayloadShift; }

  MarkWord Older() const { return {bits + (1 << kAgeShift)}; }
  // The same age, and otherwise `rest`.
  MarkWord With(uint32_t rest) const { return {(bits & kAgeMask) | rest}; }
  bool ReplaceIn(Ref object, MarkWord replacement) const {
    uint32_t expected = bits;
    return In(object).compare_exchange_strong(expected, replacement.bits);
  }

  uint32_t bits;
};

}  // namespace fathom::vm
