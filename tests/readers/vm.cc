#include "tests/readers/vm.h"

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/support/recovery.h"
#include "runtime/jdk/vm.h"
#include "runtime/tiering/compile_now.h"

namespace fathom::testing {

vm::Thread* VmThread() {
  // A larger heap does not fit beside AddressSanitizer.
  static const absl::Status booted =
      vm::CreateVm({.jdk_home = "",
                    .options = {"-Xint", "-Xmx256m", "-XX:+VerifyGraph", "-XX:+VerifyRegisterAllocator",
                                "-XX:-DumpReplayDataOnError",
                                absl::StrCat("-Djava.class.path=tests/readers/helpers.jar:", kPrograms)},
                    .for_tool = true});
  if (!booted.ok()) Abandon(booted);
  return vm::Thread::Current();
}

absl::Status FaultInCompiling(vm::Method& method, host::Tier tier) {
  const absl::Status fault = FaultIn(vm::CompileNow(VmThread(), {.method = &method, .tier = tier}));
  if (fault.ok()) return fault;
  return absl::InternalError(absl::StrCat(bytecode::FullNameOf(method), " at level ", static_cast<int>(tier),
                                          ": ", fault.message()));
}

}  // namespace fathom::testing
