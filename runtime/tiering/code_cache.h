// All installed code: how it is found, entered, invalidated and freed.
//
// A function that changes it is called in the Java state. Code is freed only with the world stopped, so a
// pointer to a CompiledMethod is good until the thread next stops, and for as long as a frame runs it.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/code_names.h"
#include "runtime/tiering/compiled_method.h"

namespace fathom::vm {

class Thread;

class CodeCache {
 public:
  static absl::Status Create();
  static CodeCache& Get() { return *instance_; }

  // The code that holds `pc`, if any. It takes no lock, and may be called in a signal handler.
  static CompiledMethod* Find(const uint8_t* pc) {
    if (instance_ == nullptr || !instance_->memory_->Contains(pc)) return nullptr;
    return instance_->owners_[(pc - instance_->memory_->start()) / code::CodeMemory::kAlignment];
  }

  code::CodeMemory& memory() { return *memory_; }
  // Permanent code that is no method's. Null if there is no room.
  const uint8_t* AddStub(std::span<const uint8_t> bytes, absl::string_view name);

  // Makes it the code that calls enter, unless one of its dependencies has broken meanwhile.
  bool Publish(std::unique_ptr<CompiledMethod> code);
  // The best code for on-stack replacement at `bci`, or null.
  CompiledMethod* OsrCode(const Method* method, int32_t bci);
  // No further call enters it. False if that was already so.
  bool Retire(CompiledMethod& code);

  // These may stop the world.
  void InvalidateDependants(Thread* thread, Class* new_class);
  void SetCallSiteTarget(Thread* thread, Ref call_site, int32_t offset, Ref target);
  // Frees the retired code that no frame runs. With `everything`, it first retires all.
  void Sweep(Thread* thread, bool everything);
  bool IsWorthSweeping() const;

  // A compilation keeps alive the spaces that it has seen.
  void Pin(MetadataSpace& space);
  void Unpin(std::span<MetadataSpace* const> spaces);

  // For the collector, with the world stopped.
  void ForEachPinnedSpace(absl::FunctionRef<void(MetadataSpace&)> visit) const;
  void VisitYoungReferences(ReferenceVisitor& visitor);
  void VisitAllReferences(ReferenceVisitor& visitor);
  // After marking, which flagged the code on the stacks. Frees what is retired, or knows a dead object or
  // space.
  void Unload(absl::FunctionRef<bool(Ref)> is_alive, bool spaces_die);

 private:
  using Codes = std::vector<CompiledMethod*>;

  CodeCache(std::unique_ptr<code::CodeMemory> memory, std::unique_ptr<code::CodeNames> names);

  void SetOwner(std::span<const uint8_t> block, CompiledMethod* code);
  void Enter(CompiledMethod& code);
  bool RetireLocked(CompiledMethod& code);
  Codes BrokenBy(Class* new_class) const;
  Codes RelyingOn(Ref call_site, Ref new_target) const;
  void Invalidate(const Codes& codes);
  void FreeRetired();

  static inline CodeCache* instance_ = nullptr;

  const std::unique_ptr<code::CodeMemory> memory_;
  const std::unique_ptr<code::CodeNames> names_;
  // For each unit of the memory.
  CompiledMethod** const owners_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<CompiledMethod>> all_;
  Codes with_young_references_;
  // Code that depends on a class's subtypes. That which depends on call sites is under null.
  absl::flat_hash_map<const Class*, Codes> dependants_;
  std::vector<MetadataSpace*> pinned_;
  std::atomic<size_t> bytes_retired_since_sweep_ = 0;
};

}  // namespace fathom::vm
