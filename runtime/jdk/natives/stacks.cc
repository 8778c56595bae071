// What Java asks about its own stack: traces, StackWalker, callers and access-control contexts.
#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "compiler/support/check.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/frame_names.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/stack_trace.h"
#include "runtime/interpreter/frame.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/privileged_calls.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/frames.h"

namespace fathom::vm {
namespace {

bool IsBootClass(const Class* klass, absl::string_view name) {
  return klass != nullptr && klass->name == name && klass->loader->is_boot();
}

bool ExtendsBootClass(const Class* klass, absl::string_view name) {
  while (klass != nullptr && !IsBootClass(klass, name)) klass = klass->superclass();
  return klass != nullptr;
}

// Traces.

Ref FillIn(Thread* thread, Handle throwable, int32_t /*unused*/) {
  FillInStackTrace(thread, throwable);
  return *throwable;
}

void InitElements(Thread* thread, Handle elements, Handle throwable) {
  const std::vector<TraceFrame> trace = StackTraceOf(*throwable);
  if (trace.size() != static_cast<size_t>(elements->length())) {
    Throw(thread, kIndexOutOfBoundsException);
    return;
  }
  for (int32_t i = 0; i < elements->length(); ++i) {
    const HandleScope scope(thread);
    if (!FillStackTraceElement(thread, thread->NewHandle(elements->GetElement<Ref>(i)), trace[i])) return;
  }
}

Ref GetNullPointerMessage(Thread* thread, Ref exception) {
  const std::optional<std::string> message = HelpfulNullPointerMessage(exception);
  return message ? NewString(thread, *message) : nullptr;
}

// Callers.

// Reflection and method handles call on behalf of whoever called them.
bool IsGoBetween(const Method* method) {
  const Class* holder = method->owner();
  return method->Has(bytecode::kLambdaFormCompiled) ||
         (holder == known_classes.reflect_method && method->name == "invoke") ||
         ExtendsBootClass(holder->superclass(), "jdk/internal/reflect/MethodAccessorImpl");
}

// The frames are getCallerClass, the method that asks, and then its callers.
Class* GetCallerClass(Thread* thread) {
  int depth = 0;
  bool is_sensitive = true;
  Class* caller = nullptr;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    if (depth++ < 2) return is_sensitive = frame.method->Has(bytecode::kCallerSensitive);
    if (!IsGoBetween(frame.method)) caller = frame.method->owner();
    return caller == nullptr;
  });
  if (!is_sensitive) return Throw(thread, kInternalError, "CallerSensitive annotation expected at frame 1");
  return caller;
}

Ref GetClassContext(Thread* thread) {
  std::vector<Class*> classes;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    if (!frame.method->is_native && !IsGoBetween(frame.method)) classes.push_back(frame.method->owner());
    return true;
  });
  return MakeClassArray(thread, classes);
}

Ref LatestUserDefinedLoader(Thread* thread) {
  Ref loader;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    const Class* holder = frame.method->owner();
    if (holder->loader->is_boot() || holder->is_magic_accessor ||
        IsBootClass(holder->loader->object.klass(), "jdk/internal/loader/ClassLoaders$PlatformClassLoader")) {
      return true;
    }
    loader = holder->loader->object;
    return false;
  });
  return loader;
}

// StackWalker. A walk takes its frames from a copy of the stack, whose address Java knows as its anchor.

enum WalkMode : int64_t {
  kOnlyClasses = 0x2,
  kForCallerClass = 0x4,
  kShowsHidden = 0x20,
  kLiveFrames = 0x100
};

constinit const JdkField<Ref> kFrameMember("java/lang/StackFrameInfo", "memberName");
constinit const JdkField<int32_t> kFrameBci("java/lang/StackFrameInfo", "bci");

bool IsPartOfWalker(const Class* klass) {
  return IsBootClass(klass, "java/lang/StackWalker") ||
         ExtendsBootClass(klass, "java/lang/StackStreamFactory$AbstractStackWalker");
}

// The frames beneath a running native method. Most walks want only a few, so they are copied on demand.
class Walk {
 public:
  Walk(Thread* thread, int32_t skipped) : thread_(thread), start_(thread->top_frame), next_(skipped) {}

  // Null at the end.
  const JavaFrame* Next() {
    if (next_ >= frames_.size() && !is_whole_) CopyFrames(kGrowth * next_ + kFirstFrames);
    return next_ < frames_.size() ? &frames_[next_++] : nullptr;
  }

