#include "runtime/tiering/compile_queue.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <optional>

#include "runtime/classes/class.h"
#include "runtime/flags.h"
#include "runtime/heap/metadata_space.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/compilation.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/compile_now.h"
#include "runtime/tiering/method_history.h"
#include "runtime/tiering/policy.h"

namespace fathom::vm {
namespace {

constexpr size_t kCompilerStackSize = size_t{8} << 20;
// A further thread is started only for this many waiting tasks.
constexpr size_t kTasksPerThread = 8;

ObserverFactory& observer_factory = *new ObserverFactory;

std::atomic<uint32_t>& RequestsOf(const CompileTask& task) {
  return MethodHistory::Of(task.method).requests[task.is_osr()];
}

int MaxOptimizingThreads() {
  cpu_set_t processors;
  if (sched_getaffinity(0, sizeof(processors), &processors) != 0) return 1;
  return std::clamp(CPU_COUNT(&processors) / 2, 1, 4);
}

void Run(Thread* thread, Compiler& usual_compiler, CompileTask task) {
  task.id = NextCompileId();
  LogCompilation(task);
  const std::optional<host::Options> options =
      CompileCommands::Get().OptionsFor(*task.method, flags.compiler);
  const std::unique_ptr<Compiler> special_compiler = options ? NewCompiler(*options) : nullptr;
  const std::unique_ptr<ir::Observer> observer = AddPrinter(
      task, observer_factory ? observer_factory(*task.method, task.tier, task.entry_bci) : nullptr);
  OnCompiled(thread, task,
             Compile(thread, options ? *special_compiler : usual_compiler, task, observer.get(), true));
}

}  // namespace

void SetObserverFactory(ObserverFactory factory) { observer_factory = std::move(factory); }

CompileQueue& CompileQueue::For(host::Tier tier) {
  static auto* const quick = new CompileQueue(false);
  static auto* const optimizing = new CompileQueue(true);
  return tier == host::Tier::kOptimizing ? *optimizing : *quick;
}

void CompileQueue::Add(const CompileTask& task) {
  std::atomic<uint32_t>& requests = RequestsOf(task);
  if (requests++ != 0) return;
  CodeCache::Get().Pin(task.method->owner()->space());
  const std::lock_guard lock(mutex_);
  if (is_closed_) return;
  tasks_.push_back(task);
  if (task.is_blocking) awaited_.insert(&requests);
  length_ = tasks_.size();
  StartThreadIfNeeded();
  mutex_.NotifyAll();
  while (awaited_.contains(&requests) && threads_ != 0 && !is_closed_) mutex_.Wait();
}

void CompileQueue::StartThreadIfNeeded() {
  if (threads_ != 0 && (!is_optimizing_ || tasks_.size() < threads_ * kTasksPerThread)) return;
  static const int max_threads = MaxOptimizingThreads();
  if (threads_ == max_threads) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kCompilerStackSize);
  // If this fails, the program runs on in the code that it has.
  pthread_t started;
  if (pthread_create(&started, &attributes, Serve, this) == 0) ++threads_;
  pthread_attr_destroy(&attributes);
}

void* CompileQueue::Serve(void* argument) {
  CompileQueue& queue = *static_cast<CompileQueue*>(argument);
  pthread_setname_np(pthread_self(), queue.is_optimizing_ ? "Optimizer" : "Quick compiler");
  Thread* thread = AttachCurrentThread(/*is_daemon=*/true);
  const std::unique_ptr<Compiler> compiler = NewCompiler(flags.compiler);
  for (;;) {
    const CompileTask task = queue.Take();
    Run(thread, *compiler, task);
    queue.Finish(task);
  }
}

// The task that was asked for most often is the hottest.
CompileTask CompileQueue::Take() {
  const std::lock_guard lock(mutex_);
  while (tasks_.empty() || is_closed_) mutex_.Wait();
  const auto hottest =
      std::ranges::max_element(tasks_, {}, [](const CompileTask& task) { return RequestsOf(task).load(); });
  const CompileTask task = *hottest;
  tasks_.erase(hottest);
  length_ = tasks_.size();
  ++busy_threads_;
  return task;
}

void CompileQueue::Finish(const CompileTask& task) {
  const std::lock_guard lock(mutex_);
  awaited_.erase(&RequestsOf(task));
  RequestsOf(task) = 0;
  MetadataSpace* const space = &task.method->owner()->space();
  CodeCache::Get().Unpin({&space, 1});
  --busy_threads_;
  if (task.is_blocking || is_closed_) mutex_.NotifyAll();
}

void CompileQueue::Close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  mutex_.NotifyAll();
  while (busy_threads_ != 0) mutex_.Wait();
}

}  // namespace fathom::vm
