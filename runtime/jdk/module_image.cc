#include "runtime/jdk/module_image.h"

#include <dlfcn.h>

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "compiler/support/status_macros.h"

namespace fathom::vm {
namespace {

// The image holds one version of each resource, under this name.
constexpr char kResourceVersion[] = "9.0";

template <typename Function>
absl::Status Import(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr ? absl::OkStatus() : absl::NotFoundError(absl::StrCat("libjimage lacks ", name));
}

}  // namespace

absl::StatusOr<ModuleImage> ModuleImage::Open(const Jdk& jdk) {
  ASSIGN_OR_RETURN(void* library, jdk.OpenLibrary("jimage"));
  ModuleImage image;
  void* (*open)(const char* path, int32_t* error) = nullptr;
  RETURN_IF_ERROR(Import(library, "JIMAGE_Open", open));
  RETURN_IF_ERROR(Import(library, "JIMAGE_PackageToModule", image.package_to_module_));
  RETURN_IF_ERROR(Import(library, "JIMAGE_FindResource", image.find_resource_));
  RETURN_IF_ERROR(Import(library, "JIMAGE_GetResource", image.get_resource_));
  RETURN_IF_ERROR(Import(library, "JIMAGE_ResourceIterator", image.iterate_));

  int32_t error = 0;
  image.image_ = open(jdk.ModuleImagePath().c_str(), &error);
  if (image.image_ == nullptr) {
    return absl::DataLossError(absl::StrCat(jdk.ModuleImagePath(), " is not a module image"));
  }
  return image;
}

absl::string_view ModuleImage::ModuleOfPackage(absl::string_view package) const {
  // libjimage asserts that a path fits its buffer.
  constexpr size_t kLongestPackage = 4000;
  if (package.size() > kLongestPackage) return {};
  return absl::NullSafeStringView(package_to_module_(image_, std::string(package).c_str()));
}

std::optional<std::vector<uint8_t>> ModuleImage::ReadClass(absl::string_view module,
                                                           absl::string_view class_name) const {
  if (module.empty()) return std::nullopt;
  int64_t size = 0;
  const int64_t location = find_resource_(image_, std::string(module).c_str(), kResourceVersion,
                                          absl::StrCat(class_name, ".class").c_str(), &size);
  if (location == 0) return std::nullopt;
  std::vector<uint8_t> bytes(size);
  get_resource_(image_, location, bytes.data(), size);
  return bytes;
}

template <typename Function>
void ModuleImage::ForEachClass(Function visit) const {
  const Visitor forward = [](void*, const char* module, const char*, const char* package, const char* name,
                             const char* extension, void* context) {
    if (absl::string_view(extension) == "class") (*static_cast<Function*>(context))(module, package, name);
    return true;
  };
  iterate_(image_, forward, &visit);
}

std::vector<std::string> ModuleImage::ClassNames(absl::string_view module) const {
  std::vector<std::string> names;
  ForEachClass([&](absl::string_view holder, absl::string_view package, absl::string_view name) {
    if (holder == module && !package.empty()) names.push_back(absl::StrCat(package, "/", name));
  });
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> ModuleImage::ModuleNames() const {
  std::set<std::string> names;
  ForEachClass([&](absl::string_view module, absl::string_view, absl::string_view name) {
    if (name == "module-info") names.emplace(module);
  });
  return {names.begin(), names.end()};
}

}  // namespace fathom::vm
