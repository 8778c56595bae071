// Compilations that a tool asks for or watches.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "compiler/host/compiled_code.h"
#include "compiler/host/options.h"
#include "compiler/host/tier.h"
#include "compiler/ir/observer.h"

namespace fathom::vm {

class Method;
class Thread;

struct CompileNowRequest {
  Method* method;
  host::Tier tier = host::Tier::kOptimizing;
  int32_t entry_bci = host::kMethodEntry;
  ir::Observer* observer = nullptr;
  // Null for the VM's own.
  const host::Options* options = nullptr;
  bool installs = false;
  // It is left out of the statistics and the logs.
  bool is_trial = false;
};

// Compiles on the calling Java thread, whatever the mode, the thresholds and the CompileCommands say.
absl::Status CompileNow(Thread* thread, const CompileNowRequest& request);

// Asked before each compilation that the VM starts by itself. It may yield null. The observer is destroyed
// when the compilation has ended. Set it before the VM boots.
using ObserverFactory =
    std::function<std::unique_ptr<ir::Observer>(const host::Method&, host::Tier, int32_t entry_bci)>;
void SetObserverFactory(ObserverFactory factory);

}  // namespace fathom::vm
