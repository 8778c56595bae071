// What the collector knows of a class. Each Class has one as its member `shape`, filled in before the first
// instance exists.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/heap/object.h"

namespace fathom::vm {

class MetadataSpace;

// `count` adjacent references, the first at byte `offset`.
struct ReferenceRun {
  uint32_t offset;
  uint32_t count;
};

// A java.lang.Class is as large as its static fields make it, so it describes itself. These injected 32-bit
// fields lead it, and its own fields follow.
inline constexpr int32_t kMirrorClassOffset = 8;  // The Class, or 0 for a primitive type.
inline constexpr int32_t kMirrorSizeOffset = 12;  // In bytes. AllocateMirror sets it and the next.
// How many static references there are. They lie together at the shape's instance_size.
inline constexpr int32_t kMirrorStaticReferencesOffset = 16;
inline constexpr int32_t kMirrorFieldsOffset = 20;

struct Shape {
  enum class Kind : uint8_t {
    kInstance,
    kPrimitiveArray,
    kReferenceArray,
    kMirror,
    // Subclasses of these. Their runs include the referent.
    kSoftReference,
    kWeakReference,
    kFinalReference,
    kPhantomReference,
  };

  static constexpr uint32_t kMaxCompactSize = 64 * sizeof(Ref);

  // Once `kind` and `instance_size` are set.
  void SetReferences(std::span<const ReferenceRun> runs);

  Kind kind = Kind::kInstance;
  uint8_t element_size_log2 = 0;
  // How often one thread took an instance's lock from another. See mark_word.h.
  uint8_t lock_revocations = 0;
  // With the header, and a multiple of 8. Zero for an array.
  uint32_t instance_size = 0;
  // For a kInstance of at most kMaxCompactSize bytes, bit N says that a reference lies at offset 4 * N, and
  // bit 0, which the header leaves free, is set. Otherwise it is zero.
  uint64_t compact_references = 0;
  // Inherited fields included.
  std::span<const ReferenceRun> references;
  // Where the class lives. An instance keeps it alive.
  MetadataSpace* space = nullptr;
};

}  // namespace fathom::vm
