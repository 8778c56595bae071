// Where compiled code finds things in the host's memory. Unless it says otherwise, a member is a byte offset.
//
// Classes and methods lie below 2 GB, so that their addresses are 32-bit values.
#pragma once

#include <cstdint>

#include "compiler/bytecode/java_kind.h"

namespace fathom::host {

struct Layout {
  // A reference has this size everywhere, registers included. Null is 0, and the object lies at
  // `reference << reference_shift`.
  int reference_size_log2 = 2;
  int reference_shift = 3;

  // Objects. The header is the address of the class, then 32 bits that are zero in a new object.
  int32_t object_class = 0;
  int32_t array_length = 8;
  // Of the first element, or if `array_data_is_indirect` of a pointer to it.
  int32_t array_data = 16;
  bool array_data_is_indirect = false;
  // So many bytes after the end of any array can be read without a fault.
  int32_t readable_after_array = 0;
  // Those 32 bits. If they have the bit `hash_tag`, the identity hash is what lies above `hash_shift`.
  // Otherwise only the runtime knows. A host without a tag has no hashes.
  int32_t object_hash = 4;
  uint32_t hash_tag = 0;
  int hash_shift = 0;
  // While no other bit is set, code may add the tag and a hash that is not zero, by compare-and-set.
  uint32_t hash_spares = 0;

  // Classes.
  // An array of 32-bit addresses: a class's superclasses by Class::display_index, itself included, then
  // zeros.
  int32_t class_display = 0;
  // A 32-bit address of a table of 32-bit classes, and a 32-bit mask. S is a subtype of T if and only if
  // S.table[T.hash & S.mask] == T.
  int32_t class_supertypes = 0;
  int32_t class_supertypes_mask = 0;
  int32_t class_supertype_hash = 0;
  // A 32-bit address of a table, then a 32-bit mask, read as one 64-bit word. The entry at
  // `selector & mask` is 64 bits: the selector in the low half, the method in the high half. When the
  // selector differs, RuntimeCall::kLookupInterfaceMethod answers and fills the entry.
  int32_t class_interface_methods = 0;
  // The 32-bit component class of an array of references, else 0.
  int32_t class_component = 0;
  // The 32-bit class of arrays of this class, or 0 until it exists.
  int32_t class_array_class = 0;
  // A reference to its java.lang.Class, which the collector keeps current.
  int32_t class_mirror = 0;
  // One byte: the JavaKind of an array's elements, else kVoid.
  int32_t class_element_kind = 0;
  // One byte, not zero once the class is fully initialized.
  int32_t class_is_initialized = 0;
  // One byte, not zero for a hidden class.
  int32_t class_is_hidden = 0;
  // 16 bits each: what Class.getModifiers returns, and the class file's own flags.
  int32_t class_modifiers = 0;
  int32_t class_access_flags = 0;
  // The 32-bit superclass, or 0 for Object. An interface has Object.
  int32_t class_super = 0;
  // 32 bits: the size of an instance, or 0 if only the runtime may allocate one.
  int32_t class_instance_size = 0;
  // In a java.lang.Class object: the 32-bit class, or 0 for a primitive type.
  int32_t mirror_class = 0;
  // In a ResolvedMethodName: the 32-bit method.
  int32_t resolved_method_target = 0;
  // In a MemberName, 32 bits: the vtable offset for linkToVirtual, the selector for linkToInterface.
  int32_t member_name_index = 0;

  // Methods.
  // The 64-bit address that a call jumps to.
  int32_t method_entry = 0;
  // 32-bit counters that quick code decrements. It calls the runtime when one turns negative.
  int32_t method_invocation_countdown = 0;
  int32_t method_back_edge_countdown = 0;

  // The thread, which is always in r15.
  // 64 bits. Code calls the runtime when rsp is at or below it; raising it to the maximum requests a
  // safepoint. The host keeps kStackReserve bytes free beneath it.
  int32_t thread_stack_limit = 0;
  int32_t thread_pending_exception = 0;
  // A reference to its java.lang.Thread.
  int32_t thread_object = 0;
  // 64-bit addresses that bound the free part of the allocation buffer, which the host has already zeroed.
  int32_t thread_buffer_top = 0;
  int32_t thread_buffer_end = 0;
  // An array that needs no zeros may reach on to this address. If it passes the end, the end moves with it.
  int32_t thread_buffer_limit = 0;
  // 32 bits, never zero: the state of the xorshift generator of identity hashes.
  int32_t thread_hash_seed = 0;
  // kMaxRuntimeArguments 64-bit slots. The first also carries the result back.
  int32_t thread_runtime_arguments = 0;
  // The 64-bit address of a stub for each RuntimeCall.
  int32_t thread_runtime_stubs = 0;

  // After it stores a reference, code clears the byte at `card table + (address of the slot >> card_shift)`.
  // The table lies below 2 GB. Zero means that there is no barrier.
  int card_shift = 9;
  // For leaf routines that dirty cards themselves: the 64-bit address of the table, in the thread.
  int32_t thread_card_table = 0;

  int SizeLog2(JavaKind kind) const {
    return kind == JavaKind::kReference ? reference_size_log2 : PrimitiveSizeLog2(kind);
  }
};

// A method whose frame would be larger is not compiled, so a frame may be pushed before the limit is checked.
inline constexpr int32_t kStackReserve = 64 << 10;

// An access at a smaller offset from null faults.
inline constexpr int32_t kNullPageSize = 4096;

}  // namespace fathom::host
