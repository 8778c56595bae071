// Dumps for the terminal.
#pragma once

#include <string>

#include "compiler/dump/recording.h"

namespace fathom::dump {

// One node: "AddI n4, #1". Constants stand in place, and control inputs are left to the blocks.
std::string NodeText(const PhaseRecord& phase, const NodeRecord& node, bool with_states);

// A node's detail, and then its constant inputs: "lt #100".
std::string DetailWithConstants(const PhaseRecord& phase, const NodeRecord& node);

// At most `limit` bytes of it, and an ellipsis.
std::string Shortened(std::string text, size_t limit);

// Block by block. Frame states follow at the end, if they are wanted.
std::string GraphText(const Recording& recording, const PhaseRecord& phase, bool with_states);

// With blocks, source lines, call targets and safepoints.
std::string AssemblyText(const Recording& recording, bool with_bytes = false);

// What a remark says, with its measure, its cause and its option.
std::string RemarkText(const Recording& recording, const RemarkRecord& remark);

// The remarks, by topic.
std::string ExplanationText(const Recording& recording);

// Each phase's name and size.
std::string PhaseListText(const Recording& recording);

// How two compilations differ: in size, in their nodes and in their remarks.
std::string ComparisonText(const Recording& first, const Recording& second);

// Every opcode, as a page of Markdown.
std::string NodeReference();

}  // namespace fathom::dump
