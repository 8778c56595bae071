// The embedded VM: all of Java, with the JDK's class library and both compilers. This header is stable.
//
//   absl::StatusOr<fathom::Vm> vm = fathom::Vm::Create({.class_path = {"app.jar"}});
//   auto greet = vm->Find<std::string(std::string, int32_t)>("demo.Greeter::greet");
//   absl::StatusOr<std::string> text = (*greet)("world", 3);
//
// A signature is made of the primitives of function.h, and of these:
//
//   std::string   a String, copied, in UTF-8. A null one is an error
//   Array<T>      an array of primitives
//   Object        any reference. An argument's class is checked at each call
//
// An instance method takes its receiver first. The constructors are named "new", and return an Object. Access
// is not checked, as in JNI. For a Java exception, see errors.h.
//
// Any thread may call. It joins the VM as a daemon on its first call, and leaves when it ends.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fathom/errors.h"
#include "fathom/object.h"

namespace fathom {

// An argument or result whose type is known only at run time.
struct VmValue {
  // A primitive, in the low bytes.
  uint64_t bits = 0;
  Object object;
};

// A method whose types are known only at run time. It is valid for as long as the Vm.
class AnyMethod {
 public:
  absl::StatusOr<VmValue> Call(std::span<const VmValue> arguments) const;

  // A letter for each argument that Call takes, and then one for its result: "LIV". Every reference is L.
  std::string Letters() const;

 private:
  friend class Vm;
  struct Record;

  explicit AnyMethod(std::shared_ptr<const Record> record) : record_(std::move(record)) {}

  std::shared_ptr<const Record> record_;
};

namespace internal {

template <typename T>
using Outcome = std::conditional_t<std::is_void_v<T>, absl::Status, absl::StatusOr<T>>;

// Empty for any reference.
template <typename T>
std::string DescriptorOf() {
  if constexpr (std::is_void_v<T>) {
    return "V";
  } else if constexpr (std::is_same_v<T, std::string>) {
    return "Ljava/lang/String;";
  } else if constexpr (std::is_same_v<T, Object>) {
    return "";
  } else if constexpr (std::is_base_of_v<Object, T>) {
    return {'[', T::kElement};
  } else {
    static_assert(kLetterOf<T> != 0, "not a primitive, std::string, Array or Object");
    return {kLetterOf<T>};
  }
}

// These two leave `status` as it is unless they fail.
template <typename T>
VmValue Pack(const T& value, [[maybe_unused]] absl::Status& status) {
  VmValue packed;
  if constexpr (std::is_same_v<T, std::string>) {
    absl::StatusOr<Object> string = Object::NewString(value);
    status.Update(string.status());
    packed.object = std::move(string).value_or(Object());
  } else if constexpr (std::is_base_of_v<Object, T>) {
    packed.object = value;
  } else {
    std::memcpy(&packed.bits, &value, sizeof(value));
  }
  return packed;
}

template <typename T>
T Unpack(const VmValue& packed, [[maybe_unused]] absl::Status& status) {
  if constexpr (std::is_same_v<T, std::string>) {
    absl::StatusOr<std::string> text = packed.object.ToString();
    status.Update(text.status());
    return std::move(text).value_or("");
  } else if constexpr (std::is_base_of_v<Object, T>) {
    return T(packed.object);
  } else {
    T value;
    std::memcpy(&value, &packed.bits, sizeof(value));
    return value;
  }
}

}  // namespace internal

template <typename Signature>
class JavaMethod;

template <typename Result, typename... Parameters>
class JavaMethod<Result(Parameters...)> {
 public:
  using Outcome = internal::Outcome<Result>;
  // What may stand behind a native method of this signature.
  using Body = std::function<Outcome(Parameters...)>;

