// The compiler on the bare host: class bytes in, callable code out. It serves one thread at a time.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "compiler/driver/compiler.h"
#include "runtime/bare/bare_host.h"
#include "runtime/bare/function.h"

namespace fathom::bare {

class BareCompiler {
 public:
  // The options and the intrinsics must outlive it. The target has no feature that the host's lacks.
  BareCompiler(std::shared_ptr<BareHost> host, const host::Options& options, host::Target target,
               const parse::IntrinsicExpander* intrinsics)
      : host_(std::move(host)), compiler_(options, target, intrinsics) {}

  // Compiles a method and the callees that were not inlined. The observer sees only the method itself.
  absl::StatusOr<Function> Compile(Method& method, host::Tier tier = host::Tier::kOptimizing,
                                   ir::Observer* observer = nullptr) {
    return Compile(method, {.method = method, .tier = tier, .observer = observer});
  }
  // The request is for that method.
  absl::StatusOr<Function> Compile(Method& method, const CompileRequest& request);

 private:
  std::shared_ptr<BareHost> host_;
  Compiler compiler_;
};

}  // namespace fathom::bare
