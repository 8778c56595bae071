// Reads the class files of a jar or jmod.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fathom::testing {

// By entry name. `path` is relative to the checkout, as in "tests/opt/fixtures.jar".
std::map<std::string, std::vector<uint8_t>> ReadClasses(const std::string& path);

}  // namespace fathom::testing
