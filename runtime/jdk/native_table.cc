#include "runtime/jdk/native_table.h"

#include <dlfcn.h>

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "runtime/jdk/exports.h"
#include "runtime/jdk/jni/invocation.h"
#include "runtime/jdk/shared_object.h"

namespace fathom::vm {
namespace {

template <typename Visitor>
void ForEachNative(Visitor visit) {
  for (const auto table :
       {ArrayNatives, ClassNatives, ConstantPoolNatives, InvocationNatives, LoaderNatives, ManagementNatives,
        MethodHandleNatives, ModuleNatives, ObjectNatives, ReflectionNatives, SignalNatives, StackNatives,
        SystemNatives, ThreadNatives, UnsafeNatives, JavaVmNatives}) {
    for (const Native& native : table()) visit(native);
  }
}

absl::Status LoadExports() {
  if (dlsym(RTLD_DEFAULT, "JVM_GetProperties") != nullptr) {
    return absl::FailedPreconditionError("another Java VM is loaded in this process");
  }
  std::vector<ExportedFunction> functions;
  ForEachNative([&](const Native& native) {
    if (native.symbol != nullptr) functions.push_back({native.symbol, native.exported});
  });
  return LoadSharedObject("libjvm.so", "SUNWprivate_1.1", functions);
}

}  // namespace

const Native* FindNative(const Method& method) {
  static const auto& by_name = *[] {
    auto* map = new absl::flat_hash_map<absl::string_view, const Native*>;
    ForEachNative([&](const Native& native) {
      if (native.method != nullptr) map->emplace(native.method, &native);
    });
    return map;
  }();
  const auto found = by_name.find(absl::StrCat(method.holder->name, ".", method.name));
  return found == by_name.end() ? nullptr : found->second;
}

absl::Status PublishExports() {
  static const absl::Status& status = *new absl::Status(LoadExports());
  return status;
}

}  // namespace fathom::vm
