#include "tests/support/java_runner.h"

#include "compiler/driver/cpu.h"
#include "intrinsics/registry.h"

namespace fathom::testing {

JavaRunner::JavaRunner(const std::string& jar) {
  options_.verify_graph = options_.verify_allocation = true;
  Load(jar);
}

absl::StatusOr<bare::Function> JavaRunner::TryCompile(absl::string_view method, host::Tier tier,
                                                      ir::Observer* observer) {
  return bare::BareCompiler(shared_host(), options_,
                            {OrDie(DetectTarget(options_)).features & ~withheld_.features},
                            &intrinsics::Registry::BuiltIn())
      .Compile(Find(method), tier, observer);
}

}  // namespace fathom::testing
