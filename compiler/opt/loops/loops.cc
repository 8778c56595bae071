#include "compiler/opt/loops/loops.h"

#include <algorithm>
#include <optional>

#include "compiler/host/options.h"
#include "compiler/opt/canonicalize.h"
#include "compiler/opt/loops/transformations.h"

namespace fathom::opt {
namespace loops {
namespace {

// A loop is restructured at most once in a round.
constexpr int kMaxRounds = 5;
constexpr int kMaxVersionedSize = 300;

bool HasLoops(const ir::Graph& graph) {
  return std::ranges::any_of(graph.nodes(),
                             [](const Node* node) { return node->is_loop() && !node->is_dead(); });
}

void UnlinkUnused(ir::Graph& graph, Op op) {
  for (Node* node : graph.nodes()) {
    if (node->Is(op) && !node->is_dead() && !node->has_uses()) graph.Unlink(node);
  }
  Canonicalize(graph);
}

// Leaves room for the passes that follow.
bool MayGrow(const ir::Graph& graph) {
  return graph.id_limit() < static_cast<uint32_t>(graph.options().max_node_limit) / 2;
}

// What needs no change to the control flow.
void SimplifyInPlace(LoopBody& body) {
  Predicate(body, CanDeoptimizeAhead(body) ? Fallback::kDeoptimize : Fallback::kNone);
  const std::optional<CountedLoop> counted = CountedLoop::Find(body);
  if (!counted) return;
  SimplifyInductionVariables(body, *counted);
  if (body.loop().is_innermost) RemoveShortLoopSafepoint(body, *counted);
}

bool Version(LoopBody& body) {
  if (CanDeoptimizeAhead(body) || body.HasCall() || body.Has(ir::LoopInfo::kVersioned)) return false;
  if (const int size = body.Size(); size > kMaxVersionedSize) {
    body.ReportDeclined(Topic::kLoop,
                        {"not versioned: the loop is too large", nullptr, size, kMaxVersionedSize});
    return false;
  }
  if (!Predicate(body, Fallback::kSlowCopy)) return false;
  body.Set(ir::LoopInfo::kVersioned);
  return true;
}

bool Restructure(LoopBody& body, int round) {
  const std::optional<CountedLoop> counted = CountedLoop::Find(body);
  if (counted && RemoveEmptyLoop(body, *counted)) return true;
  if (body.IsCold() || !MayGrow(body.graph())) return false;
  return (counted && UnrollFully(body, *counted)) || Version(body) || Unswitch(body, round) || Peel(body);
}

bool MayBeShaped(const ir::Loop& loop) { return loop.is_innermost && !loop.writes.is_all(); }

struct Progress {
  // Another round may find more.
  bool has_restructured = false;
  bool has_loops_to_shape = false;
};

Progress SimplifyOnce(ir::Graph& graph, int round) {
  LoopNest nest(graph);
  const std::span<ir::Loop* const> all = nest.flow.loops();
  ArenaVector<const ir::Loop*> candidates(graph.arena());
  // Inner loops first, so that what leaves one may go on to leave the next.
  for (size_t i = all.size(); i-- > 0;) {
    LoopBody body(nest, *all[i]);
    if (body.Has(ir::LoopInfo::kSlowVersion)) continue;
    SimplifyInPlace(body);
    if (!all[i]->is_innermost) continue;
    const Node* call = body.FindCall();
    if (call == nullptr || call->Is(Op::kInitCheck)) candidates.push_back(all[i]);
    if (call != nullptr && round == 0) {
      body.ReportDeclined(Topic::kVectorization, {"the loop has a call or a fence", call});
    }
  }
  Progress progress;
  for (const ir::Loop* loop : candidates) {
    progress.has_loops_to_shape |= MayBeShaped(*loop);
    if (round + 1 == kMaxRounds) continue;
    LoopBody body(nest, *loop);
    progress.has_restructured |= Restructure(body, round);
  }
  return progress;
}

void Shape(LoopBody& body) {
  const std::optional<CountedLoop> counted = CountedLoop::Find(body);
  if (!counted) {
    body.ReportDeclined(Topic::kVectorization, {"the loop is not counted"});
  } else if (Vectorize(body, *counted) || Unroll(body, *counted)) {
    return;
  }
  Rotate(body);
}

}  // namespace
}  // namespace loops

bool SimplifyLoops(ir::Graph& graph) {
  loops::Progress progress;
  if (loops::HasLoops(graph)) progress = loops::SimplifyOnce(graph, 0);
  for (int round = 1; progress.has_restructured; ++round) {
    Canonicalize(graph);
    progress = loops::SimplifyOnce(graph, round);
    // Copies of a body have loads and checks in common.
    progress.has_loops_to_shape = true;
  }
  loops::UnlinkUnused(graph, ir::Op::kAnchor);
  return progress.has_loops_to_shape;
}

void ShapeLoops(ir::Graph& graph) {
  loops::LoopNest nest(graph);
  for (const ir::Loop* loop : nest.flow.loops()) {
    if (!loops::MayBeShaped(*loop) || !loops::MayGrow(graph)) continue;
    loops::LoopBody body(nest, *loop);
    if (!body.IsCold()) loops::Shape(body);
  }
  Canonicalize(graph);
  loops::UnlinkUnused(graph, ir::Op::kExtract);
}

std::span<const Pass> LoopPasses() {
  static constexpr Pass kPasses[] = {
      {"loops", [](ir::Graph& graph) { SimplifyLoops(graph); },
       "Take checks and invariant tests out of loops."},
      {"shape-loops", ShapeLoops, "Vectorize, unroll, strip-mine and rotate innermost loops."},
  };
  return kPasses;
}

}  // namespace fathom::opt
