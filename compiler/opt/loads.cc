#include "compiler/opt/loads.h"

#include <utility>

#include "compiler/host/options.h"
#include "compiler/ir/address.h"
#include "compiler/opt/canonicalize.h"
#include "compiler/opt/edits.h"

namespace fathom::opt {
namespace {

using ir::Address;
using ir::Alias;
using ir::SliceSet;

// These keep the pass linear: the events that one load may pass while slicing and while it seeks its value,
// and the known values of one object that it may look at.
constexpr int kSlicingSteps = 256;
constexpr int kSearchSteps = 96;
constexpr int kRememberedValues = 48;
// A path that brings less of a merge's runs loads the value again, so that the others need not.
constexpr float kRarePath = 0.25F;

// The events that matter to memory, each linked to the one that dominates it most nearly: writes,
// allocations, and merges that have a write between them and their dominator.
class MemoryEvents {
 public:
  MemoryEvents(const Graph& graph, const ControlFlow& flow) : flow_(flow), last_(graph) {
    for (const Block* block : flow.blocks()) {
      Node* last = block->dominator != nullptr ? last_[block->dominator->last] : nullptr;
      ForEachFixed(block, [&](Node* node) {
        if (!Writes(node).empty() || ir::IsAllocation(node)) last = node;
        last_[node] = last;
        if (node->Is(Op::kStore) && block->loop != nullptr) stored_in_loops_ |= node->access().slice;
      });
    }
  }

  SliceSet stored_in_loops() const { return stored_in_loops_; }
  Node* AtOrAbove(const Node* point) const { return last_.Get(point); }
  Node* Above(const Node* event) const {
    return AtOrAbove(event->Has(ir::kMerge) ? flow_.BlockOf(event)->dominator->last : event->control());
  }

  // There is no room for a load between a call and its Catch, so the projections count as writes.
  SliceSet Writes(const Node* node) const {
    if (node->Has(ir::kMerge)) return flow_.BlockOf(node)->writes_since_dominator;
    return node->Is(Op::kCatchProj) ? ir::Slice::kAny : node->Writes();
  }

  // The last event that may write the slice, or one below that if it is far away.
  Node* LastWrite(const Node* point, SliceSet slice) const {
    Node* event = AtOrAbove(point);
    for (int steps = 0; steps < kSlicingSteps && !Writes(event).Overlaps(slice); ++steps) {
      event = Above(event);
    }
    return event;
  }

 private:
  const ControlFlow& flow_;
  NodeMap<Node*> last_;
  SliceSet stored_in_loops_;
};

class LoadElimination {
 public:
  explicit LoadElimination(Graph& graph)
      : graph_(graph),
        flow_(graph),
        points_(graph, flow_),
        events_(graph, flow_),
        builder_(graph),
        canonicalizer_(graph),
        known_(graph),
        trail_(graph.arena()),
        first_new_id_(graph.id_limit()) {}

  void Run() {
    ForEachNode(graph_, Op::kLoad, [&](Node* load) {
      Visit(load);
      canonicalizer_.Drain(&points_);
    });
  }

 private:
  // What an address holds just after an event.
  struct Known {
    Address address;
    const Node* event;
    Node* value;
    bool is_stored;
    Known* next;
  };

  // What the search for one load's value has come upon.
  struct Search {
    // It is following a loop's back edge.
    bool is_in_loop = false;
    bool has_met_store = false;
    // It has put a load on a rare path.
    bool has_reloaded = false;
  };

  void Visit(Node* load) {
    Node* point = points_.Of(load);
    const Address address = Address::Of(graph_, load);
    load_ = load;
    steps_left_ = kSearchSteps;
    search_ = {};
    builder_.set_position(load->position());
    Node* value;
    if (load->memory() == nullptr) {
      value = FindKnown(address, nullptr, point);
    } else {
      value = FindValue(address, load->memory(), point);
      if (value == nullptr) {
        graph_.SetInput(load, slot::kMemory, events_.LastWrite(load->memory(), address.access.slice));
      }
    }
    if (value == nullptr) {
      search_ = {};
      return Remember(address, load->memory(), load);
    }
    Note(graph_, load, Applied(Topic::kOther), "a load is replaced by the value that it would read");
    // The load's users may rely on its type, which the value need not have above this point.
    ReplaceValue(graph_, load, builder_.Cast(point, value, load->type()));
  }

