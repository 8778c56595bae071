// Throwable.backtrace is an int[]: whether the frame that threw is hidden, then a method and a bci for each
// frame. If any of the methods could be unloaded, it is an Object[] of that array and of their classes'
// mirrors.
#include "runtime/classes/stack_trace.h"

#include <algorithm>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "runtime/classes/frame_names.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/null_pointer_message.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/frames.h"

namespace fathom::vm {
namespace {

// StackTraceElement.lineNumber.
constexpr int32_t kNativeLine = -2;

struct Backtrace {
  absl::InlinedVector<int32_t, 128> words = {0};
  absl::InlinedVector<const Class*, 8> mortal_classes;

  int32_t depth() const { return static_cast<int32_t>(words.size() / 2); }
};

Backtrace Capture(Thread* thread, const Class* throwable_class) {
  Backtrace trace;
  const int max_depth = loading_options().max_stack_trace_depth;
  bool is_making_throwable = true;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    const Class* holder = frame.method->owner();
    is_making_throwable = is_making_throwable && throwable_class->IsSubtypeOf(holder) &&
                          (frame.method->is_constructor() || frame.method->name == "fillInStackTrace");
    if (is_making_throwable) return true;
    if (IsHiddenFrame(frame.method)) {
      if (trace.depth() == 0) trace.words[0] = 1;
      return true;
    }
    trace.words.push_back(static_cast<int32_t>(frame.method->address()));
    trace.words.push_back(frame.bci);
    auto& mortal = trace.mortal_classes;
    if (!holder->space().is_permanent() && (mortal.empty() || &mortal.back()->space() != &holder->space())) {
      mortal.push_back(holder);
    }
    return trace.depth() != max_depth;
  });
  return trace;
}

Ref Store(Thread* thread, const Backtrace& trace) {
  const Ref words =
      AllocateArray(thread, PrimitiveArrayClass(JavaKind::kInt), static_cast<int32_t>(trace.words.size()));
  if (!words) return nullptr;
  std::copy(trace.words.begin(), trace.words.end(), words.data<int32_t>());
  if (trace.mortal_classes.empty()) return words;
  const HandleScope scope(thread);
  const Handle kept_words = thread->NewHandle(words);
  const auto count = static_cast<int32_t>(trace.mortal_classes.size());
  const Ref holder = AllocateArray(thread, known_classes.object_array, 1 + count);
  if (!holder) return nullptr;
  holder.SetElement<Ref>(0, *kept_words);
  for (int32_t i = 0; i < count; ++i) holder.SetElement<Ref>(1 + i, trace.mortal_classes[i]->mirror);
  return holder;
}

std::span<const int32_t> WordsOf(Ref throwable) {
  Ref words = throwable.GetRef(known_fields.throwable_backtrace);
  if (!words) return {};
  if (words.klass() == known_classes.object_array) words = words.GetElement<Ref>(0);
  return {words.data<int32_t>(), static_cast<size_t>(words.length())};
}

}  // namespace

bool IsHiddenFrame(const Method* method) {
  return method->Has(bytecode::kHidden) || method->owner()->is_hidden;
}

void FillInStackTrace(Thread* thread, Handle throwable) {
  const HandleScope scope(thread);
  const Handle pending = thread->NewHandle(thread->TakeException());
  const Backtrace trace = Capture(thread, throwable->klass());
  const Ref stored = Store(thread, trace);
  throwable->SetRef(known_fields.throwable_backtrace, stored);
  throwable->Set<int32_t>(known_fields.throwable_depth, stored ? trace.depth() : 0);
  thread->pending_exception = *pending;
}

std::vector<TraceFrame> StackTraceOf(Ref throwable) {
  const std::span<const int32_t> words = WordsOf(throwable);
  std::vector<TraceFrame> frames;
  for (size_t i = 1; i < words.size(); i += 2) frames.push_back({Method::At(words[i]), words[i + 1]});
  return frames;
}

bool FillStackTraceElement(Thread* thread, Handle element, TraceFrame frame) {
  const Class* holder = frame.method->owner();
  const auto set_name = [&](int32_t offset, Ref name) { element->SetRef(offset, name); };
  set_name(known_fields.element_class_name, NameOf(thread, holder, ClassName::kClass));
  set_name(known_fields.element_method_name, NameOf(thread, frame.method));
  set_name(known_fields.element_file_name, NameOf(thread, holder, ClassName::kSourceFile));
  set_name(known_fields.element_module_name, NameOf(thread, holder, ClassName::kModule));
  set_name(known_fields.element_module_version, NameOf(thread, holder, ClassName::kModuleVersion));
  element->SetRef(known_fields.element_class, holder->mirror);
  if (const Ref loader = holder->loader->object) {
    element->SetRef(known_fields.element_loader_name, loader.GetRef(known_fields.loader_name));
  }
  const bytecode::Code* code = frame.method->code;
  element->Set<int32_t>(known_fields.element_line, code == nullptr ? kNativeLine : code->LineAt(frame.bci));
  return !thread->has_exception();
}

std::optional<std::string> HelpfulNullPointerMessage(Ref exception) {
  const std::span<const int32_t> words = WordsOf(exception);
  if (!loading_options().helpful_null_pointer_messages || words.size() < 3 || words[0] != 0) {
    return std::nullopt;
  }
  const Method* method = Method::At(words[1]);
  return method->code == nullptr ? std::nullopt : DescribeNullPointer(*method, words[2]);
}

}  // namespace fathom::vm
