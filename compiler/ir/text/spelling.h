// How types, constants and attributes are written in text IR. docs/internals/ir.md has the grammar.
#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "compiler/ir/graph.h"

namespace fathom::ir {

inline constexpr int kTextIrVersion = 1;

inline constexpr const char* kOrderNames[] = {"plain", "opaque", "release", "volatile"};
inline constexpr const char* kRoundingNames[] = {"rint", "floor", "ceil"};

// The members of Layout that the graph's meaning depends on.
struct LayoutMember {
  const char* name;
  int32_t host::Layout::* member;
};
inline constexpr LayoutMember kLayoutMembers[] = {
    {"reference_size_log2", &host::Layout::reference_size_log2},
    {"class_component", &host::Layout::class_component},
    {"class_mirror", &host::Layout::class_mirror},
    {"class_element_kind", &host::Layout::class_element_kind},
    {"class_super", &host::Layout::class_super},
    {"mirror_class", &host::Layout::mirror_class},
};

// The words that may follow a declaration.
template <typename Record>
struct Flag {
  const char* word;
  bool Record::* member;
};
inline constexpr Flag<host::Class> kClassFlags[] = {
    {"final", &host::Class::is_final},
    {"interface", &host::Class::is_interface},
    {"abstract", &host::Class::is_abstract},
    {"finalizer", &host::Class::has_finalizer},
    {"reference", &host::Class::is_reference_object},
};
inline constexpr Flag<host::Field> kFieldFlags[] = {
    {"static", &host::Field::is_static},     {"final", &host::Field::is_final},
    {"volatile", &host::Field::is_volatile}, {"trusted", &host::Field::is_trusted_final},
    {"stable", &host::Field::is_stable},
};
inline constexpr Flag<host::Method> kMethodFlags[] = {
    {"static", &host::Method::is_static},
    {"synchronized", &host::Method::is_synchronized},
    {"native", &host::Method::is_native},
    {"bound", &host::Method::is_statically_bound},
};

// Spells things, and collects the declarations that what it has spelt needs.
class Speller {
 public:
  // Declarations are collected only with a host.
  explicit Speller(host::Host* host = nullptr) : host_(host) {}

  std::string TypeText(const Type* type);
  // Without its brackets; empty if the node has none.
  std::string AttributeText(const Graph& graph, const Node& node);
  std::string Name(const host::Class& klass);
  std::string Name(const host::Method& method);

  // Each comes after those that it names.
  const std::string& declarations() const { return declarations_; }

 private:
  std::string ConstantText(const Type* type);
  std::string AccessText(const Graph& graph, const Node& node);
  std::string RoutineText(const Graph& graph, const Routine& routine);
  std::string SliceText(const Graph& graph, Slice slice);
  std::string Name(const host::Field& field);
  std::string Name(const host::Object& object);
  bool NeedsDeclaring(const void* record) { return host_ != nullptr && declared_.insert(record).second; }
  size_t NumberOf(const void* identity) { return numbers_.emplace(identity, numbers_.size()).first->second; }

  host::Host* const host_;
  std::string declarations_;
  absl::flat_hash_set<const void*> declared_;
  // Of constant and virtual objects, in the order in which they were met.
  absl::flat_hash_map<const void*, size_t> numbers_;
};

}  // namespace fathom::ir
