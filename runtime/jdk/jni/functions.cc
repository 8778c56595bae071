// JNI's functions for classes, exceptions, references, monitors and direct buffers.
#include "runtime/jdk/jni/functions.h"

#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/jni/invocation.h"
#include "runtime/jdk/jni/local_frame.h"
#include "runtime/jdk/natives/classes.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/frames.h"
#include "runtime/threads/monitor.h"

namespace fathom::vm {
namespace {

// Classes.

// The loader of the running native method, or of the class that is loading a library, or the application's.
ClassLoader* LoaderOfCaller(Thread* thread) {
  Class* caller = nullptr;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    caller = frame.method->owner();
    return false;
  });
  if (caller == nullptr) {
    const Value loader =
        CallStatic(thread, known_classes.class_loader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
    return thread->has_exception() ? nullptr : ClassLoader::Of(loader.AsRef());
  }
  if (caller->loader->is_boot() && caller->name == "jdk/internal/loader/NativeLibraries") {
    const Value mirror = CallStatic(thread, caller, "getFromClass", "()Ljava/lang/Class;");
    if (thread->has_exception()) return nullptr;
    if (mirror.AsRef()) caller = MirroredClass(mirror.AsRef());
  }
  return caller->loader;
}

Class* FindClass(Thread* thread, const char* name) {
  if (name == nullptr) return Throw(thread, kNoClassDefFoundError, "No class name given");
  ClassLoader* loader = LoaderOfCaller(thread);
  if (loader == nullptr) return nullptr;
  // HotSpot takes a descriptor too, and libraries have come to rely on it.
  absl::string_view text = name;
  if (text.size() > 2 && text.front() == 'L' && text.back() == ';') text = text.substr(1, text.size() - 2);
  Class* klass = LoadClass(thread, loader, text);
  return klass != nullptr && Initialize(thread, klass) ? klass : nullptr;
}

Class* Define(Thread* thread, const char* name, Ref loader, const jbyte* bytes, jsize length) {
  return DefineClassWithSource(thread, name, loader, bytes, length, Handle(), nullptr);
}

Class* GetObjectClass(Thread*, Ref object) { return object.klass(); }

bool IsInstanceOf(Thread*, Ref object, Class* klass) {
  return !object || (klass != nullptr && object.klass()->IsSubtypeOf(klass));
}

bool IsAssignableTo(Thread* thread, Ref from, Ref to) { return IsAssignableFrom(thread, to, from); }

Ref GetModule(Thread* thread, Ref mirror) {
  if (!mirror) return Throw(thread, kNullPointerException, "class is null");
  if (mirror.klass() != known_classes.mirror) {
    return Throw(thread, kIllegalArgumentException, "Invalid class");
  }
  return mirror.GetRef(known_fields.mirror_module);
}

// Exceptions.

jint ThrowObject(Thread* thread, Ref throwable) {
  thread->pending_exception = throwable;
  return JNI_OK;
}

Ref ExceptionOccurred(Thread* thread) { return thread->pending_exception; }
bool ExceptionCheck(Thread* thread) { return thread->has_exception(); }
void ExceptionClear(Thread* thread) { thread->TakeException(); }

void FatalError(JNIEnv*, const char* message) {
  std::fprintf(stderr, "FATAL ERROR in native method: %s\n", message);
  std::abort();
}

// References.

jint EnsureLocalCapacity(JNIEnv*, jint capacity) {
  constexpr jint kLargestPromise = 1 << 16;
  return capacity >= 0 && capacity <= kLargestPromise ? JNI_OK : JNI_ERR;
}

jint PushLocalFrame(Thread* thread, jint capacity) {
  const jint status = EnsureLocalCapacity(EnvOf(thread), capacity);
  if (status == JNI_OK) LocalFrame::Innermost(thread)->Push();
  return status;
}

// These two change the handle stack, which an adapter's HandleScope would undo.
jobject PopLocalFrame(JNIEnv* env, jobject result) {
  Thread* thread = ThreadOfEnv(env);
  const JavaRegion in_java(thread);
  const Ref survivor = *HandleOf(result);
  LocalFrame::Innermost(thread)->Pop();
  return NewLocalReference(thread, survivor);
}

void DeleteLocalRef(JNIEnv* env, jobject object) {
  const JavaRegion in_java(ThreadOfEnv(env));
  LocalFrame::Innermost(ThreadOfEnv(env))->Delete(HandleOf(object));
}

Ref NewLocalRef(Thread*, Ref object) { return object; }
jobject NewGlobalRef(Thread*, Ref object) { return object ? JniObject(NewGlobalHandle(object)) : nullptr; }
jweak NewWeakGlobalRef(Thread*, Ref object) { return object ? JniObject(NewWeakHandle(object)) : nullptr; }

// For weak ones too, since libraries confuse the kinds. A table must never come to reuse a slot that is not
// its own.
void DeleteGlobalRef(Thread*, Handle handle) {
  if (IsGlobalHandle(handle.slot()) && !handle.is_null()) DeleteGlobalHandle(handle);
  if (IsWeakHandle(handle.slot())) DeleteWeakHandle(handle);
}

bool IsSameObject(Thread*, Ref first, Ref second) { return first == second; }

jobjectRefType GetObjectRefType(Thread*, Handle handle) {
  if (handle.slot() == nullptr) return JNIInvalidRefType;
  if (IsGlobalHandle(handle.slot())) return JNIGlobalRefType;
  return IsWeakHandle(handle.slot()) ? JNIWeakGlobalRefType : JNILocalRefType;
}

// Monitors.

jint EnterMonitor(Thread* thread, Handle object) {
  if (object.is_null()) {
    ThrowNullPointer(thread);
    return JNI_ERR;
  }
  MonitorEnterFromNative(thread, object);
  return JNI_OK;
}

jint ExitMonitor(Thread* thread, Ref object) {
  if (object && MonitorExit(thread, object)) return JNI_OK;
  thread->TakeException();
  Throw(thread, object ? kIllegalMonitorStateException : kNullPointerException);
  return JNI_ERR;
}

// Direct buffers.

constinit const JdkField<int64_t> kBufferAddress("java/nio/Buffer", "address");
constinit const JdkField<int32_t> kBufferCapacity("java/nio/Buffer", "capacity");

bool IsDirectBuffer(Ref object) {
  const Class* direct = ClassLoader::Boot()->FindLoaded("sun/nio/ch/DirectBuffer");
  return object && direct != nullptr && object.klass()->IsSubtypeOf(direct);
}

void* GetDirectBufferAddress(Thread*, Ref buffer) {
  return IsDirectBuffer(buffer) ? reinterpret_cast<void*>(kBufferAddress.Get(buffer)) : nullptr;
}

jlong GetDirectBufferCapacity(Thread*, Ref buffer) {
  return IsDirectBuffer(buffer) ? kBufferCapacity.Get(buffer) : -1;
}

JNINativeInterface_ MakeTable() {
  JNINativeInterface_ table = {};
  table.GetVersion = [](JNIEnv*) { return kJniVersion; };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) -> jint {
    *vm = TheJavaVm();
    return JNI_OK;
  };

