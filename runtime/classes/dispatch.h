// Selection (JVMS 5.4.6): which method a call reaches on a given receiver. Nothing here stops at a safepoint.
//
// A class's method is found in the vtable. An interface's is found by its selector, in a table that each
// receiver class fills as calls are made. Where selection fails, the result is a method that throws the
// error.
#pragma once

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "runtime/classes/class.h"

namespace fathom::vm {

// Names an interface's method in interface method tables. Never 0.
uint32_t SelectorOf(const Method* interface_method);
// The same for an invokevirtual that resolved to it. Unlike invokeinterface, that may select a method that is
// not public.
uint32_t VirtualSelectorOf(const Method* interface_method);

// Selects, and fills the table's entry. This is RuntimeCall::kLookupInterfaceMethod.
Method* LookUpInterfaceMethod(Class* receiver, uint32_t selector);

inline Method* InterfaceMethodAt(Class* receiver, uint32_t selector) {
  const uint64_t table = receiver->interface_methods.load(std::memory_order_acquire);
  const auto* entries = reinterpret_cast<const std::atomic<uint64_t>*>(table & UINT32_MAX);
  const uint64_t entry = entries[selector & (table >> 32)].load(std::memory_order_acquire);
  if (static_cast<uint32_t>(entry) == selector) [[likely]]
    return Method::At(entry >> 32);
  return LookUpInterfaceMethod(receiver, selector);
}

// For a method of any kind. `receiver` is a subtype of its class, unless that is an interface.
Method* SelectMethod(Class* receiver, Method* resolved);

// Why selection failed, or kNone.
enum class SelectionError : uint8_t { kNone, kNotImplemented, kAbstract, kNotPublic, kConflict };

struct Selection {
  // Null if no single method was found.
  Method* method = nullptr;
  SelectionError error = SelectionError::kNone;
};

// The search itself, which takes no lock and fills no table.
Selection Select(Class* receiver, Method* resolved);

// The maximally specific superinterface methods (JVMS 5.4.3.3), abstract or not.
absl::InlinedVector<Method*, 2> MostSpecificInterfaceMethods(Class* klass, absl::string_view name,
                                                             absl::string_view descriptor);

// Whether a selected method is one that only throws.
inline bool IsSelectionFailure(const Method* selected) {
  return selected->kind == MethodKind::kAbstract || selected->kind == MethodKind::kDispatcher;
}

// A statically bound stand-in for an interface's method: it selects on its receiver as invokevirtual does,
// then calls or throws.
Method* DispatcherOf(Method* interface_method);

// Throws what a call of `resolved` on `receiver` throws when selection fails.
void ThrowSelectionError(Thread* thread, Class* receiver, Method* resolved);
void ThrowNotImplemented(Thread* thread, Class* receiver, Class* interface);

}  // namespace fathom::vm
