// fathom compile: every method of a module or of some files, as a test of the compiler and of its speed.
#include <chrono>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/support/status_macros.h"
#include "tools/cli/commands.h"
#include "tools/cli/io.h"
#include "tools/cli/preparation.h"
#include "tools/cli/session.h"

namespace fathom::cli {
namespace {

// Past this many failures of a kind, they are only counted.
constexpr size_t kMostReports = 50;

void CountFailure(size_t& count, absl::string_view message) {
  if (++count <= kMostReports) Report(message);
}

absl::StatusOr<int> CompileAll(const Invocation& invocation, const Classes& classes,
                               std::vector<std::string> names) {
  for (const std::string& entry : std::span(classes.path().entries).first(classes.path().given)) {
    ASSIGN_OR_RETURN(const std::vector<std::string> more, classes.NamesIn(entry));
    names.insert(names.end(), more.begin(), more.end());
  }
  if (names.empty() && invocation.module.empty()) {
    return absl::InvalidArgumentError("those files hold no class");
  }

  std::vector<vm::Method*> methods;
  size_t unloadable = 0;
  for (const std::string& name : names) {
    const absl::StatusOr<vm::Class*> klass = classes.Load(name);
    if (!klass.ok()) CountFailure(unloadable, klass.status().message());
    for (vm::Method& method : klass.ok() ? (*klass)->methods : std::span<vm::Method>()) {
      if (method.code != nullptr) methods.push_back(&method);
    }
  }
  // All of them first, since one may be inlined into another.
  Preparation preparation(classes.thread(), false);
  for (vm::Method* method : methods) preparation.Resolve(method);

  size_t bailouts = 0;
  const auto started = std::chrono::steady_clock::now();
  for (vm::Method* method : methods) {
    const absl::Status status = vm::CompileNow(
        classes.thread(), {.method = method, .tier = static_cast<host::Tier>(invocation.tier)});
    if (!status.ok()) {
      CountFailure(bailouts,
                   absl::StrCat("cannot compile ", bytecode::FullNameOf(*method), ": ", status.message()));
    }
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
  RETURN_IF_ERROR(WriteResult(
      "", absl::StrFormat(
              "compiled %d of %d methods in %d classes in %.2f s; %d bailouts, %d classes not loaded\n",
              methods.size() - bailouts, methods.size(), names.size() - unloadable, elapsed.count(), bailouts,
              unloadable)));
  return bailouts > 0 ? kExitFailure : unloadable > 0 ? kExitUsage : 0;
}

}  // namespace

absl::StatusOr<int> CompileCommand(const Invocation& invocation) {
  std::vector<std::string> names;
  if (!invocation.module.empty()) {
    ASSIGN_OR_RETURN(names, ClassesOfModule(invocation.jdk_home, invocation.module));
  } else if (invocation.files.empty()) {
    return absl::InvalidArgumentError("name some files, or a module as in --module java.base");
  }
  return RunInVm(invocation, [&](const Classes& classes) { return CompileAll(invocation, classes, names); });
}

}  // namespace fathom::cli