  Fill<Define>(table.DefineClass);
  Fill<FindClass>(table.FindClass);
  Fill<GetSuperclass>(table.GetSuperclass);
  Fill<IsAssignableTo>(table.IsAssignableFrom);
  Fill<GetObjectClass>(table.GetObjectClass);
  Fill<IsInstanceOf>(table.IsInstanceOf);
  Fill<GetModule>(table.GetModule);
  Fill<AllocateUnconstructed>(table.AllocObject);

  Fill<ThrowObject>(table.Throw);
  Fill<ThrowNew>(table.ThrowNew);
  Fill<ExceptionOccurred>(table.ExceptionOccurred);
  Fill<ExceptionCheck>(table.ExceptionCheck);
  Fill<DescribeException>(table.ExceptionDescribe);
  Fill<ExceptionClear>(table.ExceptionClear);
  table.FatalError = FatalError;

  table.EnsureLocalCapacity = EnsureLocalCapacity;
  Fill<PushLocalFrame>(table.PushLocalFrame);
  table.PopLocalFrame = PopLocalFrame;
  table.DeleteLocalRef = DeleteLocalRef;
  Fill<NewLocalRef>(table.NewLocalRef);
  Fill<NewGlobalRef>(table.NewGlobalRef);
  Fill<DeleteGlobalRef>(table.DeleteGlobalRef);
  Fill<NewWeakGlobalRef>(table.NewWeakGlobalRef);
  Fill<DeleteGlobalRef>(table.DeleteWeakGlobalRef);
  Fill<IsSameObject>(table.IsSameObject);
  Fill<GetObjectRefType>(table.GetObjectRefType);

  Fill<EnterMonitor>(table.MonitorEnter);
  Fill<ExitMonitor>(table.MonitorExit);

  Fill<NewDirectBuffer>(table.NewDirectByteBuffer);
  Fill<GetDirectBufferAddress>(table.GetDirectBufferAddress);
  Fill<GetDirectBufferCapacity>(table.GetDirectBufferCapacity);

  AddMemberFunctions(table);
  AddArrayAndStringFunctions(table);
  return table;
}

}  // namespace

bool IsSupportedJniVersion(jint version) {
  return version == JNI_VERSION_1_1 || version == JNI_VERSION_1_2 || version == JNI_VERSION_1_4 ||
         version == JNI_VERSION_1_6 || version == JNI_VERSION_1_8 || version == JNI_VERSION_9 ||
         version == JNI_VERSION_10;
}

const JNINativeInterface_* JniFunctions() {
  static const JNINativeInterface_ table = MakeTable();
  return &table;
}

jint ThrowNew(Thread* thread, Class* klass, const char* message) {
  thread->TakeException();
  const char* descriptor = message == nullptr ? "()V" : "(Ljava/lang/String;)V";
  if (klass->DeclaredMethod("<init>", descriptor) == nullptr) {
    Throw(thread, kNoSuchMethodError, absl::StrCat(klass->ExternalName(), ".<init>", descriptor));
    return JNI_ERR;
  }
  const Ref text = message == nullptr ? nullptr : NewString(thread, message);
  if (thread->has_exception()) return JNI_ERR;
  const Ref throwable =
      text ? Construct(thread, klass, descriptor, {text}) : Construct(thread, klass, descriptor);
  return throwable ? ThrowObject(thread, throwable) : JNI_ERR;
}

void DescribeException(Thread* thread) {
  const Ref exception = thread->TakeException();
  if (!exception) return;
  const Ref name = thread->object ? thread->object.GetRef(known_fields.thread_name) : nullptr;
  std::fprintf(stderr, "Exception in thread \"%s\" ", name ? TextOf(name).c_str() : "");
  CallVirtual(thread, "printStackTrace", "()V", {exception});
  thread->TakeException();
}

}  // namespace fathom::vm
