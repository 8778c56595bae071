// The second half of scheduling: the order within each block.
#include "compiler/codegen/scheduler.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "compiler/codegen/code_motion.h"
#include "compiler/host/options.h"

namespace fathom::codegen {
namespace {

using ir::Block;
using ir::Node;
using ir::Op;
using Mark = Placement::Mark;

// Whether a node makes the next value of a phi from the old one, which others need too. Once it has run, the
// two take a register each.
bool IsStep(Node* node) {
  return std::any_of(node->inputs().begin(), node->inputs().end(), [node](const ir::Edge& edge) {
    if (edge.input == nullptr) return false;
    const Node* phi = edge.input->Uncast();
    return phi->Is(Op::kPhi) && phi->merge()->is_loop() && !phi->has_one_use() &&
           phi->phi_value(ir::slot::kBackEdge)->Uncast() == node;
  });
}

class LocalOrder {
 public:
  LocalOrder(const ir::Graph& graph, const ir::ControlFlow& flow, CodeMotion& motion)
      : arena_(graph.arena()),
        is_optimizing_(graph.tier() == host::Tier::kOptimizing),
        motion_(motion),
        roots_(arena_.NewArray<Link*>(flow.blocks().size())),
        loads_(arena_.NewArray<Link*>(motion_.point_count())),
        order_(arena_),
        ready_loads_(arena_),
        steps_(arena_),
        stack_(arena_) {
    order_.reserve(graph.id_limit());  // So that the blocks' spans stay valid.
    const std::span<Node* const> floating = motion_.floating();
    for (size_t i = floating.size(); i-- > 0;) File(floating[i]);
    if (graph.options().stress_local_order) HurrySome(graph);
  }

  std::span<Node*> Order(const Block& block) {
    const size_t start = order_.size();
    block_ = &block;
    ready_loads_.clear();
    ready_slices_ = {};
    AppendFixed(block.first);
    AppendEntryValues();
    const bool has_terminator = block.last->Has(ir::kBlockEnd);
    for (Node* node = block.first; node != block.last;) {
      node = node->next();
      // Nothing should come between a call and the test for its exception.
      const bool is_caught = block.last->Is(Op::kCatch) && node->next() == block.last;
      if (is_caught || (has_terminator && node == block.last)) AppendRoots();
      if (!hurried_.empty() && !node->Is(Op::kCatch)) [[unlikely]] {
        for (const Link* link = hurried_[point_]; link != nullptr; link = link->next) AppendTree(link->node);
      }
      if (!ready_loads_.empty()) AppendLoadsBefore(node->Writes());
      for (const ir::Edge& edge : node->inputs()) {
        if (edge.input != nullptr) AppendTree(edge.input);
      }
      AppendFixed(node);
    }
    if (!has_terminator) AppendRoots();
    return {order_.data() + start, order_.size() - start};
  }

 private:
  struct Link {
    Node* node;
    Link* next;
  };

  void File(Node* node) {
    const Placement& placement = motion_[node];
    const auto push = [&](Link*& list) { list = arena_.New<Link>(Link{node, list}); };
    if (!placement.has_user_in_block) push(roots_[placement.block->index]);
    if (node->is_floating_read() && node->memory() != nullptr && !placement.block->writes.empty()) {
      push(loads_[std::max(placement.earliest, motion_[placement.block->first].earliest)]);
    }
  }

  void HurrySome(const ir::Graph& graph) {
    hurried_ = arena_.NewArray<Link*>(motion_.point_count());
    for (Node* node : motion_.floating()) {
      if (!MayRunEarly(node) || graph.Random(2) == 0) continue;
      const Placement& placement = motion_[node];
      const uint32_t first = std::max(placement.earliest, motion_[placement.block->first].earliest);
      const uint32_t point = first + graph.Random(motion_[placement.block->last].earliest - first + 1);
      hurried_[point] = arena_.New<Link>(Link{node, hurried_[point]});
    }
  }

  bool IsPending(const Node* node) { return motion_[node].mark == Mark::kPlaced; }

  void AppendFixed(Node* node) {
    order_.push_back(node);
    point_ = motion_[node].earliest;
    for (const Link* link = loads_[point_]; link != nullptr; link = link->next) {
      ready_loads_.push_back(link->node);
      ready_slices_ |= link->node->access().slice;
    }
  }

  void AppendEntryValues() {
    if (block_->index == 0) {
      for (Node* node : motion_.entry_values()) order_.push_back(node);
    } else if (block_->first->Has(ir::kMerge)) {
      for (const ir::Edge& edge : block_->first->anchored()) {
        if (edge.user->Is(Op::kPhi)) order_.push_back(edge.user);
      }
    }
  }

