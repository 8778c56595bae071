// The intrinsics that a compiler may expand: the built-in rows, and those that an embedder adds.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/parse/intrinsic_expander.h"
#include "intrinsics/table.h"

namespace fathom::intrinsics {

// Register every row before any class is linked; from then on it may be shared between threads.
class Registry final : public parse::IntrinsicExpander {
 public:
  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  static const Registry& BuiltIn();

  // Fails if the row is malformed, or its method already has one.
  absl::StatusOr<host::IntrinsicId> Register(const Intrinsic& row);
  // The id of a registered row, which binds in any class, or host::kNoIntrinsic.
  host::IntrinsicId FindRegistered(absl::string_view class_name, absl::string_view name,
                                   absl::string_view descriptor) const;

  // The row of an id is at the id minus one.
  std::span<const Intrinsic* const> rows() const { return rows_; }

  std::optional<ir::Node*> Expand(parse::GraphKit& kit, const host::Method& target,
                                  ir::Inputs arguments) const override;
  // In concatenation.cc.
  ir::Node* Concatenate(parse::GraphKit& kit, const host::Method& to_string,
                        std::span<const parse::StringPiece> pieces) const override;

 private:
  std::vector<const Intrinsic*> rows_;
  std::deque<Intrinsic> registered_;
};

}  // namespace fathom::intrinsics
