#include "runtime/classes/user_code.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/module.h"

namespace fathom::vm {
namespace {

// Without a module path, only the JDK's classes are in named modules.
bool BelongsToJdk(const Class* klass) { return klass->module()->is_named(); }

bool HasUserInitializer(const host::Class* type) {
  const Class* const klass = Class::From(type);
  return !klass->is_initialized && !BelongsToJdk(klass) && klass->DeclaredMethod("<clinit>") != nullptr;
}

}  // namespace

bool InitializingRunsUserCode(const Class* klass) {
  for (const host::Class* link = klass; link != nullptr; link = link->super) {
    if (HasUserInitializer(link)) return true;
  }
  return std::ranges::any_of(klass->interfaces, HasUserInitializer);
}

bool LinkingRunsUserCode(Thread* thread, const Method* method, int bci) {
  const bytecode::ClassFile& file = *method->holder->file;
  const bytecode::DynamicRef site =
      file.pool.DynamicAt(bytecode::Instruction(method->code->bytes, bci).pool_index());
  const int bootstrap =
      file.pool.MethodHandleAt(file.bootstrap_methods[site.bootstrap_index].method_handle_index).member_index;
  if (!absl::StartsWith(file.pool.MemberAt(bootstrap).class_name, "java/lang/")) return true;
  // Making a lambda's class initializes the interfaces that have default methods.
  const absl::string_view type = bytecode::ReturnType(site.descriptor);
  if (type[0] != 'L') return false;
  const Class* const result = LoadClass(thread, method->owner()->loader, bytecode::ClassNameOf(type));
  return result == nullptr || InitializingRunsUserCode(result);
}

}  // namespace fathom::vm