  // What only other blocks need, as far as it can be computed yet.
  void AppendRoots() {
    steps_.clear();
    for (const Link* link = roots_[block_->index]; link != nullptr; link = link->next) {
      Node* root = link->node;
      if (motion_[root].earliest > point_) continue;
      if (is_optimizing_ && block_->loop != nullptr && IsStep(root->Uncast())) {
        steps_.push_back(root);
      } else {
        AppendTree(root);
      }
    }
    // A counter's step goes last, since the others tend to read the counter.
    std::sort(steps_.begin(), steps_.end(), [&](const Node* a, const Node* b) {
      return std::pair(motion_[a].height, a->id()) > std::pair(motion_[b].height, b->id());
    });
    for (Node* step : steps_) AppendTree(step);
  }

  void AppendLoadsBefore(ir::SliceSet written) {
    if (!ready_slices_.Overlaps(written)) return;
    size_t kept = 0;
    ready_slices_ = {};
    for (Node* load : ready_loads_) {
      if (!IsPending(load)) continue;
      if (written.Overlaps(load->access().slice)) {
        AppendTree(load);
        if (is_optimizing_) AppendSoleUsers(load);
      } else {
        ready_loads_[kept++] = load;
        ready_slices_ |= load->access().slice;
      }
    }
    ready_loads_.resize(kept);
  }

  // A value that had to be computed early is consumed at once if possible, which never takes more registers.
  void AppendSoleUsers(const Node* node) {
    while (node->has_one_use()) {
      Node* user = node->uses().front().user;
      const Placement& placement = motion_[user];
      if (!IsPending(user) || placement.block != block_ || placement.earliest > point_) return;
      if (user->Has(ir::kState) || IsStep(user)) return;
      const auto is_missing = [&](const ir::Edge& edge) {
        return edge.input != nullptr && IsPending(edge.input) && !edge.input->is_floating_read();
      };
      if (std::any_of(user->inputs().begin(), user->inputs().end(), is_missing)) return;
      AppendTree(user);
      node = user;
    }
  }

  // Depth first, and the tallest input first, so that leaves are computed last.
  void AppendTree(Node* root) {
    if (!IsPending(root)) return;
    stack_.push_back(root);
    while (!stack_.empty()) {
      Node* node = stack_.back();
      Placement& placement = motion_[node];
      const size_t depth = stack_.size();
      if (placement.mark == Mark::kPlaced) {
        placement.mark = Mark::kReopened;
        motion_.ForEachInput(node, [&](Node* input) {
          if (!IsPending(input)) return;
          stack_.push_back(input);
          Node** top = &stack_.back();
          if (stack_.size() > depth + 1 && motion_[top[-1]].height >= motion_[input].height) {
            std::swap(top[-1], top[0]);
          }
        });
        if (stack_.size() != depth) continue;
      }
      stack_.pop_back();
      if (placement.mark == Mark::kOrdered) continue;
      placement.mark = Mark::kOrdered;
      if (!node->Is(Op::kFrameState)) order_.push_back(node);
    }
  }

  Arena& arena_;
  const bool is_optimizing_;
  CodeMotion& motion_;
  // By block: the nodes that nothing else in it needs.
  std::span<Link*> roots_;
  // By point: the loads of mutable memory in its block that can be done from there on.
  std::span<Link*> loads_;
  // By point, under StressLCM: nodes to compute there, if nothing has needed them yet.
  std::span<Link*> hurried_;
  ArenaVector<Node*> order_;

  const Block* block_ = nullptr;
  uint32_t point_ = 0;
  ArenaVector<Node*> ready_loads_;
  ir::SliceSet ready_slices_;
  ArenaVector<Node*> steps_;
  ArenaVector<Node*> stack_;
};

}  // namespace

absl::StatusOr<ir::Schedule> ScheduleNodes(ir::Graph& graph, const ir::ControlFlow& flow) {
  CodeMotion motion(graph, flow);
  if (const Node* node = motion.misplaced()) {
    return absl::InternalError(
        absl::StrCat("the inputs of ", node->info().name, " n", node->id(), " do not dominate its uses"));
  }
  LocalOrder order(graph, flow, motion);
  const auto nodes = graph.arena().NewArray<std::span<Node*>>(flow.blocks().size());
  for (const Block* block : flow.blocks()) nodes[block->index] = order.Order(*block);
  return ir::Schedule{flow, nodes};
}

}  // namespace fathom::codegen
