// The JDK's lib/modules file, read through the JDK's own libjimage. It is safe to use from any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "runtime/jdk/jdk.h"

namespace fathom::vm {

// A handle: copies share the image, which stays open until the process ends.
class ModuleImage {
 public:
  static absl::StatusOr<ModuleImage> Open(const Jdk& jdk);

  // "java/sql" gives "java.sql". Empty if no module of the image has the package.
  absl::string_view ModuleOfPackage(absl::string_view package) const;

  // The class file of `class_name`, as in "java/lang/Object".
  std::optional<std::vector<uint8_t>> ReadClass(absl::string_view module, absl::string_view class_name) const;

  // Sorted, in internal form, and without module-info. Empty if there is no such module.
  std::vector<std::string> ClassNames(absl::string_view module) const;
  // Sorted.
  std::vector<std::string> ModuleNames() const;

 private:
  using Visitor = bool (*)(void* image, const char* module, const char* version, const char* package,
                           const char* name, const char* extension, void* context);

  template <typename Function>
  void ForEachClass(Function visit) const;

  void* image_ = nullptr;
  const char* (*package_to_module_)(void* image, const char* package) = nullptr;
  int64_t (*find_resource_)(void* image, const char* module, const char* version, const char* name,
                            int64_t* size) = nullptr;
  int64_t (*get_resource_)(void* image, int64_t location, uint8_t* buffer, int64_t size) = nullptr;
  void (*iterate_)(void* image, Visitor visit, void* context) = nullptr;
};

}  // namespace fathom::vm
