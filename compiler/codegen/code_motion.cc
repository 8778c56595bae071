#include "compiler/codegen/code_motion.h"

#include <algorithm>

#include "compiler/host/options.h"
#include "compiler/support/check.h"

namespace fathom::codegen {

using ir::Block;
using ir::Node;
using ir::Op;
using Mark = Placement::Mark;

namespace {

constexpr size_t kMostSplitUses = 16;

// Copies of a node must run at most this often, for each time that the one node would.
float SplitThreshold(const Node* node) {
  // Two reads might disagree.
  const bool is_racy = node->is_floating_read() && node->memory() != nullptr;
  if (is_racy || node->Has(ir::kState) || node->kind() >= ir::Kind::kVector) return 0;
  // Keeping x + 1 beside x costs more than making it again.
  const bool is_offset = node->Is(Op::kAdd) && node->rhs()->is_constant() && !node->lhs()->has_one_use();
  return is_offset ? 1.01F : 0.6F;
}

// Nothing may come between a call and its Catch, so a block that ends in one is passed over.
const Block* RandomBlockBetween(const ir::Graph& graph, const Block* earliest, const Block* latest) {
  const Block* chosen = latest;
  uint32_t seen = 1;
  for (const Block* block = latest; block != earliest;) {
    block = block->dominator;
    if (!block->last->Is(Op::kCatch) && graph.Random(++seen) == 0) chosen = block;
  }
  return chosen;
}

}  // namespace

CodeMotion::CodeMotion(ir::Graph& graph, const ir::ControlFlow& flow)
    : graph_(graph),
      entry_(flow.blocks().front()),
      states_(graph),
      placements_(graph.arena(), graph.id_limit()),
      points_(graph.arena()),
      floating_(graph.arena()),
      entry_values_(graph.arena()),
      stack_(graph.arena()) {
  points_.reserve(graph.live_count());
  floating_.reserve(graph.live_count());
  for (const Block* block : flow.blocks()) NumberPoints(*block);
  for (const Block* block : flow.blocks()) FindFloatingInputs(*block);
  for (size_t i = floating_.size(); i-- > 0 && misplaced_ == nullptr;) Place(floating_[i]);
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

void CodeMotion::Place(Node* node) {
  const Block* earliest = points_[(*this)[node].earliest].block;
  const Block* block = (*this)[node].block;
  if (!earliest->Dominates(block)) {
    misplaced_ = node;
    return;
  }
  if (node->is_floating_read() && node->memory() != nullptr) block = AboveWrites(node, block);
  if (graph_.options().stress_code_motion && MayRunEarly(node)) [[unlikely]] {
    block = RandomBlockBetween(graph_, earliest, block);
  } else if (graph_.tier() == host::Tier::kOptimizing && !node->Is(Op::kFrameState)) {
    block = OutOfLoops(earliest, block);
    if (block == (*this)[node].block && !(*this)[node].has_user_in_block && SplitAmongUses(node)) return;
  }
  Placement& placement = (*this)[node];
  placement.has_user_in_block &= block == placement.block;
  placement.block = block;
  ForEachInput(node, [&](const Node* input) { AddUse(input, block, true); });
}

const Block* CodeMotion::BlockOfUse(const ir::Edge& use) {
  const Block* block = (*this)[use.user].block;
  return use.user->Is(Op::kPhi) ? block->predecessors[use.slot() - ir::slot::kFirstPhiValue] : block;
}

// Value numbering makes one node of what separate paths compute, and their common dominator may run more
// often than all of them together. Then each path gets its copy back.
bool CodeMotion::SplitAmongUses(Node* node) {
  if (node->has_one_use()) return false;
  struct Use {
    const ir::Edge* edge;
    const Block* block;
  };
  Use uses[kMostSplitUses];
  size_t count = 0;
  for (const ir::Edge& edge : node->uses()) {
    if (count == kMostSplitUses || (*this)[edge.user].block == nullptr) return false;
    uses[count++] = {&edge, BlockOfUse(edge)};
  }
  // In this order, the uses that one block dominates directly follow it.
  std::sort(uses, uses + count,
            [](const Use& a, const Use& b) { return a.block->preorder < b.block->preorder; });
  float frequency = 0;
  const Block* root = nullptr;
  for (const Use& use : std::span(uses, count)) {
    if (root == nullptr || !root->Dominates(use.block)) frequency += (root = use.block)->frequency;
  }
  const Placement whole = (*this)[node];
  if (root == whole.block || frequency >= whole.block->frequency * SplitThreshold(node)) return false;

  Node* copy = nullptr;
  for (const Use& use : std::span(uses, count)) {
    if (copy == nullptr || !root->Dominates(use.block)) {
      root = use.block;
      copy = copy == nullptr ? node : graph_.Clone(node);
      if (copy != node) floating_.push_back(copy);
      placements_.resize(graph_.id_limit(), whole);
      (*this)[copy].block = root;
      ForEachInput(copy, [&](const Node* input) { AddUse(input, root, true); });
    }
    graph_.SetInput(use.edge->user, use.edge->slot(), copy);
    (*this)[copy].has_user_in_block |= use.block == root && !use.edge->user->Is(Op::kPhi);
  }
  return true;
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
