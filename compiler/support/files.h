// Reading and writing whole files. An error names the file and the cause.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom {

// It refuses a file of over 256 MB.
absl::StatusOr<std::string> ReadFile(const std::string& path);

// A file that is there stays as it is until the new one is whole, even if the disk fills or the process dies.
absl::Status WriteFile(const std::string& path, absl::string_view contents);

// Writes a file that only this user can read, under a new name that ends in `suffix`, and yields its path. An
// empty `folder` means the temporary one.
absl::StatusOr<std::string> WriteNewFile(std::string folder, absl::string_view suffix,
                                         absl::string_view contents);

}  // namespace fathom