  void Remember(const Address& address, const Node* event, Node* value) {
    Known*& first = known_[address.base];
    first = graph_.arena().New<Known>(Known{address, event, value, search_.has_met_store, first});
    trail_.push_back(address.base);
  }

  Node* FindKnown(const Address& address, const Node* event, const Node* needed_at) {
    const Known* known = known_.Get(address.base);
    for (int seen = 0; known != nullptr && seen < kRememberedValues; ++seen, known = known->next) {
      // One object may be seen as two classes, whose fields share an offset, on different paths.
      if (known->event == event && known->address.access.slice == address.access.slice &&
          known->address.offset == address.offset && known->address.HasSameIndex(address) &&
          known->address.access.type == address.access.type && !known->value->is_dead() &&
          known->value->kind() == load_->kind() && points_.IsAvailableAt(known->value, needed_at)) {
        search_.has_met_store |= known->is_stored;
        return known->value;
      }
    }
    return nullptr;
  }

  bool IsFinalOfNewObject(const Address& address) const {
    const host::Field* field = graph_.FieldOf(address.access.slice);
    return address.base->Is(Op::kAllocate) && field != nullptr && field->is_trusted_final;
  }

  // What the address holds just after `point`, as a value that can be computed by `needed_at`.
  Node* FindValue(const Address& address, const Node* point, const Node* needed_at) {
    const SliceSet slice = address.access.slice;
    for (Node* event = events_.AtOrAbove(point); --steps_left_ > 0; event = events_.Above(event)) {
      if (event == address.base && ir::IsAllocation(event)) {
        return slice.is_all() ? nullptr : builder_.Zero(load_->kind());
      }
      if (!events_.Writes(event).Overlaps(slice)) continue;
      if (Node* known = FindKnown(address, event, needed_at)) return known;
      if (event->Is(Op::kStore) && event->access().order == ir::MemoryOrder::kPlain) {
        const Alias alias = AliasOf(address, Address::Of(graph_, event));
        if (alias == Alias::kNever) continue;
        if (alias == Alias::kExactly) {
          search_.has_met_store = true;
          return ValueStoredBy(builder_, event, load_->kind(), address.access.type);
        }
      }
      if (IsFinalOfNewObject(address)) {
        if (Node* value = FindFinalValue(address, event)) return value;
      }
      if (event->Is(Op::kRegion)) return FindThroughRegion(address, event);
      return event->is_loop() ? FindThroughLoop(address, event) : nullptr;
    }
    return nullptr;
  }

  // Only the constructor writes a trusted final field, and only once, so any store above will do.
  Node* FindFinalValue(const Address& address, const Node* point) {
    for (const Edge& use : address.base->uses()) {
      const Node* store = use.user;
      if (--steps_left_ <= 0) break;
      if (store->Is(Op::kStore) && store->access().slice == address.access.slice &&
          AliasOf(address, Address::Of(graph_, store)) == Alias::kExactly &&
          points_.Dominates(store, point)) {
        return ValueStoredBy(builder_, store, load_->kind(), address.access.type);
      }
    }
    return nullptr;
  }