 private:
  static constexpr size_t kFirstFrames = 12;
  static constexpr size_t kGrowth = 8;

  void CopyFrames(size_t count) {
    frames_.clear();
    // Nothing stops for the collector meanwhile, so no other thread sees the shortened stack.
    FrameLink* const top = std::exchange(thread_->top_frame, start_);
    WalkJavaFrames(thread_, [&](const JavaFrame& frame) {
      if (!frames_.empty() || !IsPartOfWalker(frame.method->owner())) frames_.push_back(frame);
      return frames_.size() < count;
    });
    thread_->top_frame = top;
    is_whole_ = frames_.size() < count;
  }

  Thread* const thread_;
  FrameLink* const start_;
  absl::InlinedVector<JavaFrame, kFirstFrames> frames_;
  size_t next_;
  bool is_whole_ = false;
};

// Nothing calls through this MemberName, so its index is free to hold the method itself.
void FillFrameInfo(Thread* thread, Ref info, const JavaFrame& frame) {
  constexpr int32_t kIsMethod = 0x10000;
  constexpr int32_t kIsConstructor = 0x20000;
  const Method* method = frame.method;
  const HandleScope scope(thread);
  kFrameBci.Set(info, frame.bci);
  const Handle member = thread->NewHandle(kFrameMember.Get(info));
  member->SetRef(known_fields.member_name_class, method->owner()->mirror);
  member->Set<uint32_t>(known_fields.member_name_index, method->address());
  member->Set<int32_t>(known_fields.member_name_flags,
                       method->access_flags | (method->is_constructor() ? kIsConstructor : kIsMethod));
  const Ref name = NameOf(thread, method);
  member->SetRef(known_fields.member_name_name, name);
  const Ref descriptor = name ? DescriptorOf(thread, method) : nullptr;
  member->SetRef(known_fields.member_name_type, descriptor);
}

void InitElementOfFrame(Thread* thread, Handle element, Handle info) {
  Method* method = Method::At(kFrameMember.Get(*info).Get<uint32_t>(known_fields.member_name_index));
  FillStackTraceElement(thread, element, {method, kFrameBci.Get(*info)});
}

// Returns the index after the last that it filled.
int32_t FetchFrames(Thread* thread, Ref /*walker*/, int64_t mode, int64_t anchor, int32_t count,
                    int32_t start, Handle buffer) {
  Walk& walk = *std::bit_cast<Walk*>(anchor);
  if (count > buffer->length() - start) {
    return Throw(thread, kIllegalArgumentException, "not enough space in buffers");
  }
  const bool shows_hidden = (mode & kShowsHidden) != 0 && (mode & kForCallerClass) == 0;
  int32_t end = start;
  while (end - start < count && !thread->has_exception()) {
    const JavaFrame* next = walk.Next();
    if (next == nullptr) break;
    const JavaFrame& frame = *next;
    if (!shows_hidden && IsHiddenFrame(frame.method)) continue;
    if ((mode & kOnlyClasses) == 0) {
      FillFrameInfo(thread, buffer->GetElement<Ref>(end++), frame);
    } else if ((mode & kForCallerClass) != 0 && end == start &&
               frame.method->Has(bytecode::kCallerSensitive)) {
      Throw(thread, kUnsupportedOperationException,
            absl::StrCat("StackWalker::getCallerClass called from @CallerSensitive ",
                         frame.method->PrettyName(), " method"));
    } else {
      buffer->SetElement<Ref>(end++, frame.method->owner()->mirror);
    }
  }
  return end;
}

Ref CallStackWalk(Thread* thread, Handle walker, int64_t mode, int32_t skip, int32_t count, int32_t start,
                  Handle buffer) {
  if ((mode & kLiveFrames) != 0) return Throw(thread, kUnsupportedOperationException, "LiveStackFrame");
  Walk walk(thread, skip);
  const auto anchor = std::bit_cast<int64_t>(&walk);
  const int32_t end = FetchFrames(thread, *walker, mode, anchor, count, start, buffer);
  if (thread->has_exception()) return nullptr;
  return CallVirtual(thread, "doStackWalk", "(JIIII)Ljava/lang/Object;",
                     {walker, anchor, skip, count, start, end})
      .AsRef();
}

// Access control.

constexpr char kContextClass[] = "java/security/AccessControlContext";
constinit const JdkField<Ref> kContextDomains(kContextClass, "context");
constinit const JdkField<Ref> kPrivilegedContext(kContextClass, "privilegedContext");
constinit const JdkField<bool> kIsPrivileged(kContextClass, "isPrivileged");
constinit const JdkField<bool> kIsAuthorized(kContextClass, "isAuthorized");

