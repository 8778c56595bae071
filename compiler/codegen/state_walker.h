// Finds the values that a frame state needs, through virtual objects, which may form cycles.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/graph.h"

namespace fathom::codegen {

class StateWalker {
 public:
  explicit StateWalker(const ir::Graph& graph) : graph_(graph), pending_(graph.arena()) {}

  // Visits the slots of one frame, not its caller's. Returns whether it has a virtual object.
  template <typename Visitor>
  bool ForEachValue(const ir::Node* state, Visitor visit) {
    bool has_virtual_object = false;
    ++walk_;
    std::span<const ir::Edge> slots = state->inputs().subspan(ir::slot::kFirstStateSlot);
    while (true) {
      for (const ir::Edge& slot : slots) {
        if (slot.input == nullptr) continue;
        if (slot.input->Is(ir::Op::kVirtualObject)) {
          has_virtual_object = true;
          Reach(slot.input);
        } else {
          visit(slot.input);
        }
      }
      if (pending_.empty()) return has_virtual_object;
      slots = pending_.pop_back()->inputs();
    }
  }

 private:
  void Reach(const ir::Node* object) {
    if (last_walk_.empty()) last_walk_ = graph_.arena().NewArray<uint32_t>(graph_.id_limit());
    if (std::exchange(last_walk_[object->id()], walk_) != walk_) pending_.push_back(object);
  }

  const ir::Graph& graph_;
  ArenaVector<const ir::Node*> pending_;
  std::span<uint32_t> last_walk_;
  uint32_t walk_ = 0;
};

}  // namespace fathom::codegen
