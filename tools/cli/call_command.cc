// fathom call: arguments are read, and the result is printed, by the JDK's own methods.
#include <cstdio>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/heap/heap.h"
#include "runtime/tiering/tiering.h"
#include "tools/cli/commands.h"
#include "tools/cli/io.h"
#include "tools/cli/java_calls.h"
#include "tools/cli/preparation.h"
#include "tools/cli/session.h"

namespace fathom::cli {
namespace {

using vm::Ref;
using vm::Thread;
using vm::Value;

constexpr absl::string_view kString = "Ljava/lang/String;";

absl::Status NotA(absl::string_view text, absl::string_view type) {
  return absl::InvalidArgumentError(absl::StrCat("'", text, "' is not a valid ", bytecode::PrettyType(type)));
}

// The elements of "[a, [b, c]]".
absl::StatusOr<std::vector<absl::string_view>> SplitArray(absl::string_view whole, absl::string_view type) {
  absl::string_view text = whole;
  if (!absl::ConsumePrefix(&text, "[") || !absl::ConsumeSuffix(&text, "]")) {
    return absl::InvalidArgumentError(
        absl::StrCat(NotA(whole, type).message(), "; write an array as [1,2,3]"));
  }
  std::vector<absl::string_view> elements;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i <= text.size() && !absl::StripAsciiWhitespace(text).empty(); ++i) {
    if (i < text.size()) depth += text[i] == '[' ? 1 : text[i] == ']' ? -1 : 0;
    if (i < text.size() && (text[i] != ',' || depth != 0)) continue;
    elements.push_back(absl::StripAsciiWhitespace(text.substr(start, i - start)));
    start = i + 1;
  }
  return elements;
}

absl::StatusOr<Value> ParsePrimitive(Thread* thread, absl::string_view text, absl::string_view type) {
  const JavaKind kind = KindOfDescriptor(type[0]);
  if (kind == JavaKind::kBoolean) {
    if (text != "true" && text != "false") return NotA(text, type);
    return Value(text == "true" ? 1 : 0);
  }
  if (kind == JavaKind::kChar) {
    const std::u16string units = bytecode::DecodeUtf8(text);
    if (units.size() != 1) return NotA(text, type);
    return Value(int32_t{units[0]});
  }
  std::string name = JavaKindName(kind);
  name[0] = absl::ascii_toupper(name[0]);
  vm::Class* const box =
      vm::LoadBootClass(thread, kind == JavaKind::kInt ? "java/lang/Integer" : "java/lang/" + name);
  vm::Initialize(thread, box);
  const Value value = vm::CallStatic(thread, box, "parse" + name, absl::StrCat("(", kString, ")", type),
                                     {NewJavaString(thread, text)});
  if (thread->TakeException()) return NotA(text, type);
  return value;
}

// A reference in the result is raw.
absl::StatusOr<Value> ParseValue(Thread* thread, absl::string_view text, absl::string_view type) {
  if (type.size() == 1) return ParsePrimitive(thread, text, type);
  if (text == "null") return Value(nullptr);
  if (type == kString || type == "Ljava/lang/Object;" || type == "Ljava/lang/CharSequence;") {
    return Value(NewJavaString(thread, text));
  }
  vm::Class* const klass = type[0] == '[' ? vm::LoadBootClass(thread, type) : nullptr;
  if (klass == nullptr) {
    thread->TakeException();
    return absl::InvalidArgumentError(
        absl::StrCat("the only ", bytecode::PrettyType(type), " that can be written here is null"));
  }
  ASSIGN_OR_RETURN(const std::vector<absl::string_view> elements, SplitArray(text, type));
  const vm::Handle array =
      thread->NewHandle(vm::AllocateArray(thread, klass, static_cast<int32_t>(elements.size())));
  for (size_t i = 0; i < elements.size(); ++i) {
    ASSIGN_OR_RETURN(const Value element, ParseValue(thread, elements[i], type.substr(1)));
    vm::StoreValue(*array,
                   vm::kArrayDataOffset + static_cast<int64_t>(i << vm::SizeLog2(klass->element_kind)),
                   klass->element_kind, element);
  }
  return Value(array);
}

// As System.out.println would show it, except that an array shows its elements.
std::string Format(Thread* thread, Value value, JavaKind kind) {
  vm::Class* const arrays = vm::LoadBootClass(thread, "java/util/Arrays");
  const vm::Handle object =
      thread->NewHandle(kind == JavaKind::kReference ? value.AsRef() : vm::Box(thread, kind, value));
  const Ref wrapper = vm::AllocateArray(thread, vm::LoadBootClass(thread, "[Ljava/lang/Object;"), 1);
  wrapper.SetElement<Ref>(0, *object);
  const std::string text = Utf8Of(vm::CallStatic(thread, arrays, "deepToString",
                                                 absl::StrCat("([Ljava/lang/Object;)", kString), {wrapper})
                                      .AsRef());
  return text.substr(1, text.size() - 2);
}

int ReportUncaught(Thread* thread) {
  std::fputs("Exception in thread \"main\" ", stderr);
  vm::CallVirtual(thread, "printStackTrace", "()V", {thread->TakeException()});
  thread->TakeException();
  return kExitFailure;
}

absl::StatusOr<int> Call(const Invocation& invocation, const Classes& classes) {
  Thread* const thread = classes.thread();
  ASSIGN_OR_RETURN(vm::Method* const method, classes.FindMethod(invocation.method));
  const std::string name = bytecode::FullNameOf(*method);
  if (!method->is_static || method->is_class_initializer()) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is not a static method"));
  }
  if (const size_t count = method->parameters.size(); count != invocation.arguments.size()) {
    return absl::InvalidArgumentError(absl::StrCat(name, " takes ", count,
                                                   count == 1 ? " argument" : " arguments", ", not ",
                                                   invocation.arguments.size()));
  }
  std::vector<Value> arguments;
  std::vector<vm::Handle> references;
  for (absl::string_view type : bytecode::Parameters(method->descriptor)) {
    ASSIGN_OR_RETURN(const Value value, ParseValue(thread, invocation.arguments[arguments.size()], type));
    arguments.push_back(value);
    references.push_back(type.size() == 1 ? vm::Handle() : thread->NewHandle(value.AsRef()));
  }

  // Nothing may be loaded between the call and the printing of its result, which is a raw reference.
  vm::Initialize(thread, vm::LoadBootClass(thread, "java/util/Arrays"));
  if (!vm::Initialize(thread, method->owner())) return ReportUncaught(thread);
  RETURN_IF_ERROR(
      Preparation(thread, true)
          .Compile({.method = method, .tier = static_cast<host::Tier>(invocation.tier), .installs = true}));
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!references[i].is_null()) arguments[i] = references[i];
  }
  const Value result = vm::CallCompiled(thread, method, arguments.data());
  const std::string text = thread->has_exception() || method->result == JavaKind::kVoid
                               ? ""
                               : Format(thread, result, method->result) + "\n";
  if (thread->has_exception()) return ReportUncaught(thread);
  RETURN_IF_ERROR(WriteResult("", text));
  return 0;
}

}  // namespace

absl::StatusOr<int> CallCommand(const Invocation& invocation) {
  return RunInVm(invocation, [&](const Classes& classes) { return Call(invocation, classes); });
}

}  // namespace fathom::cli
