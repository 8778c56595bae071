// A row of the table of intrinsics, and how rows are spelt:
//
//   Node* Sqrt(LibraryCallKit& kit, Node* value) { return kit.Unary(Op::kSqrt, value); }
//   kMath.Expand<Sqrt>("_dsqrt", "sqrt", "(D)D", "SqrtD")
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/strings/string_view.h"
#include "compiler/host/target.h"

namespace fathom::ir {
class Node;
}  // namespace fathom::ir

namespace fathom::intrinsics {

class LibraryCallKit;

// Who takes care of a method.
enum class How : uint8_t {
  kExpanded,  // Its row's function builds nodes.
  kPass,      // The optimizer knows it.
  kRuntime,   // The runtime does.
  kBytecode,  // It is compiled as any other, which is no slower.
};

// The strings must outlive the registry that holds the row.
struct Intrinsic {
  using Expansion = ir::Node* (*)(LibraryCallKit&, std::span<ir::Node* const> arguments);

  // HotSpot's, where it has one. Several rows may share an id.
  absl::string_view id;
  absl::string_view class_name;
  absl::string_view name;
  absl::string_view descriptor;
  absl::string_view family;
  How how = How::kExpanded;
  // The nodes that it builds or, if it builds none, why.
  absl::string_view note;
  Expansion expand = nullptr;
  // The arguments that `expand` takes, with any receiver.
  size_t arity = 0;
  // The ids, separated by commas, of the intrinsics that do its work when it is off.
  absl::string_view fallback = {};
  host::Target needs = {};
  bool needs_heap = true;
  bool is_quick = true;

  constexpr Intrinsic Needs(host::CpuFeature feature) const {
    Intrinsic row = *this;
    row.needs.features |= 1U << static_cast<int>(feature);
    return row;
  }
  constexpr Intrinsic FallsBackOn(absl::string_view ids) const {
    Intrinsic row = *this;
    row.fallback = ids;
    return row;
  }
  // The quick tier leaves it alone.
  constexpr Intrinsic OptimizingOnly() const {
    Intrinsic row = *this;
    row.is_quick = false;
    return row;
  }
};

namespace internal {

template <auto kFunction>
struct Unpacker;

template <typename... Nodes, ir::Node* (*kFunction)(LibraryCallKit&, Nodes...)>
struct Unpacker<kFunction> {
  static constexpr size_t kArity = sizeof...(Nodes);

  static ir::Node* Call(LibraryCallKit& kit, std::span<ir::Node* const> arguments) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return kFunction(kit, arguments[kIndex]...);
    }(std::index_sequence_for<Nodes...>());
  }
};

constexpr size_t CountParameters(absl::string_view descriptor) {
  size_t count = 0;
  for (size_t i = 1; descriptor[i] != ')'; ++i, ++count) {
    while (descriptor[i] == '[') ++i;
    if (descriptor[i] != 'L') continue;
    while (descriptor[i] != ';') ++i;
  }
  return count;
}

// Not constexpr, so reaching it fails the build.
void DescriptorDisagreesWithFunction();

}  // namespace internal

// A class, with what its rows share.
struct Holder {
  absl::string_view class_name;
  absl::string_view family;
  bool needs_heap = true;

  // `kFunction` takes the kit and a Node* for each argument, and yields the result or null.
  template <auto kFunction>
  consteval Intrinsic Expand(absl::string_view id, absl::string_view name, absl::string_view descriptor,
                             absl::string_view builds) const {
    using Unpacker = internal::Unpacker<kFunction>;
    const size_t receivers = Unpacker::kArity - internal::CountParameters(descriptor);
    if (receivers > 1) internal::DescriptorDisagreesWithFunction();
    Intrinsic row = LeaveTo(How::kExpanded, id, name, descriptor, builds);
    row.expand = Unpacker::Call;
    row.arity = Unpacker::kArity;
    return row;
  }

  constexpr Intrinsic LeaveTo(How how, absl::string_view id, absl::string_view name,
                              absl::string_view descriptor, absl::string_view note) const {
    Intrinsic row = {id, class_name, name, descriptor, family, how, note};
    row.needs_heap = needs_heap;
    return row;
  }
};

// For Holder::needs_heap: the rows also serve a host without one.
inline constexpr bool kAnyHost = false;

}  // namespace fathom::intrinsics
