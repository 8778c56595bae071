// Compiles Java fixtures on the bare host, with the graph verifier and the allocation checker on.
//
//   JavaRunner java("tests/opt/fixtures.jar");
//   EXPECT_EQ(Call(java.Compile("Loops::sum"), values), Returns(6));
#pragma once

#include <string>

#include "compiler/host/options.h"
#include "runtime/bare/bare_compiler.h"
#include "tests/support/bare_runner.h"

namespace fathom::testing {

class JavaRunner : public BareRunner {
 public:
  explicit JavaRunner(const std::string& jar);

  // Changes apply to later compilations.
  host::Options& options() { return options_; }

  // Compiles as for a processor that lacks the feature.
  void Withhold(host::CpuFeature feature) { withheld_.Add(feature); }

  absl::StatusOr<bare::Function> TryCompile(absl::string_view method,
                                            host::Tier tier = host::Tier::kOptimizing,
                                            ir::Observer* observer = nullptr);
  bare::Function Compile(absl::string_view method, host::Tier tier = host::Tier::kOptimizing,
                         ir::Observer* observer = nullptr) {
    return OrDie(TryCompile(method, tier, observer));
  }

 private:
  host::Options options_;
  host::Target withheld_;
};

}  // namespace fathom::testing
