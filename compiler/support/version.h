// Fathom's release.
#pragma once

namespace fathom {

inline constexpr char kVersion[] = "0.2.0";

}  // namespace fathom
