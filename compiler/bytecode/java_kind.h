// The types that Java stores in fields and arrays.
#pragma once

#include <cstdint>

namespace fathom {

enum class JavaKind : uint8_t {
  kBoolean,
  kByte,
  kChar,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kReference,
  kVoid
};

inline constexpr int kJavaKindCount = 10;

// The kind of the type whose descriptor starts with `letter`.
constexpr JavaKind KindOfDescriptor(char letter) {
  switch (letter) {
    case 'Z': return JavaKind::kBoolean;
    case 'B': return JavaKind::kByte;
    case 'C': return JavaKind::kChar;
    case 'S': return JavaKind::kShort;
    case 'I': return JavaKind::kInt;
    case 'J': return JavaKind::kLong;
    case 'F': return JavaKind::kFloat;
    case 'D': return JavaKind::kDouble;
    case 'V': return JavaKind::kVoid;
    default: return JavaKind::kReference;
  }
}

constexpr char DescriptorLetter(JavaKind kind) { return "ZBCSIJFDLV"[static_cast<int>(kind)]; }

constexpr const char* JavaKindName(JavaKind kind) {
  constexpr const char* kNames[] = {"boolean", "byte",  "char",   "short",     "int",
                                    "long",    "float", "double", "reference", "void"};
  return kNames[static_cast<int>(kind)];
}

// How many local variables or operand stack slots a value takes.
constexpr int SlotCount(JavaKind kind) {
  if (kind == JavaKind::kVoid) return 0;
  return kind == JavaKind::kLong || kind == JavaKind::kDouble ? 2 : 1;
}

// The base-2 logarithm of a primitive's size in bytes. The host decides the size of a reference.
constexpr int PrimitiveSizeLog2(JavaKind kind) {
  constexpr int kLogs[] = {0, 0, 1, 1, 2, 3, 2, 3};
  return kLogs[static_cast<int>(kind)];
}

}  // namespace fathom
