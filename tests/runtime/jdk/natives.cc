// A user's JNI library, for programs/Natives.java.
#include <jni.h>
#include <pthread.h>

#include <algorithm>
#include <cstdarg>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr char kManyDescriptor[] = "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;";

JavaVM* vm;

jobject CallWithList(JNIEnv* env, jclass klass, jmethodID method, ...) {
  va_list arguments;
  va_start(arguments, method);
  jobject result = env->CallStaticObjectMethodV(klass, method, arguments);
  va_end(arguments);
  return result;
}

jobject ArrayOf(JNIEnv* env, const char* element, const std::vector<jobject>& values) {
  jobjectArray array =
      env->NewObjectArray(static_cast<jsize>(values.size()), env->FindClass(element), nullptr);
  for (size_t i = 0; i < values.size(); ++i) {
    env->SetObjectArrayElement(array, static_cast<jsize>(i), values[i]);
  }
  return array;
}

jobject Text(JNIEnv* env, long value) { return env->NewStringUTF(std::to_string(value).c_str()); }

}  // namespace

extern "C" {

jint JNI_OnLoad(JavaVM* loader, void*) {
  vm = loader;
  // As some libraries do, it detaches the thread when that ends, which for "main" is after the VM has.
  pthread_key_t key;
  pthread_key_create(&key, [](void*) { vm->DetachCurrentThread(); });
  pthread_setspecific(key, vm);
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  const JNINativeMethod row = {
      const_cast<char*>("registered"), const_cast<char*>("(I)I"),
      reinterpret_cast<void*>(+[](JNIEnv*, jclass, jint value) { return value + 1; })};
  return env->RegisterNatives(env->FindClass("Natives"), &row, 1) == JNI_OK ? JNI_VERSION_10 : JNI_ERR;
}

jdouble Java_Natives_spill(JNIEnv* env, jclass, jint i1, jdouble d1, jlong j2, jfloat f2, jbyte b3,
                           jdouble d3, jshort s4, jdouble d4, jchar c5, jdouble d5, jboolean z6, jdouble d6,
                           jstring text, jdouble d7, jint i8, jdouble d8, jfloat f9, jlong j9, jdouble d10) {
  double sum = 0;
  const auto add = [&](auto... values) { ((sum = sum * 3 + static_cast<double>(values)), ...); };
  add(i1, d1, j2, f2, b3, d3, s4, d4, c5, d5, z6, d6, env->GetStringLength(text), d7, i8, d8, f9, j9, d10);
  return sum;
}

jbyte Java_Natives_narrow__I(JNIEnv*, jclass, jint value) { return static_cast<jbyte>(value); }
jfloat Java_Natives_narrow__D(JNIEnv*, jclass, jdouble value) { return static_cast<jfloat>(value); }
jobject Java_Natives_caf_000e9_11(JNIEnv* env, jclass) { return env->NewStringUTF("mangled"); }

jobject Java_Natives_callBack(JNIEnv* env, jclass klass, jobject argument) {
  jmethodID many = env->GetStaticMethodID(klass, "many", kManyDescriptor);
  const jvalue values[] = {{.z = 1},  {.b = -2},  {.c = 65535}, {.s = -4},      {.i = 5},
                           {.j = -6}, {.f = 7.5}, {.d = 8.5},   {.l = argument}};
  return ArrayOf(env, "java/lang/String",
                 {env->functions->CallStaticObjectMethod(env, klass, many, 1, -2, 65535, -4, 5, jlong{-6},
                                                         7.5, 8.5, argument),
                  CallWithList(env, klass, many, 0, -2, 65535, -4, 5, jlong{-6}, 7.5, 8.5, nullptr),
                  env->CallStaticObjectMethodA(klass, many, values)});
}

jobject Java_Natives_useMembers(JNIEnv* env, jobject self) {
  jclass klass = env->GetSuperclass(env->GetObjectClass(self));
  jmethodID scale = env->GetMethodID(klass, "scale", "(F)F");
  const double scaled =
      env->CallNonvirtualFloatMethod(self, klass, scale, 4.0F) + env->CallFloatMethod(self, scale, 4.0F);
  jfieldID weight = env->GetFieldID(klass, "weight", "D");
  env->SetDoubleField(self, weight, env->GetDoubleField(self, weight) * 2);
  env->SetObjectField(self, env->GetFieldID(klass, "label", "Ljava/lang/String;"),
                      env->NewStringUTF("changed"));
  jclass subclass = env->GetObjectClass(self);
  jfieldID total = env->GetStaticFieldID(subclass, "total", "J");
  env->SetStaticLongField(subclass, total, env->GetStaticLongField(subclass, total) << 40);
  return env->NewObject(klass, env->GetMethodID(klass, "<init>", "(D)V"), scaled);
}

jintArray Java_Natives_reverse(JNIEnv* env, jclass, jintArray values) {
  const jsize length = env->GetArrayLength(values);
  jint* elements = env->GetIntArrayElements(values, nullptr);
  std::reverse(elements, elements + length);
  env->ReleaseIntArrayElements(values, elements, 0);
  jintArray result = env->NewIntArray(length + 1);
  auto* from = static_cast<jint*>(env->GetPrimitiveArrayCritical(values, nullptr));
  auto* to = static_cast<jint*>(env->GetPrimitiveArrayCritical(result, nullptr));
  std::copy_n(from, length, to + 1);
  env->ReleasePrimitiveArrayCritical(result, to, 0);
  env->ReleasePrimitiveArrayCritical(values, from, JNI_ABORT);
  env->SetIntArrayRegion(result, 0, 1, &length);
  return result;
}

void Java_Natives_region(JNIEnv* env, jclass, jlongArray values, jint start, jint count) {
  std::vector<jlong> buffer(count);
  env->GetLongArrayRegion(values, start, count, buffer.data());
}

jstring Java_Natives_strings(JNIEnv* env, jclass, jstring text) {
  const char* utf = env->GetStringUTFChars(text, nullptr);
  char region[16];
  env->GetStringUTFRegion(text, 1, 2, region);
  jstring joined = env->NewStringUTF((std::string(utf, env->GetStringUTFLength(text)) + region).c_str());
  env->ReleaseStringUTFChars(text, utf);
  const jchar* chars = env->GetStringChars(joined, nullptr);
  jstring result = env->NewString(chars, env->GetStringLength(joined));
  env->ReleaseStringChars(joined, chars);
  return result;
}

void Java_Natives_raise(JNIEnv* env, jclass klass, jboolean clear) {
  if (env->GetFieldID(klass, "absent", "I") != nullptr || !env->ExceptionCheck()) return;
  env->ExceptionClear();
  env->ThrowNew(env->FindClass("java/io/IOException"), "from C");
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  if (!clear) env->Throw(thrown);
}

jobject Java_Natives_references(JNIEnv* env, jclass klass, jobject kept) {
  jobject global = env->NewGlobalRef(kept);
  jweak alive = env->NewWeakGlobalRef(kept);
  jobject previous = env->NewStringUTF("garbage");
  jweak dead = env->NewWeakGlobalRef(previous);
  for (int i = 0; i < 200000; ++i) {
    jobject next = env->NewLocalRef(kept);
    env->DeleteLocalRef(previous);
    previous = next;
  }
  env->PushLocalFrame(4);
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("survivor"));
  env->CallStaticVoidMethod(klass, env->GetStaticMethodID(klass, "collect", "()V"));
  jobject result = ArrayOf(env, "java/lang/Object",
                           {kept, global, alive, env->NewLocalRef(dead), previous, survivor,
                            Text(env, env->GetObjectRefType(kept)), Text(env, env->GetObjectRefType(global)),
                            Text(env, env->GetObjectRefType(alive))});
  env->DeleteGlobalRef(global);
  env->DeleteWeakGlobalRef(alive);
  env->DeleteWeakGlobalRef(dead);
  return result;
}

