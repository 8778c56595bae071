#include "compiler/parse/graph_builder.h"

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/parse/block_map.h"
#include "compiler/parse/late_inlining.h"
#include "compiler/parse/method_parser.h"
#include "compiler/support/status_macros.h"

namespace fathom::parse {

GraphBuilder::GraphBuilder(ir::Graph& graph, const IntrinsicExpander* intrinsics)
    : graph_(graph),
      kit_(graph),
      intrinsics_(intrinsics),
      known_blocks_(graph.arena()),
      virtual_calls_(graph.arena()),
      unclosed_loops_(graph.arena()) {}

absl::StatusOr<const BlockMap*> GraphBuilder::BlocksOf(const host::Method& method) {
  for (const KnownBlocks& known : known_blocks_) {
    if (known.method == &method) return known.blocks;
  }
  ASSIGN_OR_RETURN(const BlockMap* blocks, BlockMap::Build(graph_.arena(), *method.code, host::kMethodEntry));
  known_blocks_.push_back({&method, blocks});
  return blocks;
}

absl::Status GraphBuilder::Parse(int32_t entry_bci) {
  const host::Method& method = graph_.method();
  if (method.code == nullptr) {
    return absl::UnimplementedError(
        absl::StrCat(bytecode::ExternalName(method.holder->name), "::", method.name, " is ",
                     method.is_native ? "native" : "abstract", ": it has no bytecode"));
  }
  ASSIGN_OR_RETURN(const BlockMap* blocks, BlockMap::Build(graph_.arena(), *method.code, entry_bci));
  MethodParser parser(*this, method, *blocks, nullptr);
  if (entry_bci == host::kMethodEntry) {
    parser.ParseFromEntry();
  } else {
    parser.ParseFromLoop();
  }
  return Finish();
}

absl::StatusOr<bool> GraphBuilder::InlineExposedCalls() {
  ArenaVector<VirtualCall> calls(graph_.arena());
  calls.swap(virtual_calls_);
  bool changed = false;
  for (const VirtualCall& call : calls) {
    if (call.call->is_dead()) continue;
    if (BindLate(*this, call)) {
      changed = true;
    } else {
      NoteVirtualCall(call);
    }
    RETURN_IF_ERROR(kit_.status());
  }
  if (changed) RETURN_IF_ERROR(Finish());
  return changed;
}

// A loop whose back edge was never reached is dissolved only now, when no frame refers to its phis.
absl::Status GraphBuilder::Finish() {
  RETURN_IF_ERROR(kit_.status());
  while (!unclosed_loops_.empty()) {
    Node* loop = unclosed_loops_.pop_back();
    if (loop->is_dead()) continue;
    for (ir::Edge& edge : loop->anchored()) {
      if (edge.user->Is(ir::Op::kPhi)) graph_.Replace(edge.user, edge.user->phi_value(ir::slot::kEntry));
    }
    graph_.Unlink(loop);
  }
  graph_.RemoveDeadNodes();
  return absl::OkStatus();
}

}  // namespace fathom::parse
