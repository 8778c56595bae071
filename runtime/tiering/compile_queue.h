// The compiler threads, and the tasks that wait for them. The quick tier and the optimizer each have their
// own, so that a long optimization does not keep methods in the interpreter.
#pragma once

#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "runtime/threads/safepoint.h"
#include "runtime/tiering/compiled_method.h"

namespace fathom::vm {

class CompileQueue {
 public:
  static CompileQueue& For(host::Tier tier);

  // Unless the method has such a task already, which then moves forward. It waits if the task is blocking.
  void Add(const CompileTask& task);
  size_t length() const { return length_; }

  // Waits for the compilations that are under way, and starts no more.
  void Close();

 private:
  explicit CompileQueue(bool is_optimizing) : is_optimizing_(is_optimizing) {}

  static void* Serve(void* queue);
  void StartThreadIfNeeded();
  CompileTask Take();
  void Finish(const CompileTask& task);

  const bool is_optimizing_;
  SafeMutex mutex_;
  std::vector<CompileTask> tasks_;
  // The request counters of the unfinished blocking tasks. A counter itself cannot tell a waiter that its
  // task is done: by the time that it looks, the method may be waiting in the other queue.
  absl::flat_hash_set<const std::atomic<uint32_t>*> awaited_;
  std::atomic<size_t> length_ = 0;
  int threads_ = 0;
  int busy_threads_ = 0;
  bool is_closed_ = false;
};

}  // namespace fathom::vm
