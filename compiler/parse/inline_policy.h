// Which calls are worth inlining.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/ir/graph.h"
#include "compiler/parse/call_site.h"

namespace fathom::parse {

struct InlineVerdict {
  bool is_accepted;
  // In HotSpot's words, where it has them.
  const char* reason;
  // For a refusal by a limit.
  std::optional<int64_t> value = std::nullopt;
  std::optional<int64_t> limit = std::nullopt;
  const char* option = "";
};

bool IsHot(const CallSite& site);

InlineVerdict JudgeInlining(const ir::Graph& graph, const CallSite& site, const host::Method& callee,
                            ir::Inputs arguments);

}  // namespace fathom::parse
