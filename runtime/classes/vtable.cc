#include "runtime/classes/vtable.h"

#include <algorithm>
#include <cstdint>

#include "absl/container/inlined_vector.h"

namespace fathom::vm {

using bytecode::MethodInfo;

VtablePlan::VtablePlan(const bytecode::ClassFile& file, Class* super, const Package* package)
    : super_(super), package_(package), length_(super == nullptr ? 0 : super->vtable_length) {
  absl::InlinedVector<uint32_t, 128> inherited_hashes(length_);
  for (uint32_t slot = 0; slot < length_; ++slot) {
    inherited_hashes[slot] = Method::At(super->vtable()[slot])->signature_hash;
  }
  const bool is_interface = file.Is(bytecode::kAccInterface);
  hashes_.reserve(file.methods.size());
  for (uint32_t index = 0; index < file.methods.size(); ++index) {
    const MethodInfo& method = file.methods[index];
    const uint32_t hash = hashes_.emplace_back(HashSignature(method.name, method.descriptor));
    if (method.Is(bytecode::kAccStatic) || method.Is(bytecode::kAccPrivate) || method.name[0] == '<') {
      continue;
    }

    // Package-private methods of one signature may have several slots, and one method may override them all.
    bool overrides = false;
    for (uint32_t slot = 0; slot < inherited_hashes.size(); ++slot) {
      if (inherited_hashes[slot] != hash) continue;
      Method* inherited = Method::At(super->vtable()[slot]);
      if (inherited->name != method.name || inherited->descriptor != method.descriptor) continue;
      if (!OverridesSlot(slot)) continue;
      if (inherited->Is(bytecode::kAccFinal)) overridden_final_method_ = inherited;
      if (!is_interface) assignments_.push_back({slot, index});
      overrides = true;
    }
    // What overrides those methods need not override a package-private one, so that needs a slot of its own.
    const bool is_package_private = !method.Is(bytecode::kAccPublic) && !method.Is(bytecode::kAccProtected);
    if ((!overrides || is_package_private) && !is_interface && !file.Is(bytecode::kAccFinal)) {
      assignments_.push_back({length_++, index});
    }
  }
}

// Overriding is transitive, so any method that has had the slot will do.
bool VtablePlan::OverridesSlot(uint32_t slot) const {
  for (Class* klass = super_; klass != nullptr && slot < klass->vtable_length; klass = klass->superclass()) {
    const Method* method = Method::At(klass->vtable()[slot]);
    if (method->Is(bytecode::kAccPublic) || method->Is(bytecode::kAccProtected)) return true;
    if (method->owner()->package == package_) return true;
  }
  return false;
}

void VtablePlan::Apply(Class* klass) const {
  if (super_ != nullptr) {
    std::copy_n(super_->vtable().begin(), super_->vtable_length, klass->vtable().begin());
  }
  for (const auto [slot, method_index] : assignments_) {
    Method& method = klass->methods[method_index];
    klass->vtable()[slot] = method.address();
    method.vtable_offset = static_cast<int32_t>(sizeof(Class) + slot * sizeof(uint32_t));
  }
}

}  // namespace fathom::vm
