// What `java` does once it has read its command line. The JDK's LauncherHelper finds and checks the main
// class.
#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/resolution.h"
#include "runtime/flags.h"
#include "runtime/jdk/command_line.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/vm.h"
#include "runtime/jdk/vm_state.h"

namespace fathom::vm {
namespace {

constexpr int kSuccess = 0;
constexpr int kFailure = 1;

constexpr char kUsage[] = R"(Usage: fathom run [OPTIONS] CLASS [ARGS...]
       fathom run [OPTIONS] -jar FILE [ARGS...]
       fathom run [OPTIONS] -m MODULE[/CLASS] [ARGS...]
       fathom run [OPTIONS] FILE.java [ARGS...]

It takes the options of java, among them:
  -cp PATH, -p PATH            the class path and the module path
  -DNAME=VALUE                 a system property
  -ea[:NAME], -da[:NAME]       assertions, for a class or for a PACKAGE...
  --add-modules, --add-opens, --add-exports, --add-reads, --patch-module, --limit-modules
  -Xms, -Xmx, -Xmn, -Xss       the sizes of the heap and of stacks
  -Xint, -Xcomp, -Xbatch       only interpret; compile at once; compile in the foreground
  -version, --list-modules, --describe-module NAME, --dry-run, -XshowSettings
  @FILE                        more arguments, from a file

And its own:
  --jdk DIR                    the JDK 17 to run on
  --stats FILE                 write the compilers' statistics, as JSON
  --save-profile FILE          write the profiles at exit, for 'fathom graph --profile FILE' and its like
  --dump-graphs PATTERN        write the graphs of methods such as 'Demo::s*' as they are optimized;
                               with --dump-dir DIR, --dump-format html|txt|... and --source-path PATH
)";

class Launcher {
 public:
  Launcher(Thread* thread, const CommandLine& line) : thread_(thread), line_(line) {}

  // An exception that the program did not catch stays pending.
  int Run() {
    helper_ = InitializedClass(thread_, "sun/launcher/LauncherHelper");
    if (helper_ == nullptr) return kFailure;
    if (const std::optional<int> status = AnswerQueries()) {
      return thread_->has_exception() ? kFailure : *status;
    }
    RunMain();
    return thread_->has_exception() ? kFailure : kSuccess;
  }

 private:
  // The exit status, if the command ends here.
  std::optional<int> AnswerQueries() {
    if (!line_.settings_to_show.empty()) ShowSettings();
    if (thread_->has_exception()) return kFailure;
    if (line_.lists_modules) {
      CallStatic(thread_, helper_, "listModules", "()V");
      return kSuccess;
    }
    if (!line_.module_to_describe.empty()) {
      const Ref name = NewPlatformString(thread_, line_.module_to_describe);
      CallStatic(thread_, helper_, "describeModule", "(Ljava/lang/String;)V", {name});
      return kSuccess;
    }
    if (line_.validates_modules) return kSuccess;
    if (line_.version != CommandLine::Stream::kNone) {
      Class* version = InitializedClass(thread_, "java/lang/VersionProps");
      CallStatic(thread_, version, "println", "(Z)V", {line_.version == CommandLine::Stream::kError});
      if (!line_.runs_after_version || thread_->has_exception()) return kSuccess;
    }
    if (line_.mode == LaunchMode::kNone) return kSuccess;
    return std::nullopt;
  }

  void ShowSettings() {
    const Ref option = NewPlatformString(thread_, line_.settings_to_show);
    CallStatic(thread_, helper_, "showSettings", "(ZLjava/lang/String;JJJ)V",
               {/*to_stderr=*/true, option, Value::FromBits(flags.initial_heap_size),
                Value::FromBits(flags.max_heap_size), Value::FromBits(flags.thread_stack_size)});
  }

