// The compiler's output: position-independent bytes, and the tables that a runtime needs to install them,
// walk their frames and deoptimize them. docs/architecture.md gives the calling convention.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/host/host.h"

namespace fathom::host {

inline constexpr int32_t kNoIndex = -1;

// The bci that a compilation of the whole method starts at. Any other is an on-stack replacement.
inline constexpr int32_t kMethodEntry = -1;

// A bytecode, and the chain of inlined calls that led to it.
struct Position {
  const Method* method = nullptr;
  int32_t bci = 0;
  // The index of the call's Position, or kNoIndex in the compiled method itself.
  int32_t caller = kNoIndex;
};

// A field of the code that the host fills in. It adds the value that the field already holds.
struct Relocation {
  enum class Kind : uint8_t {
    kClass,       // 32 bits: the address of the Class `target`.
    kMethod,      // 32 bits: the address of the Method `target`.
    kProfile,     // 32 bits: the address of cell 0 of the Method `target`.
    kCardTable,   // 32 bits: the address of the card table.
    kObjectCell,  // 32 bits: from the end of the field to a cell that holds a reference to the Object
                  // `target`.
    kSymbol,      // 64 bits: `target` itself, which is native code or data.
    kEntry,       // 32 bits: from the end of the field to the current entry of the Method `target`, or 0 if
             // that is too far. They come in pairs, which must agree; the code checks that it is current.
  };

  uint32_t offset;
  Kind kind;
  const void* target;
  // For kSymbol.
  const char* name = nullptr;
};

// Where a value is at a Site. These are most of what a runtime keeps beside the code, so each is four bytes.
struct Location {
  static constexpr int32_t kMaxIndex = (1 << 23) - 1;

  enum class Place : uint8_t {
    kDead,           // Also the second slot of a long or double.
    kRegister,       // `index` is the register's number in the instruction set. Only at runtime calls.
    kFloatRegister,  // Likewise.
    kStack,          // `index` bytes above the frame's rsp. Incoming arguments lie beyond the frame.
    kConstant,       // CompiledCode::constants[index]. A reference constant is null.
    kObject,         // CompiledCode::objects[index].
    kVirtual,        // CompiledCode::virtual_objects[index].
  };

  Place place : 4 = Place::kDead;
  // One of kInt, kLong, kFloat, kDouble and kReference.
  JavaKind kind : 4 = JavaKind::kVoid;
  int32_t index : 24 = 0;
};

static_assert(sizeof(Location) == 4);

// A run of CompiledCode::locations.
struct LocationRange {
  uint32_t first = 0;
  uint32_t count = 0;
};

// How the interpreter takes up a frame. If an exception is pending, it throws that at the bci instead.
enum class Resume : uint8_t {
  kReexecute,  // Run the instruction at the bci.
  kAfter,      // It has popped its operands and is under way: push its result, if any, and go on after it.
};

// One interpreter frame. A long or double takes two slots, and lies in the first. What jsr pushes is an int:
// the bci to return to.
struct FrameRecord {
  const Method* method = nullptr;
  int32_t bci = 0;
  Resume resume = Resume::kReexecute;
  // The index of the calling frame, or kNoIndex. That frame resumes kAfter.
  int32_t caller = kNoIndex;
  LocationRange locals;
  LocationRange stack;
  // Outermost first; a synchronized method's own lock leads. The frame holds each one, except on a
  // virtual object, which deoptimization must lock. A synchronized method with none is at its entry, and has
  // yet to take its own.
  LocationRange locks;
};

// An object that was never allocated. Within one Site, one index is one object; they may form cycles.
struct VirtualObject {
  const Class* klass = nullptr;
  // An array's elements, or the fields in the order of Class::instance_fields. kDead stands for zero.
  // A box that valueOf would have made has two more: valueOf's cache array, and the int value of its first
  // element. If the cache has the box's value, the object is that element.
  LocationRange values;
};

// A call during which the collector may run or the stack may be walked.
struct Site {
  // The offset of the return address.
  uint32_t offset = 0;
  // The index of its Position: for stack traces and, at a trap, for the history of failures.
  int32_t position = 0;
  // The index of the innermost FrameRecord. kNoIndex if the frame need never be deoptimized here: it can
  // only unwind, or the code has no assumptions.
  int32_t frame = kNoIndex;
  // Every live reference, those that `frame` names included.
  LocationRange references;
  // A Java call leaves its result in rax or xmm0; a runtime call in the thread.
  bool is_java_call = false;
  // At a call of RuntimeCall::kDeoptimize.
  Failure failure = Failure::kUnreached;
};

// An instruction that faults on null, and where to go on with all registers as they were.
struct NullTrap {
  uint32_t offset;
  uint32_t continuation;
};

// For listings and debuggers: the code from `offset` up to the next note.
struct CodeNote {
  uint32_t offset;
  int32_t position;
  // The ids of the node and of the block that the code came from, or kNoIndex.
  int32_t node;
  int32_t block;
};

struct CompiledCode {
  // To be installed on a 64-byte boundary. The entry is the first byte, and constants follow the
  // instructions.
  std::vector<uint8_t> bytes;
  uint32_t instruction_bytes = 0;
  // At every Site, the return address lies at `rsp + frame_size`.
  uint32_t frame_size = 0;

  std::vector<Relocation> relocations;
  // Each object that a Relocation or Location names, once.
  std::vector<const Object*> objects;
  std::vector<Assumption> assumptions;

  // Both by ascending offset.
  std::vector<Site> sites;
  std::vector<NullTrap> null_traps;

  std::vector<Position> positions;
  std::vector<FrameRecord> frames;
  std::vector<VirtualObject> virtual_objects;
  std::vector<Location> locations;
  std::vector<int64_t> constants;

  // Only when the compilation is observed.
  std::vector<CodeNote> notes;

  // Inlined bytecode included.
  uint32_t bytecode_bytes = 0;

  std::span<const Location> Get(LocationRange range) const {
    return std::span(locations).subspan(range.first, range.count);
  }
};

}  // namespace fathom::host
