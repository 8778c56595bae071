// The opcode table, as an enum and as data. opcodes.inc has the rows.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fathom::ir {

enum class Op : uint8_t {
#define FATHOM_OP(name, ...) k##name,
#include "compiler/ir/opcodes.inc"
#undef FATHOM_OP
};

enum Trait : uint32_t {
  kNoTraits = 0,
  kFixed = 1 << 0,  // In the control chain.
  kBlockStart = 1 << 1 | kFixed,
  kBlockEnd = 1 << 2 | kFixed,
  kMerge = 1 << 3 | kBlockStart,
  kProjection = 1 << 4 | kBlockStart,
  kBranch = 1 << 5 | kBlockEnd,
  kExit = 1 << 6 | kBlockEnd,
  kPure = 1 << 7,  // Floats, and is the same node as any other with its inputs and attribute.
  kCommutative = 1 << 8,
  kCostly = 1 << 9,      // Not worth computing on a path that does not need it.
  kTest = 1 << 10,       // Yields 0 or 1, and fuses with a branch.
  kAccess = 1 << 11,     // Has a base, an index and an Access.
  kHasState = 1 << 12,   // Input 1 is a state.
  kState = 1 << 13,      // Part of a state: it is never scheduled.
  kSafepoint = 1 << 14,  // Objects may move.
  kThrows = 1 << 15,     // A Catch may follow.
  kWritesAll = 1 << 16,  // Any slice may change.
};

// What an input means to its user.
enum class EdgeKind : uint8_t { kValue, kState, kControl, kPin, kMemory };

enum class NameSuffix : uint8_t { kNone, kResult, kOperand, kAccess, kConversion, kCast };

enum class AttributeKind : uint8_t {
  kNone,
  kAccess,
  kArray,  // ArrayInfo
  kCase,
  kCell,     // const ProfileCell*
  kCheck,    // CheckInfo
  kFrame,    // const FrameInfo*
  kInteger,  // int64_t
  kJavaKind,
  kJump,         // const JumpTable*
  kLoop,         // LoopInfo
  kMethod,       // const host::Method*
  kProbability,  // float
  kRelation,
  kRounding,
  kRoutine,      // const Routine*
  kRuntimeCall,  // host::RuntimeCall
  kSymbol,       // const host::Symbol*
  kType,         // const Type*
  kVirtual,      // const VirtualInfo*
};

struct OpInfo {
  static constexpr uint32_t kMaxNamedInputs = 6;

  constexpr OpInfo(const char* name, NameSuffix suffix, const char* inputs, AttributeKind attribute,
                   uint32_t traits, const char* meaning)
      : traits(traits), suffix(suffix), attribute(attribute), name(name), inputs(inputs), meaning(meaning) {
    for (std::string_view rest = inputs; !rest.empty(); ++named_inputs) {
      const std::string_view input = rest.substr(0, rest.find(' '));
      rest.remove_prefix(rest.size() == input.size() ? input.size() : input.size() + 1);
      is_variadic = input.ends_with("...");
      if (input.find('?') != std::string_view::npos) nullable_inputs |= 1 << named_inputs;
      for (uint32_t slot = named_inputs; slot < kMaxNamedInputs; ++slot) edges[slot] = EdgeKindOf(input);
    }
  }

  // The last name of a variadic opcode covers all further slots.
  constexpr EdgeKind edge(uint32_t slot) const {
    return edges[slot < kMaxNamedInputs ? slot : kMaxNamedInputs - 1];
  }
  constexpr bool MayBeNull(uint32_t slot) const {
    return (nullable_inputs >> (slot < named_inputs ? slot : named_inputs - 1) & 1) != 0;
  }

  uint32_t traits;
  std::array<EdgeKind, kMaxNamedInputs> edges{};
  uint8_t named_inputs = 0;
  uint8_t nullable_inputs = 0;
  bool is_variadic = false;
  NameSuffix suffix;
  AttributeKind attribute;
  const char* name;
  const char* inputs;
  const char* meaning;

 private:
  static constexpr EdgeKind EdgeKindOf(std::string_view input) {
    if (input.starts_with("control")) return EdgeKind::kControl;
    if (input.starts_with("pin")) return EdgeKind::kPin;
    if (input.starts_with("memory")) return EdgeKind::kMemory;
    return input.starts_with("state") ? EdgeKind::kState : EdgeKind::kValue;
  }
};

extern const OpInfo kOpInfos[];

inline constexpr int kOpCount = 0
#define FATHOM_OP(...) +1
#include "compiler/ir/opcodes.inc"
#undef FATHOM_OP
    ;

inline const OpInfo& InfoOf(Op op) { return kOpInfos[static_cast<int>(op)]; }

}  // namespace fathom::ir
