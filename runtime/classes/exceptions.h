// Throwing Java exceptions from C++. A thrown exception is pending in the thread, and callers return early.
//
// Each of these runs Java code and may move objects. If making the exception fails, that failure is thrown.
#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

class Class;
class Thread;

// Converts to null, false or an empty optional, so that a function can `return Throw(...)`.
struct Thrown {
  template <typename Result>
  operator Result() const {
    return Result{};
  }
};

// `exception_class` names a boot class. The message is modified UTF-8; by default there is none.
Thrown Throw(Thread* thread, absl::string_view exception_class, absl::string_view message = {});
// The pending exception becomes the cause of the new one.
Thrown ThrowWithPendingCause(Thread* thread, absl::string_view exception_class, absl::string_view message);

// Throws only if there is a thread, and makes the message only then. See resolution.h.
Thrown Refuse(Thread* thread, absl::string_view exception_class, absl::FunctionRef<std::string()> message);

// The exceptions of instructions, with their usual messages.
Thrown ThrowNullPointer(Thread* thread);
Thrown ThrowIndexOutOfBounds(Thread* thread, int32_t index, int32_t length);
Thrown ThrowDivisionByZero(Thread* thread);
Thrown ThrowClassCast(Thread* thread, Class* actual, Class* wanted);
Thrown ThrowArrayStore(Thread* thread, Class* stored);
Thrown ThrowNegativeArraySize(Thread* thread, int32_t length);

bool IsPending(Thread* thread, const Class* exception_class);

inline constexpr char kAbstractMethodError[] = "java/lang/AbstractMethodError";
inline constexpr char kArithmeticException[] = "java/lang/ArithmeticException";
inline constexpr char kArrayIndexOutOfBoundsException[] = "java/lang/ArrayIndexOutOfBoundsException";
inline constexpr char kArrayStoreException[] = "java/lang/ArrayStoreException";
inline constexpr char kBootstrapMethodError[] = "java/lang/BootstrapMethodError";
inline constexpr char kClassCastException[] = "java/lang/ClassCastException";
inline constexpr char kClassCircularityError[] = "java/lang/ClassCircularityError";
inline constexpr char kClassFormatError[] = "java/lang/ClassFormatError";
inline constexpr char kClassNotFoundException[] = "java/lang/ClassNotFoundException";
inline constexpr char kCloneNotSupportedException[] = "java/lang/CloneNotSupportedException";
inline constexpr char kExceptionInInitializerError[] = "java/lang/ExceptionInInitializerError";
inline constexpr char kIllegalAccessError[] = "java/lang/IllegalAccessError";
inline constexpr char kIllegalArgumentException[] = "java/lang/IllegalArgumentException";
inline constexpr char kIllegalMonitorStateException[] = "java/lang/IllegalMonitorStateException";
inline constexpr char kIllegalStateException[] = "java/lang/IllegalStateException";
inline constexpr char kIncompatibleClassChangeError[] = "java/lang/IncompatibleClassChangeError";
inline constexpr char kIndexOutOfBoundsException[] = "java/lang/IndexOutOfBoundsException";
inline constexpr char kInstantiationError[] = "java/lang/InstantiationError";
inline constexpr char kInstantiationException[] = "java/lang/InstantiationException";
inline constexpr char kInternalError[] = "java/lang/InternalError";
inline constexpr char kInterruptedException[] = "java/lang/InterruptedException";
inline constexpr char kLinkageError[] = "java/lang/LinkageError";
inline constexpr char kNegativeArraySizeException[] = "java/lang/NegativeArraySizeException";
inline constexpr char kNoClassDefFoundError[] = "java/lang/NoClassDefFoundError";
inline constexpr char kNoSuchFieldError[] = "java/lang/NoSuchFieldError";
inline constexpr char kNoSuchMethodError[] = "java/lang/NoSuchMethodError";
inline constexpr char kNullPointerException[] = "java/lang/NullPointerException";
inline constexpr char kSecurityException[] = "java/lang/SecurityException";
inline constexpr char kUnsatisfiedLinkError[] = "java/lang/UnsatisfiedLinkError";
inline constexpr char kUnsupportedOperationException[] = "java/lang/UnsupportedOperationException";
inline constexpr char kVerifyError[] = "java/lang/VerifyError";

}  // namespace fathom::vm
