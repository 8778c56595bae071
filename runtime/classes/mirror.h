// The java.lang.Class objects. A class's mirror holds its static fields.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

// Lays out the class's static fields and makes the object that holds them. Before java.lang.Class is loaded
// it only notes the class, for CreateFirstMirrors. False if memory ran out.
bool CreateMirror(Thread* thread, Class* klass);
void CreateFirstMirrors(Thread* thread);
// Fills in Class.module for the boot classes that were loaded before their module had an object.
void AssignModuleToMirrors(Module* module);

// Null for a primitive type.
inline Class* MirroredClass(Ref mirror) { return Class::At(mirror.Get<uint32_t>(kMirrorClassOffset)); }
// kReference unless it is a primitive type or void.
JavaKind MirroredKind(Ref mirror);
Ref PrimitiveMirror(JavaKind kind);
// "I", "Ljava/lang/String;".
std::string DescriptorOfMirror(Ref mirror);
// The mirror of a field descriptor or of "V", as `context` sees it. Null if loading threw.
Ref LoadMirror(Thread* thread, absl::string_view descriptor, Class* context);
// The Class[] of a method descriptor's parameters, likewise.
Ref LoadParameterMirrors(Thread* thread, absl::string_view method_descriptor, Class* context);

}  // namespace fathom::vm
