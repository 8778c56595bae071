// The compiler alone: class bytes in, callable machine code out. This header is stable.
//
// It compiles static methods over primitives and the caller's arrays, with their callees, intrinsics and
// vector code. It needs no JDK, starts no thread, installs no signal handler and prints nothing. A method
// that needs more, such as objects or fields, is refused with the bytecode and the reason.
//
//   absl::StatusOr<fathom::Jit> jit = fathom::Jit::Create();
//   absl::Status loaded = jit->DefineFile("Demo.class");
//   auto sum = jit->Compile<int32_t(std::span<const int32_t>)>("Demo::sum");
//   absl::StatusOr<int32_t> total = (*sum)(values);
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fathom/function.h"

namespace fathom {

namespace intrinsics {
struct Intrinsic;
}  // namespace intrinsics
namespace ir {
class Builder;
class Graph;
class Node;
class Observer;
}  // namespace ir

// One thread at a time may use a Jit. Separate ones share nothing.
class Jit {
 public:
  // Each option is spelt as on the command line, such as "-XX:UseAVX=2" or "-XX:+PerfMap".
  static absl::StatusOr<Jit> Create(const std::vector<std::string>& options = {});

  Jit(Jit&&) noexcept;
  Jit& operator=(Jit&&) noexcept;
  ~Jit();

  // Adds a class. Its methods are verified when they are first compiled; its static initializer never runs.
  absl::Status Define(std::span<const uint8_t> class_bytes);
  absl::Status DefineFile(const std::string& path);

  // `method` is "pkg.Class::name". The signature picks among overloads, and must match exactly.
  template <typename Signature>
  absl::StatusOr<Function<Signature>> Compile(absl::string_view method) {
    return Typed<Signature>(CompileAs(method, Function<Signature>::Descriptor()));
  }
  // An overloaded name needs its descriptor after it: "Demo::sum([I)I".
  absl::StatusOr<AnyFunction> CompileAny(absl::string_view method) { return CompileAs(method, ""); }

  // The rest brings in your own pieces. Its types are in fathom/extend.h, and are not yet stable.

  // Yields the result, or null for void. The builder starts at the entry, and must end on a live path.
  using Body = std::function<ir::Node*(ir::Builder& builder, std::span<ir::Node* const> parameters)>;

  // Compiles a graph that `body` builds, in place of bytecode. The graph is verified first.
  template <typename Signature>
  absl::StatusOr<Function<Signature>> Build(const Body& body) {
    return Typed<Signature>(BuildAs(Function<Signature>::Descriptor(), body));
  }

  // Runs `pass` in each later compilation, after inlining and before the main passes. The name must be a
  // literal.
  void AddPass(const char* name, std::function<void(ir::Graph&)> pass);
  // From now on, calls of the row's method are expanded by its function. Its class must be defined.
  absl::Status AddIntrinsic(const intrinsics::Intrinsic& intrinsic);
  // Shows each later compilation to the observer, which must outlive them. Null stops that.
  void set_observer(ir::Observer* observer);

 private:
  struct State;

  explicit Jit(std::unique_ptr<State> state);

  // An empty descriptor allows any.
  absl::StatusOr<AnyFunction> CompileAs(absl::string_view method, absl::string_view descriptor);
  absl::StatusOr<AnyFunction> BuildAs(absl::string_view descriptor, const Body& body);

  template <typename Signature>
  static absl::StatusOr<Function<Signature>> Typed(absl::StatusOr<AnyFunction> function) {
    if (!function.ok()) return function.status();
    return Function<Signature>(*std::move(function));
  }

  std::unique_ptr<State> state_;
};

}  // namespace fathom
