// A field of a loaded class. It lives as long as its class.
#pragma once

#include "compiler/bytecode/class_file.h"
#include "compiler/host/metadata.h"

namespace fathom::vm {

class Class;

class Field : public host::Field {
 public:
  static Field* From(const host::Field* field) {
    return static_cast<Field*>(const_cast<host::Field*>(field));
  }

  // Defined in class.h.
  inline Class* owner() const;

  bool Is(bytecode::AccessFlag flag) const { return (access_flags & flag) != 0; }
  // The VM added it for its own use, and Java cannot see it.
  bool is_injected() const { return info == nullptr; }

  const bytecode::FieldInfo* info = nullptr;
  uint16_t access_flags = 0;
};

}  // namespace fathom::vm
