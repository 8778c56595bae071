// Builds a graph by hand, with no bytecode, and watches it go through a pass of its own and then the
// compiler's.

#include <iostream>

#include "fathom/extend.h"

namespace ir = fathom::ir;

class PhaseCounter : public ir::Observer {
  void OnPhase(absl::string_view name, ir::Graph& graph, const ir::Schedule*) override {
    std::cout << name << ": " << graph.live_count() << " nodes\n";
  }
};

ir::Node* Hypotenuse(ir::Builder& b, std::span<ir::Node* const> sides) {
  return b.Unary(ir::Op::kSqrt, b.Add(b.Mul(sides[0], sides[0]), b.Mul(sides[1], sides[1])));
}

void ListNodes(ir::Graph& graph) {
  for (const ir::Node* node : graph.nodes()) {
    if (!node->is_dead()) std::cout << "  " << ir::NameOf(*node) << '\n';
  }
}

int main() {
  fathom::Jit jit = fathom::Jit::Create().value();
  PhaseCounter counter;
  jit.set_observer(&counter);
  jit.AddPass("List nodes", ListNodes);
  const auto hypotenuse = jit.Build<double(double, double)>(Hypotenuse).value();
  std::cout << "hypotenuse = " << hypotenuse(3, 4).value() << '\n';
}
