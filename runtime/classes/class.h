// A loaded class, interface or array class. It lies below 2 GB, and its vtable follows it in memory.
//
// Everything that describes the class is complete before any other thread can see it. Linking adds only the
// verifier's consent and loader constraints. It lives as long as its MetadataSpace.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/string_view.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/host/metadata.h"
#include "runtime/classes/field.h"
#include "runtime/classes/method.h"
#include "runtime/heap/object.h"
#include "runtime/heap/shape.h"

namespace fathom::vm {

class ClassLoader;
class Module;
class Package;
class Thread;
struct PoolEntry;
struct SubtypeLink;

enum class ClassState : uint8_t { kLoaded, kLinked, kBeingInitialized, kInitialized, kErroneous };

class Class : public host::Class {
 public:
  static constexpr int kDisplaySize = 8;

  static Class* From(const host::Class* klass) {
    return static_cast<Class*>(const_cast<host::Class*>(klass));
  }
  static Class* At(uint32_t address) { return FromLowAddress<Class>(address); }
  uint32_t address() const { return LowAddress(this); }

  Class* superclass() const { return From(super); }
  Class* component_class() const { return From(component); }
  // The class left when all dimensions are taken off. That of int[][] is int[].
  Class* bottom_class() { return component == nullptr ? this : component_class()->bottom_class(); }

  bool Is(bytecode::AccessFlag flag) const { return (access_flags & flag) != 0; }
  bool is_linked() const { return state.load(std::memory_order_acquire) >= ClassState::kLinked; }

  // In constant time, for every kind of type.
  bool IsSubtypeOf(const Class* other) const {
    const auto* table = FromLowAddress<const uint32_t>(supertypes);
    return table[other->supertype_hash & supertypes_mask] == other->address();
  }

  std::span<uint32_t> vtable() { return {reinterpret_cast<uint32_t*>(this + 1), vtable_length}; }
  // See host::Method::vtable_offset.
  Method* VirtualMethodAt(int32_t offset) const {
    return Method::At(*reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(this) + offset));
  }

  // Null if there is none. An empty descriptor matches any. See resolution.h for inherited members.
  Method* DeclaredMethod(absl::string_view method_name, absl::string_view descriptor = {}) const;
  Field* DeclaredField(absl::string_view field_name, absl::string_view descriptor = {}) const;

  // What Class.getName returns: "java.lang.String", "[I", "Demo$$Lambda$1/0x0000000800c01000".
  std::string ExternalName() const;
  // "class", "abstract class" or "interface".
  const char* KindName() const;
  Module* module() const;
  MetadataSpace& space() const { return *shape.space; }

  // What compiled code reads. host::Layout explains each.
  uint32_t display[kDisplaySize] = {};
  uint32_t supertypes = 0;
  uint32_t supertypes_mask = 0;
  std::atomic<uint64_t> interface_methods = 0;
  uint32_t component_address = 0;
  std::atomic<uint32_t> array_class = 0;
  Ref mirror;
  std::atomic<bool> is_initialized = false;
  uint16_t modifiers = 0;
  uint32_t plain_instance_size = 0;

  Shape shape;

  ClassLoader* loader = nullptr;
  // An array's is that of its bottom class.
  Package* package = nullptr;
  // Declared ones, in the order of the class file. Injected fields come last.
  std::span<Field> fields;
  std::span<Method> methods;
  std::span<Class* const> direct_interfaces;
  // Parallel to the constant pool.
  PoolEntry* pool_entries = nullptr;
  // Use NestHostOf.
  std::atomic<Class*> nest_host = nullptr;
  std::atomic<Thread*> initializing_thread = nullptr;
  // The cause of the NoClassDefFoundError that an erroneous class throws.
  Ref initialization_error;
  // Classes that name it as their superclass or as an interface. These need MetadataLock.
  SubtypeLink* subtypes = nullptr;
  // Its own places in such lists.
  std::span<SubtypeLink> supertype_links;

  uint32_t vtable_length = 0;
  // Where its last instance field ends, and a subclass's fields may begin.
  uint32_t fields_end = 0;
  uint16_t access_flags = 0;
  std::atomic<ClassState> state = ClassState::kLoaded;
  bool is_hidden = false;
  // Its annotations that address the VM count.
  bool is_trusted = false;
  // An accessor that reflection generated, which is exempt from verification and access checks.
  bool is_magic_accessor = false;
};

inline Class* Field::owner() const { return Class::From(holder); }
inline Class* Method::owner() const { return Class::From(holder); }

}  // namespace fathom::vm
