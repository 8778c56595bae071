#include "compiler/opt/divisions.h"

#include "compiler/ir/division.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/rule_names.h"
#include "compiler/opt/edits.h"

namespace fathom::opt {

void ExpandDivisions(Graph& graph) {
  if (!ir::IsRuleEnabled(graph, ir::kDivideByMultiplying)) return;
  for (uint32_t id = 0, limit = graph.id_limit(); id < limit; ++id) {
    Node* node = graph.nodes()[id];
    if (!ir::IsDivision(node->op()) || node->is_dead()) continue;
    Builder builder(graph, nullptr, node->position());
    if (Node* expansion = ir::ExpandDivision(builder, *node)) {
      ir::TraceRule(graph, ir::kDivideByMultiplying, *node, expansion);
      ReplaceValue(graph, node, expansion);
    }
  }
}

}  // namespace fathom::opt
