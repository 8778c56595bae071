// Calls from C++ into Java.
//
// Arguments are one Value for each parameter, the receiver first. Their references are rooted before anything
// can move, so they may be raw; so is a returned reference. After a call, check for a pending exception.
#pragma once

#include <initializer_list>
#include <span>

#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"
#include "runtime/classes/value.h"
#include "runtime/heap/handles.h"

namespace fathom::vm {

// Calls exactly `method`. Its class must already be initialized, or being initialized.
Value CallJava(Thread* thread, Method* method, std::span<const Value> arguments);
inline Value CallJava(Thread* thread, Method* method, std::initializer_list<Value> arguments) {
  return CallJava(thread, method, std::span(arguments.begin(), arguments.size()));
}

// Selects on the receiver, and throws NullPointerException if it is null.
Value CallVirtual(Thread* thread, Method* resolved, std::span<const Value> arguments);

// These find a method that must exist, and initialize its class.
Value CallStatic(Thread* thread, Class* klass, absl::string_view name, absl::string_view descriptor,
                 std::initializer_list<Value> arguments = {});
Value CallVirtual(Thread* thread, absl::string_view name, absl::string_view descriptor,
                  std::initializer_list<Value> arguments);
// Allocates an instance and runs the constructor. `arguments` leave out the receiver. Null if that threw.
Ref Construct(Thread* thread, Class* klass, absl::string_view descriptor,
              std::initializer_list<Value> arguments = {});

// What `new` does: it checks and initializes the class, allocates, and registers a finalizer.
Ref Instantiate(Thread* thread, Class* klass);
// What multianewarray does.
Ref NewMultiArray(Thread* thread, Class* array_class, std::span<const int32_t> lengths);

// A new Integer, Double and so on, past their caches.
Ref Box(Thread* thread, JavaKind kind, Value value);
// The kind that an object boxes, or kVoid, and its value.
JavaKind BoxedKind(Ref object);
Value Unbox(Ref box);

}  // namespace fathom::vm
