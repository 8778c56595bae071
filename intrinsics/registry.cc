#include "intrinsics/registry.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "intrinsics/library_call_kit.h"
#include "intrinsics/switches.h"

namespace fathom::intrinsics {
namespace {

// Why a row does not apply at a call. Empty if it does.
struct Obstacle {
  absl::string_view reason = {};
  absl::string_view option = {};
};

Obstacle FindObstacle(const Intrinsic& row, const ir::Graph& graph, const host::Method& target) {
  if (target.parameters.size() != row.arity) return {"its function takes other arguments"};
  if (row.needs_heap && !graph.capabilities().safepoints) return {"it needs a heap"};
  if ((row.needs.features & ~graph.target().features) != 0) return {"the processor lacks an extension"};
  // On the bare host the expansion is the only body that the method has.
  if (target.code == nullptr && !graph.capabilities().deoptimization) return {};
  if (!row.is_quick && graph.tier() != host::Tier::kOptimizing) return {"it is left to the optimizer"};
  const absl::string_view option = OptionThatDisables(row, graph.options());
  return {option.empty() ? "" : "it is turned off", option};
}

void Report(const parse::GraphKit& kit, const Intrinsic& row, const host::Method& target, Obstacle obstacle) {
  if (!kit.is_observed()) return;
  const bool is_applied = obstacle.reason.empty();
  kit.Note({.topic = ir::Remark::Topic::kIntrinsic,
            .is_applied = is_applied,
            .message = absl::StrCat("intrinsic ", row.id, is_applied ? "" : " declined: ", obstacle.reason),
            .callee = &target,
            .option = obstacle.option});
}

}  // namespace

Registry::Registry() : rows_(BuiltInIntrinsics().begin(), BuiltInIntrinsics().end()) {}

const Registry& Registry::BuiltIn() {
  static const Registry& registry = *new Registry;
  return registry;
}

absl::StatusOr<host::IntrinsicId> Registry::Register(const Intrinsic& row) {
  if (row.id.empty() || row.expand == nullptr || !bytecode::IsValidMethodDescriptor(row.descriptor)) {
    return absl::InvalidArgumentError(absl::StrCat("the intrinsic for ", JavaNameOf(row),
                                                   " needs an id, a function and a valid descriptor"));
  }
  if (FindIntrinsic(row.class_name, row.name, row.descriptor) != host::kNoIntrinsic ||
      FindRegistered(row.class_name, row.name, row.descriptor) != host::kNoIntrinsic) {
    return absl::AlreadyExistsError(
        absl::StrCat(JavaNameOf(row), row.descriptor, " already has an intrinsic"));
  }
  if (rows_.size() == std::numeric_limits<host::IntrinsicId>::max()) {
    return absl::ResourceExhaustedError("there are too many intrinsics");
  }
  rows_.push_back(&registered_.emplace_back(row));
  return static_cast<host::IntrinsicId>(rows_.size());
}

host::IntrinsicId Registry::FindRegistered(absl::string_view class_name, absl::string_view name,
                                           absl::string_view descriptor) const {
  for (size_t i = rows_.size() - registered_.size(); i < rows_.size(); ++i) {
    const Intrinsic& row = *rows_[i];
    if (row.class_name == class_name && row.name == name && row.descriptor == descriptor) {
      return static_cast<host::IntrinsicId>(i + 1);
    }
  }
  return host::kNoIntrinsic;
}

std::optional<ir::Node*> Registry::Expand(parse::GraphKit& kit, const host::Method& target,
                                          ir::Inputs arguments) const {
  if (target.intrinsic > rows_.size()) return std::nullopt;
  const Intrinsic& row = *rows_[target.intrinsic - 1];
  if (row.expand == nullptr) return std::nullopt;

  Obstacle obstacle = FindObstacle(row, kit.graph(), target);
  std::optional<ir::Node*> result;
  if (obstacle.reason.empty()) {
    LibraryCallKit library_kit(kit, target, arguments);
    ir::Node* fast_result = row.expand(library_kit, arguments);
    obstacle.reason = library_kit.refusal();
    if (obstacle.reason.empty()) result = library_kit.Finish(fast_result);
  }
  Report(kit, row, target, obstacle);
  return result;
}

}  // namespace fathom::intrinsics
