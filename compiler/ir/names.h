// How nodes and types are spelt, in dumps and in text IR. Nodes have C2's names.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace fathom::ir {

// "AddI", "LoadUS", "ConvI2L", "CastPP", "Region".
std::string NameOf(const Node& node);

// What follows an opcode's name for a value of this kind, and for an access of this type.
const char* SuffixOf(Kind kind);
const char* SuffixOf(JavaKind accessed, bool is_load);

// "i32", "f64", "ref".
const char* NameOf(Kind kind);
// "eq", "lt", "below", "le".
const char* NameOf(Relation relation);

// A name from a class file as one token: as it is if it is plain enough, else quoted and escaped.
std::string Quoted(absl::string_view name);
// "java/lang/String.value".
std::string NameOf(const host::Field& field);
// "java/lang/Math.sqrt(D)D".
std::string NameOf(const host::Method& method);

}  // namespace fathom::ir
