// Array classes (JVMS 5.3.3). Each lives with its component, and the arrays of all that one's supertypes
// exist before it does.
#include <cstdint>
#include <vector>

#include "runtime/classes/class_builder.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/supertypes.h"
#include "runtime/heap/metadata_limit.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

constexpr size_t kMaxDimensions = 255;
constexpr int kPrimitiveKindCount = static_cast<int>(JavaKind::kReference);

Class* primitive_arrays[kPrimitiveKindCount];

std::vector<Class*> SupertypesOfEveryArray() {
  return {known_classes.object, known_classes.cloneable, known_classes.serializable};
}

}  // namespace

Class* ArrayClassOf(Thread* thread, Class* component) {
  if (const uint32_t existing = component->array_class.load(std::memory_order_acquire)) {
    return Class::At(existing);
  }
  if (component->name.find_first_not_of('[') == kMaxDimensions) {
    return Throw(thread, kIllegalArgumentException, "Array has too many dimensions");
  }
  std::vector<Class*> supertypes = SupertypesOfEveryArray();
  for (Class* supertype : SupertypesOf(component)) {
    if (supertype == component) continue;
    if (supertypes.emplace_back(ArrayClassOf(thread, supertype)) == nullptr) return nullptr;
  }
  if ((component->is_array() || !component->loader->is_boot()) && !EnsureMetadataRoom(thread)) return nullptr;
  Class* klass = BuildArrayClass(JavaKind::kReference, component, supertypes);
  if (!CreateMirror(thread, klass)) return nullptr;
  uint32_t winner = 0;
  return component->array_class.compare_exchange_strong(winner, klass->address()) ? klass : Class::At(winner);
}

Class* PrimitiveArrayClass(JavaKind element) { return primitive_arrays[static_cast<int>(element)]; }

void CreatePrimitiveArrayClasses(Thread* thread) {
  for (int kind = 0; kind < kPrimitiveKindCount; ++kind) {
    primitive_arrays[kind] = BuildArrayClass(static_cast<JavaKind>(kind), nullptr, SupertypesOfEveryArray());
    CreateMirror(thread, primitive_arrays[kind]);
  }
}

}  // namespace fathom::vm
