#include "runtime/classes/class.h"

#include <string>

#include "absl/hash/hash.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/module.h"

namespace fathom::vm {

uint32_t HashSignature(absl::string_view name, absl::string_view descriptor) {
  // Overloads nearly always differ in length, so the descriptor's text need not be read.
  return static_cast<uint32_t>(absl::Hash<absl::string_view>()(name) + descriptor.size());
}

std::string Method::PrettyName() const {
  return bytecode::PrettyMethod(owner()->ExternalName(), name, descriptor);
}

Method* Class::DeclaredMethod(absl::string_view method_name, absl::string_view descriptor) const {
  for (Method& method : methods) {
    if (method.name == method_name && (descriptor.empty() || method.descriptor == descriptor)) return &method;
  }
  return nullptr;
}

Field* Class::DeclaredField(absl::string_view field_name, absl::string_view descriptor) const {
  for (Field& field : fields) {
    if (field.name == field_name && (descriptor.empty() || field.descriptor == descriptor)) return &field;
  }
  return nullptr;
}

std::string Class::ExternalName() const {
  std::string external = bytecode::ExternalName(name);
  if (From(this)->bottom_class()->is_hidden) external[external.rfind('+')] = '/';
  return external;
}

const char* Class::KindName() const {
  if (is_interface) return "interface";
  return is_abstract ? "abstract class" : "class";
}

Module* Class::module() const { return package->module; }

}  // namespace fathom::vm
