// The host's records as lines of words, and back. A record is named by its number, from 1, and 0 is null.
// A string is in base 64 if it is not plain.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/host/host.h"
#include "compiler/support/arena.h"

namespace fathom::replay {

// What is written of each structure. Every member that the compiler reads must be here.
inline auto MembersOf(host::Class& c) {
  return std::tie(c.name, c.super, c.interfaces, c.element_kind, c.component, c.instance_fields,
                  c.instance_size, c.display_index, c.supertype_hash, c.is_final, c.is_interface,
                  c.is_abstract, c.has_finalizer, c.is_reference_object, c.file);
}
inline auto MembersOf(host::Field& f) {
  return std::tie(f.holder, f.name, f.descriptor, f.kind, f.offset, f.is_static, f.is_final, f.is_volatile,
                  f.is_trusted_final, f.is_stable);
}
inline auto MembersOf(host::Method& m) {
  return std::tie(m.holder, m.name, m.descriptor, m.parameters, m.result, m.code, m.vtable_offset,
                  m.intrinsic, m.linker, m.is_static, m.is_synchronized, m.is_native, m.is_abstract,
                  m.is_statically_bound, m.force_inline, m.dont_inline);
}
inline auto MembersOf(host::Object& o) { return std::tie(o.klass, o.length, o.mirrored); }
inline auto MembersOf(host::Constant& c) { return std::tie(c.kind, c.bits, c.object); }
inline auto MembersOf(host::CallLink& l) { return std::tie(l.method, l.named_class, l.appendix, l.selector); }
inline auto MembersOf(host::Profile& p) { return std::tie(p.first_cell, p.cells); }
inline auto MembersOf(host::Capabilities& c) {
  return std::tie(c.deoptimization, c.safepoints, c.implicit_null_checks);
}

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Structure = requires(T& value) { MembersOf(value); };

// Reading what is malformed abandons the work at hand: see recovery.h.
class Records {
 public:
  // Yields a line for each record that has been named, and for each that those name in turn.
  std::vector<std::string> Lines();
  // The reverse, on an empty table.
  void Load(std::span<const absl::string_view> lines);
  // Of the methods that were loaded.
  std::span<host::Method* const> methods() const { return methods_; }

  template <typename... Values>
  std::string ToWords(const Values&... values) {
    words_.clear();
    (Write(values), ...);
    return words_;
  }

  // What the values point to lives as long as this table.
  template <typename... Values>
  void FromWords(absl::string_view words, Values&... values) {
    rest_ = words;
    (Read(values), ...);
    Require(rest_.empty());
  }

 private:
  using Record =
      std::variant<const host::Class*, const host::Field*, const host::Method*, const host::Object*>;

  static void Require(bool is_well_formed);
  absl::string_view TakeWord();
  int64_t TakeNumber();
  int64_t NumberOf(Record record);
  template <typename T>
  T* Make();

  void Write(Scalar auto value) { absl::StrAppend(&words_, " ", static_cast<int64_t>(value)); }
  template <Scalar T>
  void Read(T& value) {
    value = static_cast<T>(TakeNumber());
  }

  void Write(Structure auto value) {
    std::apply([this](const auto&... members) { (this->Write(members), ...); }, MembersOf(value));
  }
  void Read(Structure auto& value) {
    std::apply([this](auto&... members) { (this->Read(members), ...); }, MembersOf(value));
  }

  template <Structure T>
  void Write(const T* record) {
    Write(record == nullptr ? 0 : NumberOf(record));
  }
  template <Structure T>
  void Read(const T*& record) {
    const auto number = static_cast<size_t>(TakeNumber());
    Require(number == 0 ||
            (number <= records_.size() && std::holds_alternative<const T*>(records_[number - 1])));
    record = number == 0 ? nullptr : std::get<const T*>(records_[number - 1]);
  }

  template <typename T>
  void Write(std::span<T> values) {
    Write(values.size());
    for (const T& value : values) Write(value);
  }
  template <typename T>
  void Read(std::span<T>& values) {
    const auto count = static_cast<size_t>(TakeNumber());
    Require(count <= rest_.size());
    const auto elements = arena_.NewArray<std::remove_const_t<T>>(count);
    for (auto& element : elements) Read(element);
    values = elements;
  }

  template <typename T>
  void Write(const std::optional<T>& value) {
    Write(value.has_value());
    if (value.has_value()) Write(*value);
  }
  template <typename T>
  void Read(std::optional<T>& value) {
    if (TakeNumber() != 0) Read(value.emplace());
  }

  void Write(absl::string_view text);
  void Read(absl::string_view& text);
  // A profile keeps changing, so it is written in place, as it is at that moment.
  void Write(const host::Profile* profile);
  void Read(const host::Profile*& profile);
  void Write(const bytecode::ClassFile* file);
  void Read(const bytecode::ClassFile*& file);
  // As a place in the class file that holds `method_`.
  void Write(const bytecode::Code* code);
  void Read(const bytecode::Code*& code);

  std::vector<Record> records_;
  absl::flat_hash_map<Record, int64_t> numbers_;
  std::string words_;
  absl::string_view rest_;
  // The method that is being written or read.
  const host::Method* method_ = nullptr;

  Arena arena_;
  std::vector<host::Method*> methods_;
  std::vector<std::unique_ptr<bytecode::ClassFile>> files_;
};

}  // namespace fathom::replay
