// The commands leave archives, URLs and number formats to the JDK. These call it in a line each.
#pragma once

#include <initializer_list>
#include <string>

#include "absl/status/status.h"
#include "runtime/classes/value.h"
#include "runtime/threads/thread.h"

namespace fathom::cli {

inline constexpr char kReturnsString[] = "()Ljava/lang/String;";

vm::Ref CallStatic(vm::Thread* thread, const char* klass, const char* name, const char* descriptor,
                   std::initializer_list<vm::Value> arguments = {});
// The rest of a chain of calls is skipped once one has thrown.
vm::Ref CallOn(vm::Thread* thread, vm::Ref receiver, const char* name, const char* descriptor);
vm::Ref ConstructFromString(vm::Thread* thread, const char* class_name, const std::string& text);
vm::Ref NewArrayOf(vm::Thread* thread, const char* class_name, size_t length);
std::string SystemProperty(vm::Thread* thread, const char* name);

// From and to UTF-8.
vm::Ref NewJavaString(vm::Thread* thread, absl::string_view text);
std::string Utf8Of(vm::Ref string);

// Takes the pending exception, as "java.lang.VerifyError: why".
absl::Status TakeError(vm::Thread* thread);

}  // namespace fathom::cli
