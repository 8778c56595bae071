// Loading (JVMS 5.3): from a name or from bytes to a Class. Names are in internal form.
//
// A function that takes a Thread may run Java code and move objects. It fails by returning null, with an
// exception pending.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"
#include "runtime/classes/class_loader.h"
#include "runtime/heap/handles.h"

namespace fathom::vm {

struct BootClassFile {
  std::vector<uint8_t> bytes;
  // "jrt:/java.base", or the entry of the boot class path.
  std::string location;
};

struct LoadingOptions {
  // Reads a class for the boot loader. `module` is the boot module that has its package. If it is empty the
  // class can only come from -Xbootclasspath/a.
  std::function<std::optional<BootClassFile>(absl::string_view module, absl::string_view name)>
      read_boot_class;
  int newest_version = bytecode::kJava17Version;
  bool enable_preview = false;
  bool verify_boot_classes = false;
  bool verify_other_classes = true;
  // -verbose:class.
  bool log_loading = false;
  bool helpful_null_pointer_messages = true;
  int max_stack_trace_depth = 1024;
};

// Loads the well-known classes, finds their fields and makes the first mirrors. It runs no Java code.
absl::Status StartLoading(Thread* thread, LoadingOptions options);
LoadingOptions& loading_options();

// Of a class or an array class. A missing class is a NoClassDefFoundError.
Class* LoadClass(Thread* thread, ClassLoader* loader, absl::string_view name);
// The same, but it lets the loader's ClassNotFoundException through, and may return null with none pending.
Class* TryLoadClass(Thread* thread, ClassLoader* loader, absl::string_view name);
// Only what needs no loading and no Java code. Null otherwise.
Class* FindLoadedClass(ClassLoader* loader, absl::string_view name);
inline Class* LoadBootClass(Thread* thread, absl::string_view name) {
  return LoadClass(thread, ClassLoader::Boot(), name);
}

struct ClassDefinition {
  ClassLoader* loader = nullptr;
  // The name that the bytes must have; empty for any. A hidden class takes this name instead.
  absl::string_view name;
  std::vector<uint8_t> bytes;
  // For the log.
  absl::string_view source;
  Handle protection_domain = {};
  bool is_hidden = false;

  // These are for hidden classes.
  Handle class_data = {};
  // The nest to join, if any.
  Class* nest_host = nullptr;
  // It lives as long as its loader. Otherwise the caller must root its mirror before the next safepoint.
  bool is_strongly_held = false;
  bool honours_vm_annotations = false;
};

Class* DefineClass(Thread* thread, ClassDefinition definition);

// Fails only if memory runs out, or beyond 255 dimensions.
Class* ArrayClassOf(Thread* thread, Class* component);
Class* PrimitiveArrayClass(JavaKind element);
void CreatePrimitiveArrayClasses(Thread* thread);

}  // namespace fathom::vm
