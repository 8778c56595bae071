// Overriding (JVMS 5.4.5), and the vtable that follows from it. Interfaces' methods have no place in a
// vtable.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/bytecode/class_file.h"
#include "runtime/classes/class.h"

namespace fathom::vm {

// Planned before the class exists, since the vtable is part of it.
class VtablePlan {
 public:
  VtablePlan(const bytecode::ClassFile& file, Class* super, const Package* package);

  uint32_t length() const { return length_; }
  // A final method that the class would override; null if there is none.
  Method* overridden_final_method() const { return overridden_final_method_; }
  uint32_t signature_hash(size_t method_index) const { return hashes_[method_index]; }

  // Fills the vtable and the methods' offsets.
  void Apply(Class* klass) const;

 private:
  struct Assignment {
    uint32_t slot;
    uint32_t method_index;
  };

  bool OverridesSlot(uint32_t slot) const;

  Class* super_;
  const Package* package_;
  uint32_t length_;
  Method* overridden_final_method_ = nullptr;
  std::vector<uint32_t> hashes_;
  std::vector<Assignment> assignments_;
};

}  // namespace fathom::vm
