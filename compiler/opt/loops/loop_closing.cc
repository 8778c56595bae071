// CloseLoop. It decides which of a loop's dependants are computed after it, and gives those their inputs
// through phis: at the exit that dominates the use, or at the merge where several exits meet.
#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "compiler/opt/loops/loop_copier.h"

namespace fathom::opt::loops {
namespace {

using ir::Block;

class LoopCloser {
 public:
  explicit LoopCloser(LoopBody& body)
      : body_(body),
        nest_(body.nest()),
        graph_(body.graph()),
        pending_(body.arena()),
        escapes_(body.arena()) {}

  void Run() {
    body_.Rescan();
    FindPlaces();
    InsertRegions();
    for (Node* node : body_.fixed()) FindEscapes(node);
    for (Node* node : body_.dependants()) {
      if (IsInside(node)) FindEscapes(node);
    }
    while (!escapes_.empty()) {
      const auto [user, slot, block] = escapes_.pop_back();
      const ir::EdgeKind kind = user->info().edge(slot);
      const bool is_anchor = kind == ir::EdgeKind::kPin || kind == ir::EdgeKind::kMemory;
      graph_.SetInput(user, slot, is_anchor ? Landing(block)->first : ValueAt(user->input(slot), block));
    }
    body_.Rescan();
  }

 private:
  // An input that is inside the loop, of a node that needs it in a block outside.
  struct Escape {
    Node* user;
    uint32_t slot;
    Block* block;
  };

  // `numbers` holds one more than the index of a dependant's block, which is as late as its uses allow.
  Block* PlaceOf(const Node* node) const {
    const uint32_t number = nest_.numbers.Get(node);
    return number != 0 ? nest_.flow.blocks()[number - 1] : nullptr;
  }
  bool IsInside(const Node* node) const {
    if (!body_.IsVariant(node)) return false;
    return node->Has(ir::kFixed) || (PlaceOf(node) != nullptr && body_.loop().Contains(PlaceOf(node)));
  }

  Block* BlockOfUse(const ir::Edge& edge) const {
    const Node* user = edge.user;
    if (user->Is(Op::kPhi)) {
      return nest_.BlockOf(edge.slot() == ir::slot::kPin ? user->merge()
                                                         : user->merge()->input(edge.slot() - 1));
    }
    return user->Has(ir::kFixed) ? nest_.BlockOf(user) : PlaceOf(user);
  }

  void NeedIn(Node* node, Block* block) {
    Block* old = PlaceOf(node);
    if (old != nullptr) block = ir::ControlFlow::CommonDominator(old, block);
    if (block == old) return;
    nest_.numbers.Set(node, block->index + 1);
    if (!node->Is(Op::kPhi)) pending_.push_back(node);
  }

  void FindPlaces() {
    nest_.numbers.Clear();
    nest_.nodes.Clear();
    for (Node* node : body_.dependants()) {
      if (node->Is(Op::kPhi)) NeedIn(node, nest_.BlockOf(node->merge()));
      // A store may follow, so a load stays as early as it can be.
      if (ReadsMemory(node)) NeedIn(node, nest_.BlockOf(LatestAnchor(node)));
      for (ir::Edge& edge : node->uses()) {
        if (edge.user->Has(ir::kFixed) || edge.user->Is(Op::kPhi)) NeedIn(node, BlockOfUse(edge));
      }
    }
    while (!pending_.empty()) {
      Node* node = pending_.pop_back();
      for (const ir::Edge& edge : node->inputs()) {
        if (body_.IsVariant(edge.input) && !edge.input->Has(ir::kFixed)) NeedIn(edge.input, PlaceOf(node));
      }
    }
  }

  static bool ReadsMemory(const Node* node) {
    return node->input_count() > ir::slot::kMemory &&
           node->info().edge(ir::slot::kMemory) == ir::EdgeKind::kMemory && node->memory() != nullptr;
  }

  // Of the fixed nodes that a value depends on, one in the latest block. `nodes` remembers the answers.
  Node* LatestAnchor(Node* root) {
    const auto known = [&](Node* node) {
      if (node->Is(Op::kPhi)) return node->merge();
      return node->Has(ir::kFixed) ? node : nest_.nodes.Get(node);
    };
    ArenaVector<Node*> stack(graph_.arena());
    stack.push_back(root);
    while (!stack.empty()) {
      Node* node = stack.back();
      Node* latest = graph_.start();
      for (const ir::Edge& edge : node->inputs()) {
        if (edge.input == nullptr) continue;
        Node* anchor = known(edge.input);
        if (anchor == nullptr) {
          stack.push_back(edge.input);
        } else if (nest_.BlockOf(anchor)->index > nest_.BlockOf(latest)->index) {
          latest = anchor;
        }
      }
      if (stack.back() == node) nest_.nodes.Set(stack.pop_back(), latest);
    }
    return known(root);
  }

  void InsertRegions() {
    for (const Block* block : body_.loop().blocks) {
      for (Block* exit : block->successors) {
        if (body_.loop().Contains(exit)) continue;
        Node* projection = exit->first;
        Node* region = graph_.Add(Op::kRegion, projection->type(), {nullptr}, {}, projection->position());
        graph_.MoveSuccessors(projection, region);
        graph_.MoveAnchored(projection, region);
        graph_.SetInput(region, 0, projection);
        nest_.flow.Place(region, exit);
        exit->first = region;
      }
    }
  }

  void FindEscapes(Node* node) {
    for (const ir::EdgeList& edges : {node->uses(), node->anchored()}) {
      for (ir::Edge& edge : edges) {
        Block* block = BlockOfUse(edge);
        if (block != nullptr && !body_.loop().Contains(block)) {
          escapes_.push_back({edge.user, edge.slot(), block});
        }
      }
    }
  }

  // The first block after the loop that dominates `block`: an exit, or a merge of paths from several.
  Block* Landing(Block* block) const {
    while (!body_.loop().Contains(block->dominator)) block = block->dominator;
    return block;
  }

  // What stands for a value of the loop in a block after it. Its own inputs are left as escapes.
  Node* ValueAt(Node* value, Block* block) {
    block = Landing(block);
    Node*& stand_in = stand_ins_[{value, block}];
    if (stand_in != nullptr) return stand_in;

    // A state cannot go through a phi, and a test is better made again next to its branch.
    if (value->Has(ir::kState) || value->Has(ir::kTest) || value->Is(Op::kAddP)) {
      stand_in = graph_.Clone(value);
      for (uint32_t slot = 0; slot < value->input_count(); ++slot) {
        if (IsInside(value->input(slot))) escapes_.push_back({stand_in, slot, block});
      }
      return stand_in;
    }
    Node* merge = block->first;
    stand_in = graph_.Add(Op::kPhi, value->type(), {merge}, {}, value->position());
    const bool is_exit = block->predecessors.size() == 1;
    for (uint32_t path = 0; path < merge->input_count(); ++path) {
      graph_.AppendInput(stand_in, value);
      if (!is_exit) {
        escapes_.push_back({stand_in, ir::slot::kFirstPhiValue + path, nest_.BlockOf(merge->input(path))});
      }
    }
    return stand_in;
  }

  LoopBody& body_;
  LoopNest& nest_;
  ir::Graph& graph_;
  ArenaVector<Node*> pending_;
  ArenaVector<Escape> escapes_;
  absl::flat_hash_map<std::pair<Node*, Block*>, Node*> stand_ins_;
};

}  // namespace

void CloseLoop(LoopBody& body) {
  if (std::exchange(body.nest().closed_loop, &body.loop()) != &body.loop()) LoopCloser(body).Run();
}

}  // namespace fathom::opt::loops
