// Replaces calls of a Java method with two nodes: one row and one function. Usage: own_intrinsic
// Kernels.class

#include <cstdint>
#include <iostream>
#include <vector>

#include "fathom/extend.h"

using fathom::intrinsics::Holder;
using fathom::intrinsics::LibraryCallKit;
using fathom::ir::Node;

Node* Parity(LibraryCallKit& kit, Node* bits) {
  return kit.And(kit.Pure(fathom::ir::Op::kPopCount, fathom::ir::Kind::kInt, {bits}), kit.Int(1));
}

constexpr auto kParity = Holder{"Kernels", "mine"}.Expand<Parity>("_parity", "parity", "(J)I", "PopCountL");

int main(int argc, char** argv) {
  fathom::Jit jit = fathom::Jit::Create().value();
  absl::Status status = jit.DefineFile(argc == 2 ? argv[1] : "Kernels.class");
  if (status.ok()) status = jit.AddIntrinsic(kParity);
  if (!status.ok()) {
    std::cerr << status << '\n';
    return 1;
  }
  const auto count_odd = jit.Compile<int32_t(std::span<const int64_t>)>("Kernels::countOdd").value();
  std::cout << "odd = " << count_odd(std::vector<int64_t>{1, 3, 7, 8}).value() << '\n';
}
