// Compiled code on the bare host: installing it, and calling it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "compiler/host/compiled_code.h"
#include "runtime/bare/bare_host.h"
#include "runtime/bare/enter.h"
#include "runtime/bare/value.h"

namespace fathom::bare {

// Keeps its code, its callees' code and its host alive. Copies share them, and any thread may call it.
class Function {
 public:
  using Compile = absl::FunctionRef<absl::StatusOr<host::CompiledCode>(const Method&)>;

  // Installs what `compile` yields for `root`, and for each method that the code calls and that has none yet.
  static absl::StatusOr<Function> Link(std::shared_ptr<BareHost> host, Method& root, Compile compile);

  // Fails if the arguments do not suit the method, or if arrays overlap without being the same. An int may
  // stand for a narrower integer that can hold it.
  absl::StatusOr<Outcome> Call(std::span<const Value> arguments) const;

  // For a caller that has checked the types once, and lays out its own frame with a FrameWriter.
  const Entry& entry() const { return entry_; }
  // The error for when the writer refuses an array.
  absl::Status UnusableArray() const;

  const Method& method() const { return *method_; }
  std::span<const uint8_t> code() const;

 private:
  // The parameter's kind, and its elements' if it is an array.
  struct Parameter {
    JavaKind kind;
    JavaKind element;
  };

  Function(std::shared_ptr<BareHost> host, const Method& method);
  absl::Status CheckArgument(size_t index, const Value& argument) const;

  std::shared_ptr<BareHost> host_;
  const Method* method_;
  std::vector<Parameter> parameters_;
  Entry entry_ = {};
  // The root's comes first.
  std::vector<std::shared_ptr<const MethodCode>> codes_;
};

}  // namespace fathom::bare