  Outcome operator()(const Parameters&... arguments) const {
    absl::Status status;
    const std::array<VmValue, sizeof...(Parameters)> packed = {internal::Pack(arguments, status)...};
    if (!status.ok()) return status;
    const absl::StatusOr<VmValue> result = any_.Call(packed);
    if constexpr (!std::is_void_v<Result>) {
      if (result.ok()) {
        Result value = internal::Unpack<Result>(*result, status);
        return status.ok() ? Outcome(std::move(value)) : Outcome(status);
      }
    }
    return result.status();
  }

 private:
  friend class Vm;

  explicit JavaMethod(AnyMethod any) : any_(std::move(any)) {}

  static std::vector<std::string> Types() {
    return {internal::DescriptorOf<Parameters>()..., internal::DescriptorOf<Result>()};
  }

  static absl::StatusOr<VmValue> CallBody(const Body& body, std::span<const VmValue> packed) {
    absl::Status status;
    [[maybe_unused]] const VmValue* next = packed.data();
    std::tuple<Parameters...> arguments{internal::Unpack<Parameters>(*next++, status)...};
    if (!status.ok()) return status;
    const Outcome outcome = std::apply(body, std::move(arguments));
    VmValue result;
    if constexpr (std::is_void_v<Result>) {
      status = outcome;
    } else {
      status = outcome.status();
      if (outcome.ok()) result = internal::Pack(*outcome, status);
    }
    return status.ok() ? absl::StatusOr<VmValue>(std::move(result)) : status;
  }

  AnyMethod any_;
};

// A process has at most one, and cannot create another after it.
class Vm {
 public:
  struct Options {
    // Folders and jars.
    std::vector<std::string> class_path = {};
    // As the command line spells them, each in one piece: "-Xmx1g", "-Dkey=value", "--add-modules=java.sql".
    std::vector<std::string> options = {};
    // Empty to search for one.
    std::string jdk = {};
    // Whether SIGINT, SIGTERM and SIGHUP run Java's shutdown hooks, and SIGQUIT prints its threads.
    bool handles_signals = false;
  };

  static absl::StatusOr<Vm> Create(const Options& options);

  Vm(Vm&& other) noexcept : is_owner_(std::exchange(other.is_owner_, false)) {}
  Vm& operator=(Vm&&) = delete;
  // Waits for Java's own threads that are not daemons, and runs its shutdown hooks. No call may be under way.
  ~Vm();

  // Appends a folder or a jar to the class path.
  absl::Status AddToClassPath(const std::string& path) const;

  // `method` is "pkg.Class::name". The signature picks among overloads; where it cannot, put the descriptor
  // after the name. The class is initialized by the first call.
  template <typename Signature>
  absl::StatusOr<JavaMethod<Signature>> Find(absl::string_view method) const {
    absl::StatusOr<AnyMethod> any = FindAs(method, JavaMethod<Signature>::Types());
    if (!any.ok()) return any.status();
    return JavaMethod<Signature>(*std::move(any));
  }
  absl::StatusOr<AnyMethod> FindAny(absl::string_view method) const { return FindAs(method, {}); }

  // Makes `body` the code of a native method. It may block, and may call Java. An error that it returns is
  // thrown: that of ThrownError as its class, and any other as a RuntimeException.
  template <typename Signature>
  absl::Status Bind(absl::string_view method, typename JavaMethod<Signature>::Body body) const {
    const absl::StatusOr<AnyMethod> any = FindAs(method, JavaMethod<Signature>::Types());
    if (!any.ok()) return any.status();
    return BindAny(*any, std::bind_front(JavaMethod<Signature>::CallBody, std::move(body)));
  }
  using AnyBody = std::function<absl::StatusOr<VmValue>(std::span<const VmValue> arguments)>;
  absl::Status BindAny(const AnyMethod& method, AnyBody body) const;

 private:
  Vm() = default;

  // The descriptors of the arguments and then of the result. With none, any method of the name will do.
  absl::StatusOr<AnyMethod> FindAs(absl::string_view method, const std::vector<std::string>& types) const;

  bool is_owner_ = true;
};

}  // namespace fathom
