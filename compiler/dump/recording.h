// All that there is to show of one compilation, as plain data that outlives the compiler and its host.
//
// Text is UTF-8 without control characters. Nothing here depends on an address or on the time, so the same
// compilation always gives the same recording. An index or id is kNone where there is nothing to refer to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "compiler/ir/observer.h"
#include "compiler/ir/opcode.h"

namespace fathom::dump {

inline constexpr int kNone = -1;
// The last phase, once there is code.
inline constexpr absl::string_view kFinalCode = "Final Code";

struct BytecodeRecord {
  int bci;
  int line;
  std::string text;
};

struct MethodRecord {
  // "Demo::sum", and "([I)I".
  std::string name;
  std::string descriptor;
  // As in "java/lang/Math.java". Empty if the class does not say.
  std::string source_path;
  // Empty unless the method was parsed.
  std::vector<BytecodeRecord> bytecodes;
  // Its part of the source file, if that was found.
  int first_line = 0;
  std::vector<std::string> source;

  bool operator==(const MethodRecord& other) const {
    return name == other.name && descriptor == other.descriptor;
  }
};

struct PositionRecord {
  int method;
  int bci;
  int line;
  int caller;
};

struct InputRecord {
  int node;
  ir::EdgeKind kind;

  bool operator==(const InputRecord&) const = default;
};

struct NodeRecord {
  // The same in every phase.
  int id;
  ir::Op op;
  std::string name;
  // Its attribute; for a constant, its value.
  std::string detail;
  // Empty if it has no value.
  std::string type;
  int position;
  // Constants and frame states have none.
  int block;
  std::vector<InputRecord> inputs;

  bool Has(ir::Trait trait) const { return (ir::InfoOf(op).traits & trait) == trait; }
  bool is_constant() const { return op == ir::Op::kCon; }
  bool is_state() const { return Has(ir::kState); }
  // Wherever the two are scheduled.
  bool IsSameAs(const NodeRecord& other) const;
};

struct BlockRecord {
  // In order. The first starts the block, and its id stands for the block from phase to phase.
  std::vector<int> nodes;
  std::vector<int> predecessors;
  std::vector<int> successors;
  int loop_depth;
  float frequency;
};

// A named rule replaced a node, or changed it if the two are the same.
struct RuleRecord {
  std::string rule;
  // kNone if the node was folded before it was built.
  int node;
  std::string node_name;
  int replacement;
};

struct PhaseRecord {
  // Null if there is no such node.
  const NodeRecord* Find(int id) const;

  // A repeat has a number after it.
  std::string name;
  bool changed = true;
  // If not, the blocks show one legal schedule, which was made for the dump alone.
  bool is_scheduled = false;
  // By ascending id.
  std::vector<NodeRecord> nodes;
  std::vector<BlockRecord> blocks;
  std::vector<RuleRecord> rules;
  // Only if it was asked for.
  std::string text_ir;
};

// See ir::Remark.
struct RemarkRecord {
  ir::Remark::Topic topic;
  bool is_applied;
  int position;
  std::string message;
  int callee = kNone;
  // "CallJava n12", and where it came from.
  std::string blocker = {};
  int blocker_position = kNone;
  std::optional<int64_t> value = std::nullopt;
  std::optional<int64_t> limit = std::nullopt;
  std::string option = {};
};

struct InstructionRecord {
  uint32_t offset;
  // In hexadecimal.
  std::string bytes;
  std::string text;
  // What it calls or refers to, and whether it is a safepoint.
  std::string comment;
  int position = kNone;
  int node = kNone;
  int block = kNone;
};

struct Recording {
  // "Demo::sum([I)I".
  std::string title() const;
  // A position and its callers, innermost first.
  std::vector<const PositionRecord*> ChainOf(int position) const;
  // "Demo.java:5", or "Demo::sum@12" where there are no line numbers.
  std::string LocationOf(const PositionRecord& position) const;
  // The same, followed by the calls that led there.
  std::string FullLocationOf(int position) const;
  // Without its indentation. Empty if unknown.
  absl::string_view SourceLineOf(const PositionRecord& position) const;

  // The first is the compiled method.
  std::vector<MethodRecord> methods;
  std::vector<PositionRecord> positions;
  std::vector<PhaseRecord> phases;
  // Those on calls come first, as a walk of the inlining tree.
  std::vector<RemarkRecord> remarks;
  std::vector<InstructionRecord> code;
  uint32_t code_bytes = 0;
  uint32_t frame_bytes = 0;
  uint32_t bytecode_bytes = 0;
};

const char* NameOf(ir::Remark::Topic topic);
const char* NameOf(ir::EdgeKind kind);

// Turns modified or malformed UTF-8 into UTF-8, and replaces the characters that a terminal or XML would act
// on.
std::string Printable(absl::string_view text);

}  // namespace fathom::dump
