// Where the boot loader's classes come from: --patch-module, the JDK's image, and -Xbootclasspath/a.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/vm_state.h"

namespace fathom::vm {

// It is safe to use from any thread.
class BootClassPath {
 public:
  static absl::StatusOr<BootClassPath> Open(const VmState& state);

  // See LoadingOptions::read_boot_class.
  std::optional<BootClassFile> operator()(absl::string_view module, absl::string_view name) const;

 private:
  struct Entry {
    std::string path;
    // libzip's handle. Null for a folder.
    void* archive = nullptr;
  };

  explicit BootClassPath(ModuleImage image) : image_(image) {}

  absl::Status AddEntries(const Jdk& jdk, absl::string_view path, std::vector<Entry>& entries);
  std::optional<BootClassFile> Read(const std::vector<Entry>& entries, absl::string_view name) const;
  std::optional<std::vector<uint8_t>> ReadFromArchive(void* archive, const std::string& file) const;

  ModuleImage image_;
  void* libzip_ = nullptr;
  std::map<std::string, std::vector<Entry>, std::less<>> patches_;
  std::vector<Entry> appended_;
};

}  // namespace fathom::vm
