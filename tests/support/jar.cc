#include "tests/support/jar.h"

#include <zip.h>

#include "absl/strings/match.h"
#include "compiler/support/check.h"

namespace fathom::testing {

std::map<std::string, std::vector<uint8_t>> ReadClasses(const std::string& path) {
  // A jmod is a zip file behind four bytes of its own.
  zip_source_t* const source =
      zip_source_file_create(path.c_str(), path.ends_with(".jmod") ? 4 : 0, 0, nullptr);
  zip_t* const jar = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (jar == nullptr) FailInvariant(__FILE__, __LINE__, ("cannot open " + path).c_str());
  std::map<std::string, std::vector<uint8_t>> classes;
  zip_stat_t entry;
  for (zip_uint64_t i = 0; zip_stat_index(jar, i, 0, &entry) == 0; ++i) {
    if (!absl::EndsWith(entry.name, ".class")) continue;
    std::vector<uint8_t>& bytes = classes[entry.name];
    bytes.resize(entry.size);
    zip_file_t* const file = zip_fopen_index(jar, i, 0);
    FATHOM_CHECK(zip_fread(file, bytes.data(), entry.size) == static_cast<zip_int64_t>(entry.size));
    zip_fclose(file);
  }
  zip_discard(jar);
  return classes;
}

}  // namespace fathom::testing
