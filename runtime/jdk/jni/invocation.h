// JNI's invocation interface: the JavaVM, and the functions that create and find it.
#pragma once

#include <jni.h>

#include <span>

#include "runtime/jdk/native_table.h"

namespace fathom::vm {

JavaVM* TheJavaVm();

// Exports the three JNI_ functions, for libraries that link against libjvm.so.
std::span<const Native> JavaVmNatives();

}  // namespace fathom::vm
