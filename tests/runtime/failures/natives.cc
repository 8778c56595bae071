// A user's JNI library that misbehaves, for Crashes.java and Detached.java.
#include <jni.h>

#include <cstdlib>
#include <thread>

extern "C" {

void Java_Crashes_write(JNIEnv*, jclass, jlong address) { *reinterpret_cast<volatile int*>(address) = 1; }

jint Java_Crashes_recurse(JNIEnv* env, jclass klass, jint depth) {
  const volatile jint kept = depth;
  return kept < 0 ? 0 : Java_Crashes_recurse(env, klass, depth + 1) + kept;
}

void Java_Crashes_giveUp(JNIEnv*, jclass) { std::abort(); }

void Java_Detached_lockAndDetach(JNIEnv* env, jclass, jobjectArray local) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  auto* objects = static_cast<jobjectArray>(env->NewGlobalRef(local));
  std::thread([&] {
    JNIEnv* own = nullptr;
    vm->AttachCurrentThread(reinterpret_cast<void**>(&own), nullptr);
    for (jsize i = 0; i < own->GetArrayLength(objects); ++i) {
      own->MonitorEnter(own->GetObjectArrayElement(objects, i));
    }
    vm->DetachCurrentThread();
  }).join();
}

}  // extern "C"
