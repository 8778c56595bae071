// Makes the records of classes and methods. Nothing here fails, runs Java code or stops at a safepoint.
#pragma once

#include <memory>
#include <span>

#include "absl/strings/string_view.h"
#include "compiler/bytecode/class_file.h"
#include "runtime/classes/class.h"
#include "runtime/classes/vtable.h"
#include "runtime/heap/metadata_space.h"

namespace fathom::vm {

// All that a class is derived from (JVMS 5.3.5), once it has been checked.
struct ClassParts {
  std::unique_ptr<bytecode::ClassFile> file;
  absl::string_view name;
  ClassLoader* loader;
  Package* package;
  Class* super;
  std::span<Class* const> interfaces;
  bool is_hidden;
  bool is_trusted;
};

// It has no mirror yet. A hidden class's name gets a suffix that makes it unique.
Class* BuildClass(MetadataSpace& space, ClassParts parts, const VtablePlan& vtable);

// `component` is null for an array of primitives. `supertypes` are all its proper ones.
Class* BuildArrayClass(JavaKind element, Class* component, std::span<Class* const> supertypes);

// A method with no bytecode, which is not among its holder's members. It is statically bound.
Method* BuildSyntheticMethod(Class* holder, absl::string_view name, absl::string_view descriptor,
                             uint16_t access_flags, MethodKind kind);

}  // namespace fathom::vm
