#include "compiler/opt/loops/paths.h"

#include <algorithm>

namespace fathom::opt::loops {

Point Point::AtEntry(const LoopBody& body) {
  const std::span<Node*> values = Duplicate(body.arena(), body.phis());
  for (Node*& value : values) value = LoopBody::InitialValue(value);
  return {body.entry(), values};
}

void Point::Enter(const LoopBody& body) const {
  body.graph().SetInput(body.head(), ir::slot::kEntry, control);
  for (size_t i = 0; i < body.phis().size(); ++i) {
    body.graph().SetInput(body.phis()[i], ir::slot::kFirstPhiValue + ir::slot::kEntry, values[i]);
  }
}

void Junction::Add(Point path) {
  if (path.control != nullptr) paths_.push_back(path);
}

Point Junction::Unless(Point at, Condition condition, float probability) {
  if (at.control == nullptr) return at;
  builder_.set_control(at.control);
  const ir::Fork fork = builder_.Branch(condition, probability);
  Add(at.With(fork.if_false));
  return at.With(fork.if_true);
}

Point Junction::Merge() {
  if (paths_.size() <= 1) return paths_.empty() ? Point{} : paths_[0];
  Arena& arena = builder_.graph().arena();
  const std::span<Node*> inputs = arena.NewArray<Node*>(paths_.size());
  std::ranges::transform(paths_, inputs.begin(), &Point::control);
  Node* region = builder_.Region(inputs);
  const std::span<Node*> values = arena.NewArray<Node*>(paths_[0].values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    std::ranges::transform(paths_, inputs.begin(), [&](const Point& path) { return path.values[i]; });
    values[i] = builder_.Phi(region, inputs);
  }
  return {region, values};
}

NewLoop::NewLoop(const LoopBody& original, Point entry, uint32_t flags) : graph_(original.graph()) {
  const int32_t position = original.head()->position();
  Node* head =
      graph_.Add(Op::kLoop, original.head()->type(), {entry.control, nullptr}, ir::LoopInfo{flags}, position);
  const std::span<Node*> phis = Duplicate(graph_.arena(), entry.values);
  for (size_t i = 0; i < phis.size(); ++i) {
    const Kind kind = phis[i]->kind();
    const ir::Type* type = kind >= Kind::kVector ? phis[i]->type() : graph_.types().All(kind);
    if (i < original.phis().size() && original.phis()[i]->kind() == kind) type = original.phis()[i]->type();
    phis[i] = graph_.Add(Op::kPhi, type, {head, phis[i], nullptr}, {}, position);
  }
  head_ = {head, phis};
}

void NewLoop::Close(Point back_edge) {
  graph_.SetInput(head_.control, ir::slot::kBackEdge, back_edge.control);
  for (size_t i = 0; i < head_.values.size(); ++i) {
    graph_.SetInput(head_.values[i], ir::slot::kFirstPhiValue + ir::slot::kBackEdge, back_edge.values[i]);
  }
  if (back_edge.control == nullptr) graph_.RemovePath(head_.control, ir::slot::kBackEdge);
}

Point NewLoop::RepeatWhile(Builder& builder, Point end, Condition condition, float trips) {
  Junction done(builder);
  Close(done.Unless(end, condition, 1 - 1 / std::max(trips, 1.01F)));
  return done.Merge();
}

}  // namespace fathom::opt::loops
