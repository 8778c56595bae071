// Whatever the class file parser and the verifier accept must compile, in both tiers and on both hosts.
#include <algorithm>
#include <cstring>

#include "compiler/bytecode/class_file.h"
#include "compiler/host/options.h"
#include "intrinsics/registry.h"
#include "runtime/bare/bare_compiler.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/flags.h"
#include "runtime/jdk/well_known.h"
#include "tests/readers/target.h"
#include "tests/readers/vm.h"
#include "tests/support/jar.h"
#include "tools/cli/preparation.h"

namespace fathom::testing {
namespace {

using bytecode::ClassFile;

constexpr host::Tier kTiers[] = {host::Tier::kQuickProfiling, host::Tier::kOptimizing};

bytecode::Bytes BytesOf(const std::string& input) {
  return {reinterpret_cast<const uint8_t*>(input.data()), input.size()};
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const auto& [name, bytes] : ReadClasses("tests/readers/small_classes.jar")) {
    seeds.emplace_back(bytes.begin(), bytes.end());
  }
  return seeds;
}

// Changes an instruction or a row of the exception table. Most of the time it also makes the class too old
// for stack maps, which would have to match.
void Mutate(std::string& input, Random& random) {
  constexpr size_t kMajorVersion = 7;
  constexpr char kLastWithoutStackMaps = 49;
  const std::string original = input;
  const auto file = ClassFile::ParseInPlace(BytesOf(original));
  if (!file.ok() || (*file)->methods.empty()) return;
  const bytecode::Code& code = random.OneOf((*file)->methods).code;
  if (code.bytes.empty()) return;
  const auto place_of = [&](const void* part) {
    return &input[static_cast<const char*>(part) - original.data()];
  };
  const size_t at = random.Below(code.bytes.size());
  char* const byte = place_of(&code.bytes[at]);
  const size_t from = random.Below(code.bytes.size());
  switch (random.Below(code.handlers.empty() ? 3 : 4)) {
    // Related opcodes are neighbours, and so are locals, constants and the targets of branches.
    case 0: *byte = static_cast<char>(*byte + random.Below(9) - 4); break;
    case 1: *byte = static_cast<char>(*byte ^ 1 << random.Below(8)); break;
    case 2:
      std::memcpy(byte, &code.bytes[from],
                  std::min(1 + random.Below(8), code.bytes.size() - std::max(at, from)));
      break;
    default: place_of(&random.OneOf(code.handlers))[1 + 2 * random.Below(3)] = static_cast<char>(at);
  }
  if (random.Below(4) != 0) input[kMajorVersion] = std::min(input[kMajorVersion], kLastWithoutStackMaps);
}

absl::Status FaultOnBareHost(const std::string& input) {
  const std::shared_ptr<bare::BareHost> host = bare::BareHost::Create({}).value();
  const absl::StatusOr<const bare::Class*> klass = host->Define({input.begin(), input.end()});
  if (!klass.ok()) return absl::OkStatus();
  bare::BareCompiler compiler(host, vm::flags.compiler, {}, &intrinsics::Registry::BuiltIn());
  absl::Status fault;
  for (bare::Method* method : (*klass)->methods) {
    for (const host::Tier tier : {host::Tier::kQuick, host::Tier::kOptimizing}) {
      fault.Update(FaultIn(compiler.Compile(*method, tier).status()));
    }
  }
  return fault;
}

// A loader that has the other classes of the test programs. See InputLoader.java.
vm::Ref NewLoader(vm::Thread* thread) {
  const vm::Ref system = vm::CallStatic(thread, vm::known_classes.class_loader, "getSystemClassLoader",
                                        "()Ljava/lang/ClassLoader;")
                             .AsRef();
  vm::Class* const klass = vm::LoadClass(thread, vm::ClassLoader::Of(system), "InputLoader");
  return vm::Construct(thread, klass, "()V");
}

Verdict Run(const std::string& input) {
  if (!ClassFile::ParseInPlace(BytesOf(input), {.check_names = false}).ok()) return {};
  vm::Thread* const thread = VmThread();
  Verdict verdict = {.fault = FaultOnBareHost(input)};

  const vm::HandleScope scope(thread);
  const vm::Handle loader = thread->NewHandle(NewLoader(thread));
  vm::Class* const klass = vm::DefineClass(thread, {.loader = vm::ClassLoader::Of(*loader),
                                                    .name = "",
                                                    .bytes = {input.begin(), input.end()},
                                                    .source = "input"});
  verdict.is_accepted = klass != nullptr && vm::LinkClass(thread, klass);
  thread->TakeException();
  if (!verdict.is_accepted) return verdict;

  cli::Preparation preparation(thread, /*initializes=*/true);
  for (vm::Method& method : klass->methods) preparation.Resolve(&method);
  for (vm::Method& method : klass->methods) {
    for (const host::Tier tier : kTiers) verdict.fault.Update(FaultInCompiling(method, tier));
  }
  return verdict;
}

}  // namespace

const Target kClassFileTarget = {"class_file", Seeds, Mutate, Run};

}  // namespace fathom::testing
