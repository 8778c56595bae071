#include "tools/cli/session.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/resolution.h"
#include "runtime/jdk/command_line.h"
#include "runtime/jdk/vm.h"
#include "runtime/tiering/tiering.h"
#include "tools/cli/io.h"
#include "tools/cli/java_calls.h"

namespace fathom::cli {
namespace {

using vm::Handle;
using vm::Ref;
using vm::Thread;

// While the warm-up program runs, its standard output is our standard error. It may end in System.exit, so
// what follows it must be able to start from the VM's exit hook.
struct WarmUp {
  int saved_output = -1;
  std::function<int()> finish;
};
WarmUp* current_warm_up = nullptr;

int EndWarmUp() {
  const WarmUp& ended = *std::exchange(current_warm_up, nullptr);
  std::fflush(stdout);
  dup2(ended.saved_output, STDOUT_FILENO);
  return ended.finish();
}

void OnVmExit() {
  const std::optional<int> status = current_warm_up == nullptr ? std::nullopt : std::optional(EndWarmUp());
  RemoveScratchFolders();
  if (!status) return;
  // The status is ours, and not the warm-up program's.
  vm::ShutDownTiering(Thread::Current());
  _exit(*status);
}

absl::Status RunMain(const Classes& classes, const std::string& command) {
  Thread* const thread = classes.thread();
  const std::vector<std::string> words = vm::SplitArgumentFile(command);
  if (words.empty()) return absl::InvalidArgumentError("--warm-up needs a main class");
  ASSIGN_OR_RETURN(vm::Class* const klass,
                   classes.Load(bytecode::InternalName(bytecode::Utf8ToModifiedUtf8(words[0]))));
  vm::Method* const main = vm::LookUpMethod(klass, "main", "([Ljava/lang/String;)V");
  if (main == nullptr || !main->is_static) {
    return absl::NotFoundError(absl::StrCat(words[0], " has no static main(String[])"));
  }
  const Handle arguments = thread->NewHandle(NewArrayOf(thread, "java/lang/String", words.size() - 1));
  for (size_t i = 1; i < words.size(); ++i) {
    const Ref word = NewJavaString(thread, words[i]);
    arguments->SetElement<Ref>(static_cast<int32_t>(i - 1), word);
  }
  if (vm::Initialize(thread, klass)) vm::CallJava(thread, main, {arguments});
  if (!thread->has_exception()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the warm-up program threw ", TakeError(thread).message()));
}

}  // namespace

absl::StatusOr<int> RunInVm(const Invocation& invocation,
                            const std::function<absl::StatusOr<int>(const Classes&)>& work) {
  std::atexit(RemoveScratchFolders);
  if (!invocation.method.empty()) RETURN_IF_ERROR(bytecode::MethodName::Parse(invocation.method).status());
  ASSIGN_OR_RETURN(const ClassPath path,
                   MakeClassPath(invocation.files, invocation.class_path, invocation.jdk_home));
  vm::VmConfig config{.jdk_home = invocation.jdk_home, .options = {}, .for_tool = true};
  // Code that ran by itself would race with the command, and leave profiles that differ from run to run.
  config.options = {invocation.warm_up.empty() ? "-Xint" : "-Xbatch",
                    "-Djava.class.path=" + absl::StrJoin(path.entries, ":")};
  if (!invocation.module.empty()) config.options.push_back("--add-modules=" + invocation.module);
  config.options.insert(config.options.end(), invocation.vm_options.begin(), invocation.vm_options.end());
  RETURN_IF_ERROR(vm::CreateVm(config));
  vm::AtVmExit(OnVmExit);

  absl::Status warmed;
  const auto finish = [&] {
    return ExitStatusOf(warmed.ok() ? work(Classes(Thread::Current(), path)) : warmed);
  };
  WarmUp warm_up{.finish = finish};
  if (!invocation.warm_up.empty()) {
    current_warm_up = &warm_up;
    warm_up.saved_output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    warmed = RunMain(Classes(Thread::Current(), path), invocation.warm_up);
  }
  const int32_t status = current_warm_up != nullptr ? EndWarmUp() : finish();
  CallStatic(Thread::Current(), "java/lang/System", "exit", "(I)V", {status});
  return status;
}

}  // namespace fathom::cli
