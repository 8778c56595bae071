// The first classes: loads those of well_known.inc and finds their fields.
#include "runtime/jdk/well_known.h"

#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/mirror.h"

namespace fathom::vm {
namespace {

struct ClassRow {
  Class** klass;
  const char* name;
};

struct FieldRow {
  int32_t* offset;
  // One of these is null.
  Class** klass;
  const char* class_name;
  const char* name;
};

#define FATHOM_CLASS(member, name) {&known_classes.member, name},
#define FATHOM_FIELD(member, klass, name)
#define FATHOM_INJECTED(member, class_name, name, descriptor)
constexpr ClassRow kClassRows[] = {
#include "runtime/jdk/well_known.inc"
};
#undef FATHOM_CLASS
#undef FATHOM_FIELD
#undef FATHOM_INJECTED

#define FATHOM_CLASS(member, name)
#define FATHOM_FIELD(member, klass, name) {&known_fields.member, &known_classes.klass, nullptr, name},
#define FATHOM_INJECTED(member, class_name, name, descriptor) \
  {&known_fields.member, nullptr, class_name, name},
constexpr FieldRow kFieldRows[] = {
#include "runtime/jdk/well_known.inc"
};
#undef FATHOM_CLASS
#undef FATHOM_FIELD
#undef FATHOM_INJECTED

absl::Status FindFields() {
  for (const FieldRow& row : kFieldRows) {
    const Class* holder = row.klass != nullptr ? *row.klass : ClassLoader::Boot()->FindLoaded(row.class_name);
    const Field* field = holder == nullptr ? nullptr : holder->DeclaredField(row.name);
    if (field == nullptr) return absl::NotFoundError(absl::StrCat("the JDK lacks the field ", row.name));
    *row.offset = field->offset;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status StartLoading(Thread* thread, LoadingOptions options) {
  loading_options() = std::move(options);
  for (const ClassRow& row : kClassRows) {
    *row.klass = TryLoadClass(thread, ClassLoader::Boot(), row.name);
    if (*row.klass == nullptr) return absl::NotFoundError(absl::StrCat("the JDK lacks the class ", row.name));
  }
  CreatePrimitiveArrayClasses(thread);
  known_classes.object_array = ArrayClassOf(thread, known_classes.object);
  known_classes.mirror_array = ArrayClassOf(thread, known_classes.mirror);
  // Mirrors need the offsets of instance fields, and static fields have none until there are mirrors.
  RETURN_IF_ERROR(FindFields());
  CreateFirstMirrors(thread);
  return FindFields();
}

}  // namespace fathom::vm
