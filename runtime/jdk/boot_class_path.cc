#include "runtime/jdk/boot_class_path.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include <fstream>
#include <iterator>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "compiler/support/status_macros.h"

namespace fathom::vm {
namespace {

template <typename Function>
Function* Import(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

std::optional<std::vector<uint8_t>> ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  return std::vector<uint8_t>(std::istreambuf_iterator<char>(file), {});
}

}  // namespace

absl::StatusOr<BootClassPath> BootClassPath::Open(const VmState& state) {
  BootClassPath result(state.image);
  for (const auto& [key, value] : state.options.properties) {
    if (!absl::StartsWith(key, "jdk.module.patch.")) continue;
    const std::pair<std::string, std::string> patch = absl::StrSplit(value, absl::MaxSplits('=', 1));
    RETURN_IF_ERROR(result.AddEntries(state.jdk, patch.second, result.patches_[patch.first]));
  }
  RETURN_IF_ERROR(result.AddEntries(state.jdk, state.options.flags.boot_class_path, result.appended_));
  return result;
}

// As on any class path, an entry that does not exist is passed over.
absl::Status BootClassPath::AddEntries(const Jdk& jdk, absl::string_view path, std::vector<Entry>& entries) {
  for (const absl::string_view element : absl::StrSplit(path, ':', absl::SkipEmpty())) {
    Entry entry = {std::string(element)};
    struct stat status;
    if (stat(entry.path.c_str(), &status) != 0) continue;
    if (!S_ISDIR(status.st_mode)) {
      ASSIGN_OR_RETURN(libzip_, jdk.OpenLibrary("zip"));
      char* error = nullptr;
      entry.archive = Import<void*(const char*, char**)>(libzip_, "ZIP_Open")(entry.path.c_str(), &error);
      if (entry.archive == nullptr) {
        return absl::InvalidArgumentError(absl::StrCat(element, " is not a jar file"));
      }
    }
    entries.push_back(std::move(entry));
  }
  return absl::OkStatus();
}

std::optional<BootClassFile> BootClassPath::operator()(absl::string_view module,
                                                       absl::string_view name) const {
  if (module.empty()) return Read(appended_, name);
  if (const auto patch = patches_.find(module); patch != patches_.end()) {
    if (std::optional<BootClassFile> file = Read(patch->second, name)) return file;
  }
  std::optional<std::vector<uint8_t>> bytes = image_.ReadClass(module, name);
  if (!bytes) return std::nullopt;
  return BootClassFile{*std::move(bytes), absl::StrCat("jrt:/", module)};
}

std::optional<BootClassFile> BootClassPath::Read(const std::vector<Entry>& entries,
                                                 absl::string_view name) const {
  // No class has a dot in its internal name, and one could lead out of a folder.
  if (absl::StrContains(name, '.')) return std::nullopt;
  const std::string file = absl::StrCat(name, ".class");
  for (const Entry& entry : entries) {
    std::optional<std::vector<uint8_t>> bytes =
        entry.archive != nullptr ? ReadFromArchive(entry.archive, file) : ReadFile(entry.path + "/" + file);
    if (bytes) return BootClassFile{*std::move(bytes), entry.path};
  }
  return std::nullopt;
}

std::optional<std::vector<uint8_t>> BootClassPath::ReadFromArchive(void* archive,
                                                                   const std::string& file) const {
  int32_t size = 0;
  int32_t name_length = 0;
  void* member = Import<void*(void*, const char*, int32_t*, int32_t*)>(libzip_, "ZIP_FindEntry")(
      archive, file.c_str(), &size, &name_length);
  if (member == nullptr || size < 0) return std::nullopt;
  std::vector<uint8_t> bytes(size);
  std::string name(name_length, '\0');
  if (!Import<bool(void*, void*, uint8_t*, char*)>(libzip_, "ZIP_ReadEntry")(archive, member, bytes.data(),
                                                                             name.data())) {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace fathom::vm
