#include "runtime/classes/host_layout.h"

#include <cstddef>

#include "runtime/classes/class.h"
#include "runtime/jdk/well_known.h"

// Class and Method have a base, and so no standard layout, but they have nothing virtual.
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace fathom::vm {

void DescribeClassLayout(host::Layout& layout) {
  layout.class_display = offsetof(Class, display);
  layout.class_supertypes = offsetof(Class, supertypes);
  layout.class_supertypes_mask = offsetof(Class, supertypes_mask);
  layout.class_supertype_hash = offsetof(Class, supertype_hash);
  layout.class_interface_methods = offsetof(Class, interface_methods);
  layout.class_component = offsetof(Class, component_address);
  layout.class_array_class = offsetof(Class, array_class);
  layout.class_mirror = offsetof(Class, mirror);
  layout.class_element_kind = offsetof(Class, element_kind);
  layout.class_is_initialized = offsetof(Class, is_initialized);
  layout.class_is_hidden = offsetof(Class, is_hidden);
  layout.class_modifiers = offsetof(Class, modifiers);
  layout.class_access_flags = offsetof(Class, access_flags);
  // The low half of the pointer is the whole address.
  layout.class_super = offsetof(Class, super);
  layout.class_instance_size = offsetof(Class, plain_instance_size);
  layout.mirror_class = kMirrorClassOffset;
  layout.resolved_method_target = known_fields.resolved_method_target;
  layout.member_name_index = known_fields.member_name_index;
  layout.method_entry = offsetof(Method, tiering.entry);
  layout.method_invocation_countdown = offsetof(Method, tiering.invocation_countdown);
  layout.method_back_edge_countdown = offsetof(Method, tiering.back_edge_countdown);
}

}  // namespace fathom::vm
