// What the compiler knows of classes, fields, methods and constant objects.
//
// These are plain records. The host owns them, gives each entity exactly one, so that pointers compare,
// and leaves them unchanged once the compiler can see them. What may change is asked of the Host.
#pragma once

#include <cstdint>
#include <span>

#include "absl/strings/string_view.h"
#include "compiler/bytecode/java_kind.h"

namespace fathom::bytecode {
struct ClassFile;
struct Code;
}  // namespace fathom::bytecode

namespace fathom::host {

struct Class;

struct Field {
  const Class* holder = nullptr;
  absl::string_view name;
  absl::string_view descriptor;
  JavaKind kind = JavaKind::kInt;
  // From the start of the object. A static field lies in its holder's mirror.
  int32_t offset = 0;
  bool is_static = false;
  bool is_final = false;
  bool is_volatile = false;
  // Never changes once its object, or for a static field its class, is initialized.
  bool is_trusted_final = false;
  // @Stable: never changes once it is not zero or null, and nor do the elements of the arrays that it holds.
  bool is_stable = false;
};

struct Class {
  // In internal form: "java/lang/String", "[I".
  absl::string_view name;
  // Null for Object alone. Interfaces and arrays have Object.
  const Class* super = nullptr;
  // Every interface that it implements or extends, directly or not.
  std::span<const Class* const> interfaces;
  // kVoid unless it is an array.
  JavaKind element_kind = JavaKind::kVoid;
  // Null unless it is an array of references.
  const Class* component = nullptr;
  // Inherited ones included, by ascending offset.
  std::span<const Field* const> instance_fields;
  // In bytes, with the header and the padding.
  uint32_t instance_size = 0;
  // Its place in its subclasses' displays, or -1 if it has none. See Layout::class_display.
  int32_t display_index = -1;
  // See Layout::class_supertypes.
  uint32_t supertype_hash = 0;
  // It has no subtypes: a final class, or an array of primitives or of a final class.
  bool is_final = false;
  bool is_interface = false;
  bool is_abstract = false;
  // The runtime must know of each instance (it has a finalizer, or is a Reference), so none is optimized
  // away.
  bool has_finalizer = false;
  bool is_reference_object = false;
  // Null for arrays and for classes that the host makes up.
  const bytecode::ClassFile* file = nullptr;

  bool is_array() const { return element_kind != JavaKind::kVoid; }
  bool is_object() const { return super == nullptr; }

  bool IsSubtypeOf(const Class& other) const {
    if (this == &other) return true;
    if (other.is_array()) {
      return component != nullptr && other.component != nullptr && component->IsSubtypeOf(*other.component);
    }
    if (other.is_interface) {
      for (const Class* implemented : interfaces) {
        if (implemented == &other) return true;
      }
      return false;
    }
    return super != nullptr && super->IsSubtypeOf(other);
  }
};

// The signature-polymorphic methods behind method handles. The host makes one Method for each erased
// signature, and the parser compiles calls of them itself.
enum class Linker : uint8_t {
  kNone,
  kInvokeBasic,
  kLinkToStatic,
  kLinkToSpecial,
  kLinkToVirtual,
  kLinkToInterface
};

// A row of the intrinsic table, which the host stamps on a method when it links the class.
using IntrinsicId = uint16_t;
inline constexpr IntrinsicId kNoIntrinsic = 0;

struct Method {
  const Class* holder = nullptr;
  absl::string_view name;
  absl::string_view descriptor;
  // With the receiver first, unless it is static.
  std::span<const JavaKind> parameters;
  JavaKind result = JavaKind::kVoid;
  // Null if it is native or abstract. The host vouches that it is type-safe.
  const bytecode::Code* code = nullptr;
  // Where in a receiver's class the address of the selected method lies, or 0 if it is not in the vtable.
  int32_t vtable_offset = 0;
  IntrinsicId intrinsic = kNoIntrinsic;
  Linker linker = Linker::kNone;
  bool is_static = false;
  bool is_synchronized = false;
  bool is_native = false;
  bool is_abstract = false;
  // Nothing overrides it: it is static, private or final, a constructor, or in a final class.
  bool is_statically_bound = false;
  bool force_inline = false;
  bool dont_inline = false;
};

// A heap object that is known at compile time. It is valid for one compilation, and follows the collector.
struct Object {
  const Class* klass = nullptr;
  // For an array.
  int32_t length = 0;
  // For a java.lang.Class that is not a primitive type.
  const Class* mirrored = nullptr;
};

struct Constant {
  JavaKind kind = JavaKind::kVoid;
  // An integer's value, or the raw bits of a float or double.
  int64_t bits = 0;
  // Null for Java's null.
  const Object* object = nullptr;
};

}  // namespace fathom::host
