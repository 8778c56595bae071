#include "tools/cli/java_calls.h"

#include "compiler/bytecode/modified_utf8.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/loading.h"
#include "runtime/heap/heap.h"

namespace fathom::cli {

using vm::Ref;
using vm::Thread;

Ref CallStatic(Thread* thread, const char* klass, const char* name, const char* descriptor,
               std::initializer_list<vm::Value> arguments) {
  // A class that has to be loaded would move the arguments; these are loaded as the VM boots.
  return vm::CallStatic(thread, vm::LoadBootClass(thread, klass), name, descriptor, arguments).AsRef();
}

Ref CallOn(Thread* thread, Ref receiver, const char* name, const char* descriptor) {
  return thread->has_exception() || !receiver ? Ref()
                                              : vm::CallVirtual(thread, name, descriptor, {receiver}).AsRef();
}

Ref ConstructFromString(Thread* thread, const char* class_name, const std::string& text) {
  vm::Class* const klass = vm::LoadBootClass(thread, class_name);
  return vm::Construct(thread, klass, "(Ljava/lang/String;)V", {NewJavaString(thread, text)});
}

Ref NewArrayOf(Thread* thread, const char* class_name, size_t length) {
  return vm::AllocateArray(thread, vm::ArrayClassOf(thread, vm::LoadBootClass(thread, class_name)),
                           static_cast<int32_t>(length));
}

std::string SystemProperty(Thread* thread, const char* name) {
  return Utf8Of(CallStatic(thread, "java/lang/System", "getProperty",
                           "(Ljava/lang/String;)Ljava/lang/String;", {NewJavaString(thread, name)}));
}

Ref NewJavaString(Thread* thread, absl::string_view text) {
  return vm::NewString(thread, bytecode::DecodeUtf8(text));
}

std::string Utf8Of(Ref string) { return string ? bytecode::EncodeUtf8(vm::CharsOf(string)) : "null"; }

absl::Status TakeError(Thread* thread) {
  const std::string text = Utf8Of(CallOn(thread, thread->TakeException(), "toString", kReturnsString));
  thread->TakeException();
  return absl::InvalidArgumentError(text);
}

}  // namespace fathom::cli
