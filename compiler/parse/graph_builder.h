// Turns a method's bytecode into its Ideal graph, inlining as it goes. This is the parser's entry.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "compiler/ir/graph.h"
#include "compiler/parse/call_site.h"
#include "compiler/parse/graph_kit.h"

namespace fathom::parse {

class BlockMap;
class IntrinsicExpander;

// A call that the parser left to dispatch at run time.
struct VirtualCall {
  Node* call;
  host::CallLink link;
  const CallSite* site;
};

class GraphBuilder {
 public:
  // `intrinsics` may be null.
  GraphBuilder(ir::Graph& graph, const IntrinsicExpander* intrinsics);

  // Fills a new graph, from host::kMethodEntry or from the bci of an on-stack replacement.
  absl::Status Parse(int32_t entry_bci);
  // Binds, and perhaps inlines, the virtual calls whose receivers the optimizer has since learned more of.
  // Yields whether there were any. It must come before escape analysis.
  absl::StatusOr<bool> InlineExposedCalls();

  // What the parts of the parser share.
  GraphKit& kit() { return kit_; }
  const IntrinsicExpander* intrinsics() const { return intrinsics_; }
  // A method's blocks are found once, however often it is inlined.
  absl::StatusOr<const BlockMap*> BlocksOf(const host::Method& method);
  void NoteVirtualCall(const VirtualCall& call) { virtual_calls_.push_back(call); }
  void NoteLoopWithoutBackEdge(Node* loop) { unclosed_loops_.push_back(loop); }

 private:
  struct KnownBlocks {
    const host::Method* method;
    const BlockMap* blocks;
  };

  absl::Status Finish();

  ir::Graph& graph_;
  GraphKit kit_;
  const IntrinsicExpander* const intrinsics_;
  ArenaVector<KnownBlocks> known_blocks_;
  ArenaVector<VirtualCall> virtual_calls_;
  ArenaVector<Node*> unclosed_loops_;
};

}  // namespace fathom::parse
