#include "runtime/classes/linking.h"

#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/verifier.h"
#include "runtime/classes/access.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/classes/loader_constraints.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/package_access.h"
#include "runtime/threads/thread.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

class VerifierView : public bytecode::ClassHierarchy {
 public:
  VerifierView(Thread* thread, Class* current) : thread_(thread), current_(current) {}

  Handle Current() override { return current_; }
  absl::StatusOr<Handle> Load(absl::string_view name) override {
    if (const Class* klass = LoadClassFor(thread_, current_, name)) return klass;
    return absl::AbortedError("an exception is pending");
  }
  Handle SuperOf(Handle klass) override { return ClassOf(klass)->superclass(); }
  const bytecode::ClassFile& FileOf(Handle klass) override { return *ClassOf(klass)->file; }
  bool IsInCurrentPackage(Handle klass) override { return ClassOf(klass)->package == current_->package; }

 private:
  static const Class* ClassOf(Handle klass) { return static_cast<const Class*>(klass); }

  Thread* thread_;
  Class* current_;
};

bool Verify(Thread* thread, Class* klass) {
  const LoadingOptions& options = loading_options();
  if (klass->is_magic_accessor) return true;
  if (!(klass->loader->is_boot() ? options.verify_boot_classes : options.verify_other_classes)) return true;
  VerifierView view(thread, klass);
  const absl::Status status = bytecode::Verify(*klass->file, view);
  if (status.ok()) return true;
  if (thread->has_exception()) return false;
  return Throw(thread, bytecode::JavaErrorClass(status), status.message());
}

bool ConstrainOverrider(Thread* thread, Class* klass, Method* selected, Method* overridden) {
  Class* selected_holder = selected->owner();
  Class* super = overridden->owner();
  const absl::string_view type =
      ImposeConstraints(selected->descriptor, selected_holder->loader, super->loader);
  if (type.empty()) return true;
  const std::string ending = absl::StrFormat(
      "have different Class objects for the type %s used in the signature", bytecode::ExternalName(type));
  const std::string selected_origin = DescribeOrigin(selected_holder, /*with_parent_loader=*/true);
  const std::string super_origin = DescribeOrigin(super, /*with_parent_loader=*/true);
  if (super->is_interface) {
    return Throw(thread, kLinkageError,
                 absl::StrFormat(
                     "loader constraint violation in interface itable initialization for class %s: when "
                     "selecting method '%s' the class loader %s for super interface %s, and the class "
                     "loader %s of the selected method's %s, %s %s (%s; %s)",
                     klass->ExternalName(), overridden->PrettyName(), super->loader->Describe(),
                     super->ExternalName(), selected_holder->loader->Describe(), selected_holder->KindName(),
                     selected_holder->ExternalName(), ending, super_origin, selected_origin));
  }
  return Throw(
      thread, kLinkageError,
      absl::StrFormat("loader constraint violation for class %s: when selecting overriding method '%s' the "
                      "class loader %s of the selected method's type %s and the class loader %s for its "
                      "super type %s %s (%s; %s)",
                      klass->ExternalName(), selected->PrettyName(), selected_holder->loader->Describe(),
                      selected_holder->ExternalName(), super->loader->Describe(), super->ExternalName(),
                      ending, selected_origin, super_origin));
}

// JVMS 5.4.2.
bool ConstrainOverriders(Thread* thread, Class* klass) {
  if (klass->loader->is_boot() || klass->is_interface) return true;
  const std::span<uint32_t> inherited = klass->superclass()->vtable();
  for (size_t slot = 0; slot < inherited.size(); ++slot) {
    if (klass->vtable()[slot] == inherited[slot]) continue;
    if (!ConstrainOverrider(thread, klass, Method::At(klass->vtable()[slot]), Method::At(inherited[slot]))) {
      return false;
    }
  }
  for (const host::Class* implemented : klass->interfaces) {
    for (Method& method : Class::From(implemented)->methods) {
      if (method.is_statically_bound || !NeedsConstraints(method.descriptor)) continue;
      Method* selected = Select(klass, &method).method;
      if (selected != nullptr && !ConstrainOverrider(thread, klass, selected, &method)) return false;
    }
  }
  return true;
}

// Before version 53 any method of a class may assign its final fields.
void DistrustReassignedFinals(Class* klass) {
  using bytecode::Bytecode;
  if (klass->file->major_version >= 53) return;
  for (const Method& method : klass->methods) {
    if (method.code == nullptr) continue;
    for (const bytecode::Instruction instruction : bytecode::BytecodeStream(method.code->bytes)) {
      const bool may_reassign =
          (instruction.op() == Bytecode::kPutstatic && !method.is_class_initializer()) ||
          (instruction.op() == Bytecode::kPutfield && !method.is_constructor());
      if (!may_reassign) continue;
      const bytecode::MemberRef member = klass->file->pool.MemberAt(instruction.pool_index());
      if (Field* field = klass->DeclaredField(member.name, member.descriptor)) {
        field->is_trusted_final = false;
      }
    }
  }
}

}  // namespace

// Threads may link one class side by side: each step can be repeated, and so none needs a lock.
bool LinkClass(Thread* thread, Class* klass) {
  if (klass->is_linked()) return true;
  if (!thread->CheckStack()) return false;
  if (klass->super != nullptr && !LinkClass(thread, klass->superclass())) return false;
  for (Class* interface : klass->direct_interfaces) {
    if (!LinkClass(thread, interface)) return false;
  }
  if (!Verify(thread, klass) || !ConstrainOverriders(thread, klass)) return false;
  DistrustReassignedFinals(klass);
  AddToHierarchy(klass);
  OnClassAdded(thread, klass);
  ClassState loaded = ClassState::kLoaded;
  klass->state.compare_exchange_strong(loaded, ClassState::kLinked);
  return true;
}

}  // namespace fathom::vm
