#include "runtime/classes/exceptions.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "runtime/classes/access.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

// A broken JDK can fail before there is anything to make an exception with.
[[noreturn]] void FailToStart(absl::string_view exception_class, absl::string_view message) {
  std::fputs(
      absl::StrCat("Error occurred during initialization of VM\n", exception_class, ": ", message, "\n")
          .c_str(),
      stderr);
  std::_Exit(1);
}

// Null if making it threw.
Ref NewException(Thread* thread, absl::string_view exception_class, absl::string_view message) {
  if (known_classes.string == nullptr || !known_classes.string->is_initialized) {
    FailToStart(exception_class, message);
  }
  Class* klass = LoadBootClass(thread, exception_class);
  if (klass == nullptr) return nullptr;
  if (message.data() == nullptr) return Construct(thread, klass, "()V");
  const Ref text = NewString(thread, message);
  return text ? Construct(thread, klass, "(Ljava/lang/String;)V", {text}) : nullptr;
}

}  // namespace

Thrown Throw(Thread* thread, absl::string_view exception_class, absl::string_view message) {
  thread->TakeException();
  return ThrowWithPendingCause(thread, exception_class, message);
}

Thrown ThrowWithPendingCause(Thread* thread, absl::string_view exception_class, absl::string_view message) {
  const HandleScope scope(thread);
  const Handle cause = thread->NewHandle(thread->TakeException());
  if (const Ref exception = NewException(thread, exception_class, message)) {
    if (*cause) exception.SetRef(known_fields.throwable_cause, *cause);
    thread->pending_exception = exception;
  }
  return {};
}

Thrown Refuse(Thread* thread, absl::string_view exception_class, absl::FunctionRef<std::string()> message) {
  return thread == nullptr ? Thrown() : Throw(thread, exception_class, message());
}

Thrown ThrowNullPointer(Thread* thread) { return Throw(thread, kNullPointerException); }

Thrown ThrowIndexOutOfBounds(Thread* thread, int32_t index, int32_t length) {
  return Throw(thread, kArrayIndexOutOfBoundsException,
               absl::StrCat("Index ", index, " out of bounds for length ", length));
}

Thrown ThrowDivisionByZero(Thread* thread) { return Throw(thread, kArithmeticException, "/ by zero"); }

Thrown ThrowClassCast(Thread* thread, Class* actual, Class* wanted) {
  return Throw(thread, kClassCastException,
               absl::StrFormat("class %s cannot be cast to class %s (%s)", actual->ExternalName(),
                               wanted->ExternalName(), DescribeOrigins(actual, wanted)));
}

Thrown ThrowArrayStore(Thread* thread, Class* stored) {
  return Throw(thread, kArrayStoreException, stored->ExternalName());
}

Thrown ThrowNegativeArraySize(Thread* thread, int32_t length) {
  return Throw(thread, kNegativeArraySizeException, absl::StrCat(length));
}

bool IsPending(Thread* thread, const Class* exception_class) {
  return thread->has_exception() && thread->pending_exception.klass()->IsSubtypeOf(exception_class);
}

}  // namespace fathom::vm
