#include "compiler/opt/boxes.h"

#include "compiler/opt/edits.h"

namespace fathom::opt {
namespace {

Node* LookUp(Builder& builder, const Node* box, Node* index) {
  // No store can change the cache, and the lookup then keeps no order with any.
  ir::Access access = builder.ElementAccess(JavaKind::kReference);
  access.slice = ir::Slice::kImmutable;
  access.is_stable = true;
  return builder.Load(box->type(), builder.control(), box->input(slot::kBoxCache),
                      builder.Convert(index, Kind::kInt), access);
}

Node* Allocate(Builder& builder, const Node* box) {
  const host::Class& klass = *box->type()->klass;
  Node* object = builder.Append(Op::kAllocate, box->type(), {box->state(), builder.Class(klass)});
  builder.Store(object, nullptr, box->input(slot::kBoxed),
                builder.FieldAccess(*klass.instance_fields.front()));
  return object;
}

void Expand(Graph& graph, Node* box) {
  Builder builder(graph, box->control(), box->position());
  graph.SetInput(box, slot::kControl, nullptr);
  Node* value = box->input(slot::kBoxed);
  Node* index = builder.Sub(value, builder.Constant(value->kind(), box->integer()));
  Node* size = builder.Constant(value->kind(), box->input(slot::kBoxCache)->type()->min);
  const ir::Fork fork = builder.Branch(builder.Below(index, size), 0.5F);

  Node* paths[2];
  Node* results[2];
  size_t count = 0;
  for (Node* way : {fork.if_true, fork.if_false}) {
    if (way == nullptr) continue;
    builder.set_control(way);
    results[count] = way == fork.if_true ? LookUp(builder, box, index) : Allocate(builder, box);
    paths[count++] = builder.control();
  }
  Node* end = builder.Region(ir::Inputs(paths, count));
  graph.MoveUses(box, builder.Phi(end, ir::Inputs(results, count)));
  graph.MoveSuccessors(box, end);
  graph.MoveAnchored(box, end);
  graph.Kill(box);
}

}  // namespace

bool ExpandBoxes(Graph& graph) {
  bool has_boxes = false;
  ForEachNode(graph, Op::kBox, [&](Node*) { has_boxes = true; });
  if (!has_boxes) return false;
  const ControlFlow flow(graph);
  EarlyPoints points(graph, flow);
  LowerMemoryInputs(graph, points);
  ForEachNode(graph, Op::kBox, [&](Node* box) { Expand(graph, box); });
  return true;
}

}  // namespace fathom::opt