jobject Java_Natives_buffer(JNIEnv* env, jclass, jobject direct) {
  return env->NewDirectByteBuffer(static_cast<char*>(env->GetDirectBufferAddress(direct)) + 2,
                                  env->GetDirectBufferCapacity(direct) - 2);
}

jobject Java_Natives_fromOtherThread(JNIEnv* env, jclass) {
  jobject description = nullptr;
  std::thread([&] {
    JNIEnv* other = nullptr;
    if (vm->GetEnv(reinterpret_cast<void**>(&other), JNI_VERSION_10) != JNI_EDETACHED) return;
    JavaVMAttachArgs arguments = {JNI_VERSION_10, const_cast<char*>("guest"), nullptr};
    vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&other), &arguments);
    jclass klass = other->FindClass("Natives");
    description = other->NewGlobalRef(other->CallStaticObjectMethod(
        klass, other->GetStaticMethodID(klass, "describeThread", "()Ljava/lang/String;")));
    vm->DetachCurrentThread();
  }).join();
  return env->NewLocalRef(description);
}

jobject Java_Natives_reflect(JNIEnv* env, jclass klass, jobject method, jobject field) {
  return ArrayOf(env, "java/lang/Object",
                 {env->ToReflectedMethod(klass, env->FromReflectedMethod(method), JNI_FALSE),
                  env->ToReflectedField(klass, env->FromReflectedField(field), JNI_TRUE),
                  Text(env, env->IsAssignableFrom(klass, env->FindClass("java/lang/Object"))),
                  Text(env, env->IsInstanceOf(env->AllocObject(klass), klass)),
                  env->GetModule(env->GetObjectClass(field))});
}

