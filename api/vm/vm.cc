// The embedded VM's life, and the C++ functions that stand behind native methods.
#include "fathom/vm.h"

#include <unistd.h>

#include <memory>
#include <mutex>
#include <shared_mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "api/vm/entry.h"
#include "api/vm/method.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/loading.h"
#include "runtime/interpreter/frame.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/jni/local_frame.h"
#include "runtime/jdk/native_call.h"
#include "runtime/jdk/vm_state.h"
#include "runtime/jdk/well_known.h"

namespace fathom {
namespace {

struct Binding {
  Vm::AnyBody body;
  VmType result;
};

// A call keeps its own binding alive, so a method may be bound anew at any time.
class Bindings {
 public:
  static Bindings& All() {
    static auto& all = *new Bindings;
    return all;
  }

  std::shared_ptr<const Binding> Of(const vm::Method* method) {
    const std::shared_lock lock(mutex_);
    return by_method_.at(method);
  }

  void Set(const vm::Method* method, std::shared_ptr<const Binding> binding) {
    const std::lock_guard lock(mutex_);
    by_method_[method].swap(binding);
  }

 private:
  std::shared_mutex mutex_;
  absl::flat_hash_map<const vm::Method*, std::shared_ptr<const Binding>> by_method_;
};

void ThrowStatus(vm::Thread* thread, const vm::Method* method, const absl::Status& status) {
  const std::string class_name = ThrownClass(status).value_or("java.lang.RuntimeException");
  absl::string_view message = status.message();
  if (absl::ConsumePrefix(&message, class_name)) absl::ConsumePrefix(&message, ": ");
  vm::Class* klass = vm::LoadClass(thread, method->owner()->loader, bytecode::InternalName(class_name));
  if (klass == nullptr) return;
  if (!klass->IsSubtypeOf(vm::known_classes.throwable)) {
    vm::ThrowClassCast(thread, klass, vm::known_classes.throwable);
    return;
  }
  vm::ThrowNew(thread, klass, message.empty() ? nullptr : bytecode::Utf8ToModifiedUtf8(message).c_str());
}

vm::Value CallBinding(vm::Thread* thread, const vm::Value* raw) {
  const vm::Method* method = static_cast<const vm::InterpreterFrame*>(thread->top_frame)->method;
  const std::shared_ptr<const Binding> binding = Bindings::All().Of(method);
  // Releasing a handle stops for nothing in the Java state, so the raw result outlives these.
  absl::InlinedVector<VmValue, 8> arguments;
  for (const JavaKind kind : method->parameters) arguments.push_back(FromJava(*raw++, kind));
  const absl::StatusOr<VmValue> outcome = [&] {
    // It may use JNI too.
    const vm::LocalFrame locals(thread);
    const vm::SafeRegion in_host(thread);
    return binding->body(arguments);
  }();
  const absl::StatusOr<vm::Value> result =
      outcome.ok() ? ToJava(*outcome, binding->result) : outcome.status();
  if (!result.ok()) ThrowStatus(thread, method, result.status());
  return result.value_or(vm::Value());
}

}  // namespace

absl::StatusOr<Vm> Vm::Create(const Options& options) {
  vm::VmConfig config;
  config.jdk_home = options.jdk;
  config.options.push_back("-Djava.class.path=" + absl::StrJoin(options.class_path, ":"));
  if (!options.handles_signals) config.options.emplace_back("-Xrs");
  config.options.insert(config.options.end(), options.options.begin(), options.options.end());
  config.is_quiet = true;
  RETURN_IF_ERROR(vm::CreateVm(config));
  // It comes back as a daemon like any other, so that the Vm can be destroyed from any thread.
  vm::DetachJavaThread(vm::Thread::Current());
  return Vm();
}

Vm::~Vm() {
  if (is_owner_) vm::DestroyVm();
}

absl::Status Vm::AddToClassPath(const std::string& path) const {
  if (access(path.c_str(), R_OK) != 0) return absl::NotFoundError(absl::StrCat("cannot read ", path));
  return internal::InVm([&](vm::Thread* thread) {
    const vm::Handle text = thread->NewHandle(vm::NewPlatformString(thread, path));
    vm::Class* loaders =
        text.is_null() ? nullptr : vm::InitializedClass(thread, "jdk/internal/loader/ClassLoaders");
    if (loaders != nullptr) {
      const vm::Value loader = vm::CallStatic(thread, loaders, "appClassLoader", "()Ljava/lang/ClassLoader;");
      vm::CallVirtual(thread, "appendClassPath", "(Ljava/lang/String;)V", {loader, text});
    }
    return thread->has_exception() ? internal::TakeError(thread) : absl::OkStatus();
  });
}

absl::Status Vm::BindAny(const AnyMethod& method, AnyBody body) const {
  vm::Method* target = method.record_->method;
  if (!target->is_native) {
    return absl::InvalidArgumentError(absl::StrCat(target->PrettyName(), " is not native"));
  }
  Bindings::All().Set(target, std::make_shared<Binding>(Binding{std::move(body), method.record_->result}));
  vm::RegisterDirectNative(target, CallBinding);
  return absl::OkStatus();
}

}  // namespace fathom
