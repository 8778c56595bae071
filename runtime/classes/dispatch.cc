#include "runtime/classes/dispatch.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/class_builder.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"

namespace fathom::vm {
namespace {

// A selector is the method's address, scrambled reversibly so that its low bits are well spread.
constexpr uint32_t kScramble = 0x9e3779b1;
constexpr uint32_t kUnscramble = 0x0e8b2f51;
constexpr int kRotation = 14;
static_assert(kScramble * kUnscramble == 1);
// A method is aligned, so this bit of its address is free.
constexpr uint32_t kVirtualBit = 1;

// A table doubles until it has no collision, up to this size. Then the newer entry wins.
constexpr size_t kMaxInterfaceTableSize = 1 << kRotation;

using InterfaceTable = std::span<std::atomic<uint64_t>>;

uint32_t Scramble(uint32_t address) { return std::rotl(address * kScramble, kRotation); }
uint32_t Unscramble(uint32_t selector) { return std::rotr(selector, kRotation) * kUnscramble; }

uint32_t SelectorIn(uint64_t entry) { return static_cast<uint32_t>(entry); }

void AddInterfaceEntry(Class* receiver, uint64_t added) {
  const std::lock_guard lock(MetadataLock());
  const uint64_t word = receiver->interface_methods.load(std::memory_order_relaxed);
  InterfaceTable table(FromLowAddress<std::atomic<uint64_t>>(static_cast<uint32_t>(word)), (word >> 32) + 1);
  const auto slot_of = [](InterfaceTable in, uint64_t entry) -> auto& { return in[entry & (in.size() - 1)]; };

  // The first table, of one entry, is shared by all classes.
  size_t size = std::max<size_t>(table.size(), 8);
  if (const uint64_t rival = slot_of(table, added); rival != 0 && rival != added) {
    const size_t separating = size_t{2} << std::countr_zero(SelectorIn(rival) ^ SelectorIn(added));
    if (separating <= kMaxInterfaceTableSize) size = separating;
  }
  if (size != table.size()) {
    const InterfaceTable grown = receiver->space().NewArray<std::atomic<uint64_t>>(size);
    for (const uint64_t entry : table) {
      if (entry != 0) slot_of(grown, entry).store(entry, std::memory_order_relaxed);
    }
    table = grown;
  }
  slot_of(table, added).store(added, std::memory_order_release);
  receiver->interface_methods.store(LowAddress(table.data()) | (size - 1) << 32, std::memory_order_release);
}

Method* OverridableMethod(const Class* klass, absl::string_view name, absl::string_view descriptor) {
  Method* method = klass->DeclaredMethod(name, descriptor);
  return method == nullptr || method->is_static || method->Is(bytecode::kAccPrivate) ? nullptr : method;
}

Selection Found(Method* method) {
  return {method, method->is_abstract ? SelectionError::kAbstract : SelectionError::kNone};
}

Selection SelectThroughInterface(Class* receiver, Method* resolved) {
  if (!receiver->IsSubtypeOf(resolved->owner())) return {nullptr, SelectionError::kNotImplemented};
  for (Class* klass = receiver; klass != nullptr; klass = klass->superclass()) {
    Method* method = OverridableMethod(klass, resolved->name, resolved->descriptor);
    if (method == nullptr) continue;
    return method->Is(bytecode::kAccPublic) ? Found(method) : Selection{method, SelectionError::kNotPublic};
  }
  Selection selection = {nullptr, SelectionError::kAbstract};
  for (Method* method : MostSpecificInterfaceMethods(receiver, resolved->name, resolved->descriptor)) {
    if (method->is_abstract) continue;
    if (selection.method != nullptr) return {nullptr, SelectionError::kConflict};
    selection = Found(method);
  }
  return selection;
}

Method* BuildStandIn(Class* holder, Method* interface_method, MethodKind kind) {
  Method* stand_in = BuildSyntheticMethod(holder, interface_method->name, interface_method->descriptor,
                                          bytecode::kAccPublic, kind);
  stand_in->counterpart = interface_method;
  return stand_in;
}

std::string DescribeMissingImplementation(Class* receiver, Method* resolved, Method* selected) {
  std::string signature = resolved->PrettyName();
  const std::string holder = resolved->owner()->ExternalName();
  signature.erase(signature.find(' ') + 1, holder.size() + 1);
  std::string message = absl::StrFormat(
      "Receiver class %s does not define or inherit an implementation of the resolved method '%s%s' of %s "
      "%s.",
      receiver->ExternalName(), resolved->is_abstract ? "abstract " : "", signature,
      resolved->owner()->KindName(), holder);
  if (selected != nullptr && selected != resolved) {
    absl::StrAppend(&message, " Selected method is 'abstract ", selected->PrettyName(), "'.");
  }
  return message;
}

std::string DescribeConflict(Class* receiver, Method* resolved) {
  std::string message = "Conflicting default methods:";
  for (const Method* method : MostSpecificInterfaceMethods(receiver, resolved->name, resolved->descriptor)) {
    if (!method->is_abstract) absl::StrAppend(&message, " ", method->holder->name, ".", method->name);
  }
  return message;
}

}  // namespace

uint32_t SelectorOf(const Method* interface_method) { return Scramble(interface_method->address()); }

uint32_t VirtualSelectorOf(const Method* interface_method) {
  return Scramble(interface_method->address() | kVirtualBit);
}

absl::InlinedVector<Method*, 2> MostSpecificInterfaceMethods(Class* klass, absl::string_view name,
                                                             absl::string_view descriptor) {
  absl::InlinedVector<Method*, 2> best;
  for (const host::Class* implemented : klass->interfaces) {
    Class* interface = Class::From(implemented);
    Method* method = OverridableMethod(interface, name, descriptor);
    if (method == nullptr) continue;
    const auto hides_it = [&](const Method* other) { return other->owner()->IsSubtypeOf(interface); };
    const auto is_hidden_by_it = [&](const Method* other) { return interface->IsSubtypeOf(other->owner()); };
    if (std::any_of(best.begin(), best.end(), hides_it)) continue;
    best.erase(std::remove_if(best.begin(), best.end(), is_hidden_by_it), best.end());
    best.push_back(method);
  }
  return best;
}

Selection Select(Class* receiver, Method* resolved) {
  if (resolved->is_statically_bound) return Found(resolved);
  if (resolved->vtable_offset != 0) return Found(receiver->VirtualMethodAt(resolved->vtable_offset));
  return SelectThroughInterface(receiver, resolved);
}

Method* LookUpInterfaceMethod(Class* receiver, uint32_t selector) {
  const uint32_t address = Unscramble(selector);
  Method* resolved = Method::At(address & ~kVirtualBit);
  auto [selected, error] = SelectThroughInterface(receiver, resolved);
  if (error != SelectionError::kNone && error != SelectionError::kNotPublic) return DispatcherOf(resolved);
  if (error == SelectionError::kNotPublic && (address & kVirtualBit) == 0) {
    selected = BuildStandIn(receiver, resolved, MethodKind::kAbstract);
  }
  AddInterfaceEntry(receiver, uint64_t{selected->address()} << 32 | selector);
  return selected;
}

Method* SelectMethod(Class* receiver, Method* resolved) {
  if (resolved->is_statically_bound) return resolved;
  if (resolved->vtable_offset != 0) return receiver->VirtualMethodAt(resolved->vtable_offset);
  return InterfaceMethodAt(receiver, SelectorOf(resolved));
}

Method* DispatcherOf(Method* interface_method) {
  if (Method* existing = interface_method->counterpart.load(std::memory_order_acquire)) return existing;
  Method* dispatcher = BuildStandIn(interface_method->owner(), interface_method, MethodKind::kDispatcher);
  Method* winner = nullptr;
  return interface_method->counterpart.compare_exchange_strong(winner, dispatcher) ? dispatcher : winner;
}

void ThrowNotImplemented(Thread* thread, Class* receiver, Class* interface) {
  Throw(thread, kIncompatibleClassChangeError,
        absl::StrFormat("Class %s does not implement the requested interface %s", receiver->ExternalName(),
                        interface->ExternalName()));
}

void ThrowSelectionError(Thread* thread, Class* receiver, Method* resolved) {
  const Selection selection = Select(receiver, resolved);
  switch (selection.error) {
    case SelectionError::kNotImplemented: return ThrowNotImplemented(thread, receiver, resolved->owner());
    case SelectionError::kConflict:
      Throw(thread, kIncompatibleClassChangeError, DescribeConflict(receiver, resolved));
      return;
    case SelectionError::kNotPublic:
      Throw(thread, kIllegalAccessError,
            absl::StrCat("'", bytecode::PrettyMethod(receiver->name, resolved->name, resolved->descriptor),
                         "'"));
      return;
    // With no error, an abstract method was called directly.
    case SelectionError::kNone:
    case SelectionError::kAbstract:
      Throw(thread, kAbstractMethodError,
            DescribeMissingImplementation(
                receiver, resolved, selection.error == SelectionError::kNone ? nullptr : selection.method));
      return;
  }
}

}  // namespace fathom::vm