jboolean Java_Natives_lock(JNIEnv* env, jclass klass, jobject object) {
  jclass thread = env->FindClass("java/lang/Thread");
  jmethodID holds = env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z");
  env->MonitorEnter(object);
  const bool held = env->CallStaticBooleanMethod(thread, holds, object) &&
                    env->CallStaticBooleanMethod(thread, holds, klass);
  env->MonitorExit(object);
  return held && !env->CallStaticBooleanMethod(thread, holds, object);
}

// For programs/HotNatives.java.

jboolean Java_HotNatives_toBoolean(JNIEnv*, jclass, jint bits) { return static_cast<jboolean>(bits); }
jchar Java_HotNatives_toChar(JNIEnv*, jclass, jint bits) { return static_cast<jchar>(bits); }
jshort Java_HotNatives_toShort(JNIEnv*, jclass, jint bits) { return static_cast<jshort>(bits); }
jlong Java_HotNatives_toLong(JNIEnv*, jclass, jint high, jint low) { return jlong{high} * (1LL << 32) + low; }

jobject Java_HotNatives_pick(JNIEnv* env, jobject self, jint index, jobject a, jobject b, jobject c,
                             jobject d, jobject e, jobject f, jobject g) {
  jclass klass = env->GetObjectClass(self);
  env->PushLocalFrame(1);
  env->CallStaticVoidMethod(klass, env->GetStaticMethodID(klass, "moveObjects", "(I)V"), index);
  env->PopLocalFrame(nullptr);
  const jobject arguments[] = {self, a, b, c, d, e, f, g};
  return b == nullptr && f == nullptr ? arguments[index] : self;
}

jobject Java_HotNatives_failIf(JNIEnv* env, jclass, jboolean fails) {
  if (!fails) return env->NewStringUTF("fine");
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), "asked for");
  return nullptr;
}

void Java_HotNatives_rebind(JNIEnv* env, jclass klass, jint value) {
  jint (*const functions[])() = {nullptr, [] { return 1; }, [] { return 2; }};
  const JNINativeMethod row = {const_cast<char*>("rebound"), const_cast<char*>("()I"),
                               reinterpret_cast<void*>(functions[value])};
  env->RegisterNatives(klass, &row, 1);
}

jint Java_HotNatives_recurse(JNIEnv* env, jclass klass, jint depth) {
  return env->CallStaticIntMethod(klass, env->GetStaticMethodID(klass, "callBack", "(I)I"), depth);
}

jint Java_HotNatives_hoard(JNIEnv* env, jclass klass) {
  jint count = 0;
  while (env->NewLocalRef(klass) != nullptr) ++count;
  if (env->ExceptionOccurred() == nullptr) env->ExceptionClear();
  return count;
}

// Deletes references as the wrong kind, or twice, and then sees whether new ones hold.
jboolean Java_HotNatives_survivesConfusion(JNIEnv* env, jclass klass) {
  jobject twice = env->NewGlobalRef(klass);
  for (jobject confused : {env->NewWeakGlobalRef(klass), jobject{klass}, twice, twice}) {
    env->DeleteGlobalRef(confused);
  }
  std::vector<jobject> made;
  for (int i = 0; i < 4; ++i) made.push_back(env->NewGlobalRef(klass));
  return std::ranges::all_of(made, [&](jobject one) {
    return env->GetObjectRefType(one) == JNIGlobalRefType && std::ranges::count(made, one) == 1;
  });
}

}  // extern "C"
