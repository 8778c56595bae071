// The built-in rows, a file for each group of families.
#pragma once

#include <span>

#include "intrinsics/intrinsic.h"

namespace fathom::intrinsics {

using Rows = std::span<const Intrinsic>;

Rows MathRows();
Rows BitRows();
Rows UnsafeRows();
Rows ObjectRows();
Rows ClassRows();
Rows CopyRows();
Rows ArrayRows();
Rows StringRows();
Rows TranscodingRows();
Rows EncodingRows();
Rows DigestRows();
Rows CipherRows();
Rows BigIntegerRows();
Rows UnexpandedRows();

// MathRows comes first: MathFunctionOf relies on that.
inline constexpr Rows (*kFamilies[])() = {
    MathRows,   BitRows,         UnsafeRows,   ObjectRows, ClassRows,  CopyRows,       ArrayRows,
    StringRows, TranscodingRows, EncodingRows, DigestRows, CipherRows, BigIntegerRows, UnexpandedRows};

// For spelling descriptors.
#define FATHOM_OBJECT "Ljava/lang/Object;"
#define FATHOM_CLASS "Ljava/lang/Class;"

}  // namespace fathom::intrinsics
