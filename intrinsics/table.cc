#include "intrinsics/table.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "intrinsics/families/families.h"

namespace fathom::intrinsics {
namespace {

struct Table {
  Table() {
    for (const auto family : kFamilies) {
      for (const Intrinsic& row : family()) {
        rows.push_back(&row);
        ids_by_class[row.class_name].push_back(static_cast<host::IntrinsicId>(rows.size()));
      }
    }
  }

  std::vector<const Intrinsic*> rows;
  absl::flat_hash_map<absl::string_view, std::vector<host::IntrinsicId>> ids_by_class;
};

// Never destroyed, since compiler threads may outlive main.
const Table& BuiltIn() {
  static const Table& table = *new Table;
  return table;
}

}  // namespace

std::span<const Intrinsic* const> BuiltInIntrinsics() { return BuiltIn().rows; }

bool HasIntrinsics(absl::string_view class_name) { return BuiltIn().ids_by_class.contains(class_name); }

host::IntrinsicId FindIntrinsic(absl::string_view class_name, absl::string_view name,
                                absl::string_view descriptor) {
  const Table& table = BuiltIn();
  const auto found = table.ids_by_class.find(class_name);
  if (found == table.ids_by_class.end()) return host::kNoIntrinsic;
  for (const host::IntrinsicId id : found->second) {
    const Intrinsic& row = *table.rows[id - 1];
    if (row.name == name && row.descriptor == descriptor) return id;
  }
  return host::kNoIntrinsic;
}

// Their rows come first, in the order of math::Function.
std::optional<math::Function> MathFunctionOf(host::IntrinsicId id) {
  if (id == host::kNoIntrinsic || id > math::kFunctionCount) return std::nullopt;
  return static_cast<math::Function>(id - 1);
}

}  // namespace fathom::intrinsics