  void RunMain() {
    const Ref target = NewPlatformString(thread_, line_.target);
    if (!target) return;
    // On failure it says why, and exits.
    const Value mirror =
        CallStatic(thread_, helper_, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;",
                   {/*to_stderr=*/true, static_cast<int32_t>(line_.mode), target});
    if (thread_->has_exception() || line_.is_dry_run) return;
    Class* main_class = MirroredClass(mirror.AsRef());
    if (!Initialize(thread_, main_class)) return;
    const Ref arguments = MakePlatformStringArray(thread_, line_.program_arguments);
    if (arguments) CallJava(thread_, LookUpMethod(main_class, "main", "([Ljava/lang/String;)V"), {arguments});
  }

  Thread* const thread_;
  const CommandLine& line_;
  Class* helper_ = nullptr;
};

absl::StatusOr<int> Launch(const CommandLine& line, const VmConfig& config, VmOptions options) {
  const absl::Status created = CreateVm(config, std::move(options));
  // The JDK has said why, and this is the status that `java` gives.
  if (absl::IsAborted(created)) return kFailure;
  RETURN_IF_ERROR(created);
  const int status = Launcher(Thread::Current(), line).Run();
  // This reports an uncaught exception, and lets other threads join "main".
  DetachJavaThread(Thread::Current());
  DestroyVm();
  return status;
}

// The first thread's stack has whatever size the shell gave it, and -Xss must hold for "main" too.
absl::Status RunOnNewThread(size_t stack_size, absl::FunctionRef<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t thread;
  const auto start = [](void* function) -> void* {
    (*static_cast<absl::FunctionRef<void()>*>(function))();
    return nullptr;
  };
  const int error = pthread_create(&thread, &attributes, start, &body);
  pthread_attr_destroy(&attributes);
  if (error != 0) return absl::ResourceExhaustedError("cannot start the main thread: lower -Xss");
  pthread_join(thread, nullptr);
  return absl::OkStatus();
}

// LauncherHelper would only say that something unexpected happened.
bool CheckJar(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) {
    std::fprintf(stderr, "Error: Unable to access jarfile %s\n", path.c_str());
    return false;
  }
  // An archive ends in a record of 22 bytes, and a comment.
  constexpr std::streamoff kLongestEnd = 22 + UINT16_MAX;
  std::string end(std::clamp<std::streamoff>(file.tellg(), 0, kLongestEnd), '\0');
  file.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  if (end.rfind("PK\5\6") != std::string::npos) return true;
  std::fprintf(stderr, "Error: Invalid or corrupt jarfile %s\n", path.c_str());
  return false;
}

bool AsksForAnything(const CommandLine& line) {
  return line.mode != LaunchMode::kNone || line.version != CommandLine::Stream::kNone || line.lists_modules ||
         line.validates_modules || !line.module_to_describe.empty() || !line.settings_to_show.empty();
}

}  // namespace

absl::StatusOr<int> RunJava(std::span<const std::string> arguments, VmConfig config) {
  ASSIGN_OR_RETURN(const CommandLine line, ParseCommandLine(arguments));
  if (line.help != CommandLine::Stream::kNone) {
    std::fprintf(line.help == CommandLine::Stream::kOutput ? stdout : stderr, "%s\n%s", kUsage,
                 DescribeFlags().c_str());
    return kSuccess;
  }
  if (!line.jdk_home.empty()) config.jdk_home = line.jdk_home;
  config.options.insert(config.options.end(), line.vm_options.begin(), line.vm_options.end());
  ASSIGN_OR_RETURN(VmOptions options, VmOptions::Parse(config));
  if (!AsksForAnything(line)) {
    return absl::InvalidArgumentError("no class, jar, module or source file to run; see --help");
  }

  if (line.mode == LaunchMode::kJar && !CheckJar(line.target)) return kFailure;

  constexpr size_t kRoomForVm = 256 << 10;
  absl::StatusOr<int> status;
  RETURN_IF_ERROR(RunOnNewThread(options.flags.thread_stack_size + kRoomForVm,
                                 [&] { status = Launch(line, config, std::move(options)); }));
  return status;
}

}  // namespace fathom::vm
