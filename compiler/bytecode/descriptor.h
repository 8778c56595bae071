// Field and method descriptors, and class names. All but the IsValid functions expect valid input.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "compiler/bytecode/java_kind.h"

namespace fathom::bytecode {

// The field descriptor that `text` starts with.
inline absl::string_view FirstType(absl::string_view text) {
  size_t end = 0;
  while (text[end] == '[') ++end;
  if (text[end] == 'L') end = text.find(';', end);
  return {text.data(), end + 1};
}

// for (absl::string_view type : Parameters("(I[JLjava/lang/String;)V")) ...
class Parameters {
 public:
  explicit Parameters(absl::string_view method_descriptor) : rest_(method_descriptor.substr(1)) {}

  Parameters begin() const { return *this; }
  char end() const { return ')'; }
  bool operator!=(char closing) const { return rest_.front() != closing; }
  absl::string_view operator*() const { return FirstType(rest_); }
  void operator++() { rest_.remove_prefix(FirstType(rest_).size()); }

 private:
  absl::string_view rest_;
};

absl::string_view ReturnType(absl::string_view method_descriptor);
JavaKind ReturnKind(absl::string_view method_descriptor);

// Neither counts a receiver.
int ParameterCount(absl::string_view method_descriptor);
int ParameterSlots(absl::string_view method_descriptor);

std::vector<JavaKind> ParameterKinds(absl::string_view method_descriptor, bool has_receiver);

// The internal name of a reference type: "Ljava/lang/String;" gives "java/lang/String", and "[I" stays.
inline absl::string_view ClassNameOf(absl::string_view type) {
  return type.front() == 'L' ? type.substr(1, type.size() - 2) : type;
}
// The reverse.
std::string DescriptorOfClass(absl::string_view internal_name);

// "java/lang/String" gives "java/lang", and a class of the unnamed package "".
absl::string_view PackageOf(absl::string_view internal_name);

// Between "java/lang/String" and "java.lang.String".
std::string ExternalName(absl::string_view internal_name);
std::string InternalName(absl::string_view external_name);

// As Java source spells them: "java.lang.String[]", and "int Demo.sum(int[], int)".
std::string PrettyType(absl::string_view type);
std::string PrettyMethod(absl::string_view holder, absl::string_view name, absl::string_view descriptor);

// The rules of class file version 49 and later. A class name may be an array's.
bool IsValidClassName(absl::string_view name);
bool IsValidFieldDescriptor(absl::string_view descriptor);
bool IsValidMethodDescriptor(absl::string_view descriptor);

}  // namespace fathom::bytecode
