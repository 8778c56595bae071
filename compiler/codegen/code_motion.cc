#include "compiler/codegen/code_motion.h"

#include <algorithm>

#include "compiler/support/check.h"

namespace fathom::codegen {

using ir::Block;
using ir::Node;
using ir::Op;
using Mark = Placement::Mark;

CodeMotion::CodeMotion(const ir::Graph& graph, const ir::ControlFlow& flow)
    : graph_(graph),
      entry_(flow.blocks().front()),
      states_(graph),
      placements_(graph.arena().NewArray<Placement>(graph.id_limit())),
      points_(graph.arena()),
      floating_(graph.arena()),
      entry_values_(graph.arena()),
      stack_(graph.arena()) {
  points_.reserve(graph.live_count());
  floating_.reserve(graph.live_count());
  for (const Block* block : flow.blocks()) NumberPoints(*block);
  for (const Block* block : flow.blocks()) FindFloatingInputs(*block);
  for (size_t i = floating_.size(); i-- > 0;) Place(floating_[i]);
}

void CodeMotion::NumberPoints(const Block& block) {
  const uint32_t first = point_count();
  for (const Node* node = block.first;; node = node->next()) {
    (*this)[node] = {.block = &block, .earliest = point_count(), .mark = Mark::kOrdered};
    points_.push_back({&block, block.writes.empty() ? ir::SliceSet() : node->Writes()});
    if (node == block.last) break;
  }
  ir::SliceSet later;
  for (size_t i = points_.size(); i-- > first;) later |= std::exchange(points_[i].written_after, later);

  if (!block.first->Has(ir::kMerge)) return;
  for (const ir::Edge& edge : block.first->anchored()) {
    if (edge.user->Is(Op::kPhi)) (*this)[edge.user] = (*this)[block.first];
  }
}

void CodeMotion::FindFloatingInputs(const Block& block) {
  if (block.first->Has(ir::kMerge)) {
    for (const ir::Edge& edge : block.first->anchored()) {
      if (!edge.user->Is(Op::kPhi)) continue;
      for (uint32_t path = 0; path < block.predecessors.size(); ++path) {
        Discover(edge.user->phi_value(path));
        AddUse(edge.user->phi_value(path), block.predecessors[path], false);
      }
    }
  }
  for (const Node* node = block.first; node != block.last;) {
    node = node->next();
    for (const ir::Edge& edge : node->inputs().subspan(ir::slot::kControl + 1)) {
      if (edge.input == nullptr) continue;
      Discover(edge.input);
      AddUse(edge.input, &block, true);
    }
  }
}

// Lists the floating nodes beneath `root` in postorder, and finds their earliest points.
void CodeMotion::Discover(Node* root) {
  if ((*this)[root].mark != Mark::kUnseen) return;
  stack_.push_back(root);
  while (!stack_.empty()) {
    Node* node = stack_.back();
    Placement& placement = (*this)[node];
    if (placement.mark > Mark::kOpen) {
      stack_.pop_back();
      continue;
    }
    if (node->is_constant() || node->Is(Op::kParm)) {
      placement = {.block = entry_, .mark = Mark::kOrdered};
      entry_values_.push_back(stack_.pop_back());
      continue;
    }

    const size_t depth = stack_.size();
    uint32_t height = 0;
    placement.mark = Mark::kOpen;
    ForEachInput(node, [&](Node* input) {
      const Placement& known = (*this)[input];
      FATHOM_CHECK(known.mark != Mark::kOpen);
      if (known.mark == Mark::kUnseen) stack_.push_back(input);
      placement.earliest = std::max(placement.earliest, known.earliest);
      height = std::max<uint32_t>(height, known.height);
    });
    if (stack_.size() != depth) continue;
    placement.height = static_cast<uint16_t>(std::min<uint32_t>(height + 1, UINT16_MAX));
    placement.mark = Mark::kPlaced;
    floating_.push_back(stack_.pop_back());
  }
}

// Until a node is placed, its block is the common dominator of its uses.
void CodeMotion::AddUse(const Node* node, const Block* block, bool is_direct) {
  Placement& placement = (*this)[node];
  if (placement.mark == Mark::kOrdered) return;
  if (placement.block == nullptr) placement.block = block;
  while (!placement.block->Dominates(block)) {
    placement.block = placement.block->dominator;
    placement.has_user_in_block = false;
  }
  placement.has_user_in_block |= is_direct && placement.block == block;
}

void CodeMotion::Place(const Node* node) {
  Placement& placement = (*this)[node];
  const Block* earliest = points_[placement.earliest].block;
  const Block* block = placement.block;
  if (block != earliest) {
    FATHOM_CHECK(earliest->Dominates(block));
    if (node->is_floating_read() && node->memory() != nullptr) block = AboveWrites(node, block);
    if (graph_.tier() == host::Tier::kOptimizing && !node->Is(Op::kFrameState)) {
      block = OutOfLoops(earliest, block);
    }
    placement.has_user_in_block &= block == placement.block;
    placement.block = block;
  }
  ForEachInput(node, [&](const Node* input) { AddUse(input, block, true); });
}

// The last dominator of `latest` that no write to the load's slice can come before.
const Block* CodeMotion::AboveWrites(const Node* load, const Block* latest) const {
  const Point& earliest = points_[placements_[load->id()].earliest];
  const ir::SliceSet slice = load->access().slice;
  if (earliest.written_after.Overlaps(slice)) return earliest.block;
  for (const Block* block = latest; block != earliest.block; block = block->dominator) {
    if (block->writes.Overlaps(slice)) latest = block;
    if (block->writes_since_dominator.Overlaps(slice)) latest = block->dominator;
  }
  return latest;
}

const Block* CodeMotion::OutOfLoops(const Block* earliest, const Block* latest) {
  const Block* best = latest;
  for (const ir::Loop* loop = latest->loop; loop != nullptr && !loop->Contains(earliest);
       loop = loop->parent) {
    if (loop->entry()->frequency < best->frequency) best = loop->entry();
  }
  return best;
}

}  // namespace fathom::codegen