// The action, the context and the caller.
const Slot* InnermostPrivilegedArguments(const Thread* thread) {
  for (const FrameLink* link = thread->top_frame; link != nullptr; link = link->previous) {
    if (link->kind != FrameLink::Kind::kInterpreted) continue;
    const auto* frame = static_cast<const InterpreterFrame*>(link);
    if (PrivilegeRoleOf(*frame->method) == PrivilegeRole::kBoundary) return frame->locals;
  }
  FATHOM_UNREACHABLE();
}

Ref GetStackContext(Thread* thread, Static) {
  std::vector<Handle> domains;
  Handle privileged_context;
  const auto add_domain_of = [&](Ref mirror) {
    const Ref domain = mirror ? mirror.GetRef(known_fields.mirror_protection_domain) : nullptr;
    if (domain && (domains.empty() || *domains.back() != domain)) {
      domains.push_back(thread->NewHandle(domain));
    }
  };
  bool is_privileged = false;
  // Beyond the boundary lie doPrivileged, and then the caller that it vouches for.
  int beyond_boundary = 0;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    const PrivilegeRole role = PrivilegeRoleOf(*frame.method);
    if (!is_privileged) {
      add_domain_of(frame.method->owner()->mirror);
      is_privileged = role == PrivilegeRole::kBoundary;
      return true;
    }
    if (beyond_boundary++ == 0) {
      if (role != PrivilegeRole::kEntryWithContext) return true;
      const Slot* arguments = InnermostPrivilegedArguments(thread);
      privileged_context = thread->NewHandle(arguments[1].ref());
      add_domain_of(arguments[2].ref());
      return false;
    }
    if (IsGoBetween(frame.method)) return true;
    add_domain_of(frame.method->owner()->mirror);
    return false;
  });
  // Null says that only the system's own privileged code is on the stack.
  if (domains.empty() && is_privileged && privileged_context.is_null()) return nullptr;

  const Handle context = thread->NewHandle(AllocateJdkObject(thread, kContextClass));
  if (context.is_null()) return nullptr;
  kPrivilegedContext.Set(*context, *privileged_context);
  kIsPrivileged.Set(*context, is_privileged);
  kIsAuthorized.Set(*context, true);
  if (!domains.empty()) {
    Store(thread, context, kContextDomains, MakeArray(thread, "java/security/ProtectionDomain", domains));
  }
  return *context;
}

Ref GetInheritedContext(Thread* thread, Static) {
  return thread->object.GetRef(known_fields.thread_inherited_context);
}

void KeepAlive(Thread*, Ref) {}

}  // namespace

std::span<const Native> StackNatives() {
  static const Native kNatives[] = {
      Bind<FillIn>("java/lang/Throwable.fillInStackTrace"),
      Export<FillInStackTrace>("JVM_FillInStackTrace"),
      Bind<InitElements>("java/lang/StackTraceElement.initStackTraceElements",
                         "JVM_InitStackTraceElementArray"),
      Bind<InitElementOfFrame>("java/lang/StackTraceElement.initStackTraceElement",
                               "JVM_InitStackTraceElement"),
      Bind<GetNullPointerMessage>("java/lang/NullPointerException.getExtendedNPEMessage",
                                  "JVM_GetExtendedNPEMessage"),
      Bind<GetCallerClass>("jdk/internal/reflect/Reflection.getCallerClass", "JVM_GetCallerClass"),
      Export<GetClassContext>("JVM_GetClassContext"),
      Bind<LatestUserDefinedLoader>("jdk/internal/misc/VM.latestUserDefinedLoader0",
                                    "JVM_LatestUserDefinedLoader"),
      Bind<CallStackWalk>("java/lang/StackStreamFactory$AbstractStackWalker.callStackWalk",
                          "JVM_CallStackWalk"),
      Bind<FetchFrames>("java/lang/StackStreamFactory$AbstractStackWalker.fetchStackFrames",
                        "JVM_MoreStackWalk"),
      Bind<GetStackContext>("java/security/AccessController.getStackAccessControlContext",
                            "JVM_GetStackAccessControlContext"),
      Bind<GetInheritedContext>("java/security/AccessController.getInheritedAccessControlContext",
                                "JVM_GetInheritedAccessControlContext"),
      Bind<KeepAlive>("java/security/AccessController.ensureMaterializedForStackWalk"),
  };
  return kNatives;
}

}  // namespace fathom::vm
