// How people name a method: java.lang.Math::sqrt, with a descriptor after it where the name is overloaded.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "compiler/bytecode/class_file.h"

namespace fathom::bytecode {

// The members are modified UTF-8, as in a class file; the text that people see is UTF-8.
struct MethodName {
  // The descriptor may stop after its parameters, as in Math::abs(I).
  static absl::StatusOr<MethodName> Parse(absl::string_view text);

  // The one method that it names. An error lists the overloads or the near matches.
  absl::StatusOr<const MethodInfo*> FindIn(const ClassFile& file) const;

  std::string ToString() const;

  // In internal form.
  std::string holder;
  std::string name;
  // May be empty.
  std::string descriptor;
};

// For a host::Method or anything like it.
template <typename Method>
std::string FullNameOf(const Method& method) {
  return MethodName{std::string(method.holder->name), std::string(method.name),
                    std::string(method.descriptor)}
      .ToString();
}

}  // namespace fathom::bytecode
