// The table of intrinsics, which binds each id to a class, name and descriptor.
//
// A host stamps ids on methods when it links their class. Built-in rows bind only in boot classes, so that a
// look-alike class gets none; the rows that an embedder registers bind in any class.
#pragma once

#include <optional>
#include <span>

#include "absl/strings/string_view.h"
#include "compiler/host/metadata.h"
#include "compiler/math/math.h"
#include "intrinsics/intrinsic.h"

namespace fathom::intrinsics {

// The row of an id is at the id minus one.
std::span<const Intrinsic* const> BuiltInIntrinsics();

// Whether a boot class has any built-in row. One hash lookup; few classes have.
bool HasIntrinsics(absl::string_view class_name);

// The id of a boot class's method, or host::kNoIntrinsic. The class name is in internal form.
host::IntrinsicId FindIntrinsic(absl::string_view class_name, absl::string_view name,
                                absl::string_view descriptor);

// The function that an interpreter must run in place of the method's bytecode, so that it gets the same bits
// as compiled code.
std::optional<math::Function> MathFunctionOf(host::IntrinsicId id);

}  // namespace fathom::intrinsics
