#include "intrinsics/table.h"

namespace fathom::intrinsics {
namespace {

constexpr absl::string_view kMathNames[math::kFunctionCount] = {"sin", "cos",   "tan", "exp",
                                                                "log", "log10", "pow"};

}  // namespace

bool HasIntrinsics(absl::string_view class_name) { return class_name == "java/lang/Math"; }

host::IntrinsicId FindIntrinsic(absl::string_view class_name, absl::string_view name, absl::string_view) {
  if (!HasIntrinsics(class_name)) return host::kNoIntrinsic;
  for (host::IntrinsicId id = 1; id <= math::kFunctionCount; ++id) {
    if (name == kMathNames[id - 1]) return id;
  }
  return host::kNoIntrinsic;
}

std::optional<math::Function> MathFunctionOf(host::IntrinsicId id) {
  if (id == host::kNoIntrinsic || id > math::kFunctionCount) return std::nullopt;
  return static_cast<math::Function>(id - 1);
}

}  // namespace fathom::intrinsics
