// Moves the test at the top of a loop to its bottom, with a copy ahead of it, so an iteration takes one
// branch.
//
// It is done only where the test is all that precedes the body. Elsewhere the body would have to compute
// again what the test did, and block layout can do as well by jumping into the loop.
#include <algorithm>

#include "compiler/host/options.h"
#include "compiler/opt/loops/loop_copier.h"
#include "compiler/opt/loops/transformations.h"

namespace fathom::opt::loops {

bool Rotate(LoopBody& body) {
  if (!body.graph().options().loop_rotation || !body.head()->next()->Is(Op::kIf)) return false;
  const std::optional<Test> test = body.AsTest(body.head()->next());
  if (!test || !test->stays.test->Is(Op::kCmp)) return false;
  for (const ir::Edge& edge : test->stays.test->inputs()) {
    if (body.IsVariant(edge.input) && !body.IsHeadPhi(edge.input)) return false;
  }

  LoopCopier copier(body);
  ir::Graph& graph = body.graph();
  const Point entry = copier.CopyUpTo(Point::AtEntry(body), *test);
  const std::span<Node*> next = Duplicate(body.arena(), body.phis());
  std::ranges::transform(next, next.begin(), LoopBody::NextValue);
  const Point back_edge = copier.CopyUpTo({body.back_edge(), next}, *test);
  entry.Enter(body);
  graph.SetInput(body.head(), ir::slot::kBackEdge, back_edge.control);
  Builder builder = body.BuilderAtEntry();
  test->Decide(builder, true);
  body.ReportDone(Topic::kLoop, "rotated to test at the bottom");
  return true;
}

}  // namespace fathom::opt::loops
