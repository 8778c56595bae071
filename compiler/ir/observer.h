// Watches a compilation. Without an observer, nothing is recorded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "compiler/host/compiled_code.h"

namespace fathom::ir {

class Graph;
class Node;
struct Schedule;

// What a pass did or declined to do, and why.
struct Remark {
  enum class Topic : uint8_t {
    kInlining,
    kIntrinsic,
    kCheck,
    kAllocation,
    kLock,
    kLoop,
    kVectorization,
    kOther
  };

  Topic topic = Topic::kOther;
  bool is_applied = false;
  // An index into Graph::positions().
  int32_t position = 0;
  // Such as "inline (hot)" or "a call in the loop may write the array".
  std::string message;
  // For inlining and intrinsics.
  const host::Method* callee = nullptr;
  // The node that stood in the way.
  const Node* blocker = nullptr;
  // What was measured, against which limit, and the option that changes the outcome.
  std::optional<int64_t> value = std::nullopt;
  std::optional<int64_t> limit = std::nullopt;
  absl::string_view option = {};
};

class Observer {
 public:
  virtual ~Observer() = default;

  // After each phase. `schedule` is null until there is one.
  virtual void OnPhase(absl::string_view /*name*/, Graph&, const Schedule* /*schedule*/) {}
  // A named rule replaced a node, or changed it in place if both are the same. `node` may not be in the graph
  // yet.
  virtual void OnRule(absl::string_view /*name*/, const Node& /*node*/, const Node* /*replacement*/) {}
  virtual void OnRemark(const Graph&, const Remark&) {}
  virtual void OnCode(const Graph&, const host::CompiledCode&) {}
};

}  // namespace fathom::ir
