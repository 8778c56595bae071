// The names that every scalar pass uses, and how a pass tells what it did.
#pragma once

#include "absl/strings/str_cat.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/early_points.h"
#include "compiler/ir/observer.h"

namespace fathom::opt {

namespace slot = ir::slot;

using ir::Block;
using ir::Builder;
using ir::Condition;
using ir::ControlFlow;
using ir::EarlyPoints;
using ir::Edge;
using ir::Graph;
using ir::Kind;
using ir::Node;
using ir::NodeMap;
using ir::Op;
using ir::Relation;
using ir::Type;
using ir::Types;
using Topic = ir::Remark::Topic;

// Records a remark at a node's position. The message is put together only for an observer.
template <typename... Parts>
void Note(const Graph& graph, const Node* node, ir::Remark remark, const Parts&... message) {
  if (graph.observer() == nullptr) return;
  remark.position = node->position();
  remark.message = absl::StrCat(message...);
  graph.observer()->OnRemark(graph, remark);
}

inline ir::Remark Applied(Topic topic) {
  ir::Remark remark;
  remark.topic = topic;
  remark.is_applied = true;
  return remark;
}

inline ir::Remark Declined(Topic topic, const Node* blocker = nullptr) {
  ir::Remark remark;
  remark.topic = topic;
  remark.blocker = blocker;
  return remark;
}

inline ir::Remark OverLimit(Topic topic, int64_t value, int64_t limit, absl::string_view option = {}) {
  ir::Remark remark = Declined(topic);
  remark.value = value;
  remark.limit = limit;
  remark.option = option;
  return remark;
}

// Visits the live nodes that have the opcode, by id. The visitor may add nodes, which it is then given too.
template <typename Visitor>
void ForEachNode(Graph& graph, Op op, Visitor visit) {
  for (uint32_t id = 0; id < graph.id_limit(); ++id) {
    Node* node = graph.nodes()[id];
    if (node->Is(op) && !node->is_dead()) visit(node);
  }
}

// Visits the phis of a merge. The visitor may kill the one that it is given.
template <typename Visitor>
void ForEachPhi(const Node* merge, Visitor visit) {
  for (Edge& edge : merge->anchored()) {
    if (edge.user->Is(Op::kPhi)) visit(edge.user);
  }
}

}  // namespace fathom::opt
