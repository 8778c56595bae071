#include "bench/engine/worker.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "compiler/dump/recorder.h"
#include "compiler/dump/text.h"
#include "compiler/ir/graph.h"
#include "compiler/support/status_macros.h"
#include "intrinsics/table.h"
#include "runtime/jdk/vm.h"
#include "runtime/tiering/compile_now.h"

namespace fathom::bench {

extern const unsigned char kWorkerJar[];
extern const size_t kWorkerJarSize;

namespace {

// The listing that a worker keeps: of the latest compilation that met the subject, but the timed loop's if
// that did.
struct Listing {
  Subject subject;
  std::string path;
  std::mutex mutex;
  bool is_of_loop = false;
};

class ListingWriter : public dump::Recorder {
 public:
  explicit ListingWriter(Listing& listing) : listing_(listing) {}

  // Graphs are not wanted, and would slow the warm-up.
  void OnPhase(absl::string_view, ir::Graph&, const ir::Schedule*) override {}
  void OnRule(absl::string_view, const ir::Node&, const ir::Node*) override {}
  void OnRemark(const ir::Graph&, const ir::Remark& remark) override {
    met_subject_ |= remark.callee != nullptr && IsSubject(*remark.callee);
  }

  void OnCode(const ir::Graph& graph, const host::CompiledCode& code) override {
    const bool is_loop = graph.method().name == "throughput";
    const std::scoped_lock lock(listing_.mutex);
    if (!(met_subject_ || IsSubject(graph.method())) || (listing_.is_of_loop && !is_loop)) return;
    listing_.is_of_loop = is_loop;
    Recorder::OnCode(graph, code);
    std::ofstream(listing_.path) << dump::AssemblyText(Take());
  }

 private:
  bool IsSubject(const host::Method& method) const {
    const Subject& subject = listing_.subject;
    if (subject.id.empty()) {
      return method.name == subject.name && !absl::StartsWith(method.holder->name, "java/");
    }
    return method.intrinsic != host::kNoIntrinsic &&
           intrinsics::BuiltInIntrinsics()[method.intrinsic - 1]->id == subject.id;
  }

  Listing& listing_;
  bool met_subject_ = false;
};

std::vector<std::string> ArgumentsFor(Side side, const Subject& subject, const Settings& settings,
                                      const Workspace& workspace) {
  std::vector<std::string> arguments = {"-Xms256m",
                                        "-Xmx256m",
                                        "-XX:+AlwaysPreTouch",
                                        "-Xbatch",
                                        "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
                                        "--add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED"};
  if (side == Side::kHotSpot) {
    arguments.emplace_back("-XX:+UseSerialGC");
  } else {
    if (!settings.jdk_home.empty()) arguments.insert(arguments.end(), {"--jdk", settings.jdk_home});
    arguments.insert(arguments.end(), settings.vm_options.begin(), settings.vm_options.end());
  }
  if (side == Side::kOff) arguments.push_back(subject.off_option);
  const std::string class_path = absl::StrCat(workspace.jar(), ":", settings.class_path);
  arguments.insert(arguments.end(), {"-cp", class_path, "fathom.bench.Worker", subject.id, subject.class_name,
                                     subject.name, subject.descriptor});
  return arguments;
}

// In the child. Yields why it could not run.
std::string RunHotSpot(const std::string& java, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), java);
  std::vector<char*> words;
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  return absl::StrCat("cannot run ", java, ": ", std::generic_category().message(errno));
}

std::string RunFathom(const std::vector<std::string>& arguments, const Subject& subject,
                      std::string listing_path) {
  const auto listing = std::make_shared<Listing>();
  listing->subject = subject;
  listing->path = std::move(listing_path);
  vm::SetObserverFactory([listing](const host::Method&, host::Tier tier, int32_t entry_bci) {
    const bool is_wanted =
        tier == host::Tier::kOptimizing && (entry_bci == host::kMethodEntry || !listing->is_of_loop);
    return std::unique_ptr<ir::Observer>(is_wanted ? new ListingWriter(*listing) : nullptr);
  });
  return std::string(vm::RunJava(arguments).status().message());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Create() {
  std::error_code error;
  std::string folder = std::filesystem::temp_directory_path(error) / "fathom-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return absl::ErrnoToStatus(errno, "cannot make " + folder);
  std::unique_ptr<Workspace> workspace(new Workspace(folder));
  std::ofstream jar(workspace->jar(), std::ios::binary);
  if (!jar.write(reinterpret_cast<const char*>(kWorkerJar), static_cast<std::streamsize>(kWorkerJarSize))
           .flush()) {
    return absl::UnavailableError("cannot write " + workspace->jar());
  }
  return workspace;
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Workspace::ReadListing(Side side) const {
  std::ostringstream text;
  text << std::ifstream(ListingPath(side)).rdbuf();
  return text.str();
}

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(Side side, const Subject& subject,
                                                      const Settings& settings, const Workspace& workspace) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return absl::ErrnoToStatus(errno, "socketpair");
  }
  std::fflush(nullptr);
  const pid_t process = fork();
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    const std::vector<std::string> arguments = ArgumentsFor(side, subject, settings, workspace);
    const std::string failure = side == Side::kHotSpot
                                    ? RunHotSpot(settings.hotspot, arguments)
                                    : RunFathom(arguments, subject, workspace.ListingPath(side));
    dprintf(STDOUT_FILENO, "error %s\n", failure.c_str());
    _exit(1);
  }
  const int fork_error = errno;
  close(ends[1]);
  std::unique_ptr<Worker> worker(new Worker(side, process, ends[0]));
  if (process < 0) return absl::ErrnoToStatus(fork_error, "fork");
  ASSIGN_OR_RETURN(worker->kind_, worker->ReadLine());
  return worker;
}

Worker::~Worker() {
  std::fclose(replies_);
  if (process_ < 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

// What the JVM itself prints, as with -XX:+PrintCompilation, is passed on.
absl::StatusOr<std::string> Worker::ReadLine() {
  const char* side = kSideNames[static_cast<int>(side_)];
  for (char buffer[4096]; std::fgets(buffer, sizeof(buffer), replies_) != nullptr;) {
    absl::string_view line = absl::StripSuffix(buffer, "\n");
    if (absl::ConsumePrefix(&line, "reply ")) return std::string(line);
    if (absl::ConsumePrefix(&line, "error ")) {
      return absl::InvalidArgumentError(absl::StrCat(line, " (", side, ")"));
    }
    std::fputs(buffer, stderr);
  }
  return absl::InternalError(absl::StrCat("the JVM ended early (", side, ")"));
}

absl::StatusOr<Reply> Worker::Run(const std::string& mode, int size, int count) {
  const std::string request = absl::StrCat(mode, " ", std::max(size, 1), " ", count, "\n");
  // If this fails, so does the read.
  send(fileno(replies_), request.data(), request.size(), MSG_NOSIGNAL);
  ASSIGN_OR_RETURN(const std::string line, ReadLine());
  Reply reply;
  std::istringstream(line) >> reply.seconds >> reply.checksum;
  reply.seconds /= 1e9;
  return reply;
}

}  // namespace fathom::bench