  Node* FindThroughRegion(const Address& address, Node* region) {
    if (region->input_count() > static_cast<uint32_t>(steps_left_)) return nullptr;
    const bool merges_base = address.base->Is(Op::kPhi) && address.base->merge() == region;
    const std::span<Node*> values = graph_.arena().NewArray<Node*>(region->input_count());
    const bool is_in_loop = flow_.BlockOf(region)->loop != nullptr;
    float rare = kRarePath * flow_.BlockOf(region)->frequency;
    for (uint32_t path = 0; path < values.size(); ++path) {
      Address on_path = address;
      if (merges_base) on_path.base = address.base->phi_value(path)->Uncast();
      values[path] = FindValue(on_path, region->input(path), region->input(path));
      if (values[path] != nullptr) continue;
      rare -= flow_.BlockOf(region->input(path))->frequency;
      if (rare <= 0 || merges_base || steps_left_ <= 0 || !is_in_loop || !IsCarriedField()) return nullptr;
    }
    for (uint32_t path = 0; path < values.size(); ++path) {
      if (values[path] != nullptr) continue;
      if (!search_.has_met_store && !search_.is_in_loop) return nullptr;
      search_.has_reloaded = true;
      values[path] = LoadAt(address, region->input(path));
      if (values[path] == nullptr || values[path] == load_) return nullptr;
    }
    Node* phi = builder_.Phi(region, values);
    Remember(address, region, phi);
    return phi;
  }

  // To hold a value past rare calls costs a register. That pays in a loop that would otherwise wait for its
  // own store in each iteration.
  bool IsCarriedField() const {
    const ir::Slice slice = load_->access().slice;
    return ir::IsFieldSlice(slice) && events_.stored_in_loops().Overlaps(slice) &&
           load_->id() < first_new_id_;
  }

  // The value stays in a register round the loop. It may be loaded once, ahead of it.
  Node* FindThroughLoop(const Address& address, Node* loop) {
    Node* entry = loop->input(slot::kEntry);
    Node* latch = loop->input(slot::kBackEdge);
    if (!points_.IsAvailableAt(address.base, entry) || !points_.IsAvailableAt(address.index, entry)) {
      return nullptr;
    }
    const bool has_call = events_.Writes(loop).is_all();
    if (has_call && !IsCarriedField()) return nullptr;
    Node* first = FindValue(address, entry, entry);
    if (first == nullptr) first = LoadAt(address, entry);
    if (first == nullptr) return nullptr;

    const size_t mark = trail_.size();
    Node* phi =
        graph_.Add(Op::kPhi, graph_.types().All(load_->kind()), {loop, first, first}, {}, load_->position());
    Remember(address, loop, phi);
    const Search outer = std::exchange(search_, {.is_in_loop = true});
    Node* next = FindValue(address, latch, latch);
    const Search inner = std::exchange(search_, outer);
    if (next != nullptr && (inner.has_met_store || !(has_call || inner.has_reloaded))) {
      graph_.SetInput(phi, slot::kFirstPhiValue + slot::kBackEdge, next);
      search_.has_met_store |= inner.has_met_store;
      Remember(address, loop, phi);
      return phi;
    }
    while (trail_.size() > mark) {
      Known*& newest = known_[trail_.pop_back()];
      newest = newest->next;
    }
    return nullptr;
  }

  Node* LoadAt(const Address& address, Node* point) {
    if (address.base != load_->base()->Uncast()) return nullptr;
    for (Node* input : {load_->pin(), load_->base(), load_->index()}) {
      if (!points_.IsAvailableAt(input, point)) return nullptr;
    }
    Node* memory = events_.LastWrite(point, address.access.slice);
    return builder_.Pure(Op::kLoad, load_->type(), {load_->pin(), load_->base(), load_->index(), memory},
                         load_->access());
  }

  Graph& graph_;
  const ControlFlow flow_;
  EarlyPoints points_;
  const MemoryEvents events_;
  Builder builder_;
  ValueCanonicalizer canonicalizer_;
  // By base, the newest first.
  NodeMap<Known*> known_;
  // The bases of all that is known, in order, so that a guess about a loop can be taken back.
  ArenaVector<const Node*> trail_;
  // The loads from this one on are the pass's own.
  const uint32_t first_new_id_;

  // The load whose value is sought.
  const Node* load_ = nullptr;
  int steps_left_ = 0;
  Search search_;
};

}  // namespace

void EliminateLoads(Graph& graph) {
  if (graph.options().eliminate_loads) LoadElimination(graph).Run();
}

}  // namespace fathom::opt
