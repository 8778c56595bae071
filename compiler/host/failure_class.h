// The exception that a failed check throws.
#pragma once

#include "compiler/host/runtime_call.h"

namespace fathom::host {

// For a failure up to kLongOverflow.
constexpr const char* ExceptionClassOf(Failure failure) {
  switch (failure) {
    case Failure::kNullPointer: return "java/lang/NullPointerException";
    case Failure::kIndexOutOfBounds: return "java/lang/ArrayIndexOutOfBoundsException";
    case Failure::kClassCast: return "java/lang/ClassCastException";
    case Failure::kArrayStore: return "java/lang/ArrayStoreException";
    case Failure::kNegativeArraySize: return "java/lang/NegativeArraySizeException";
    default: return "java/lang/ArithmeticException";
  }
}

}  // namespace fathom::host
