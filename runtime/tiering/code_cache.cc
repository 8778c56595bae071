#include "runtime/tiering/code_cache.h"

#include <algorithm>

#include "compiler/support/check.h"
#include "runtime/classes/class.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/flags.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/metadata_space.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/interpreter/frame.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walk.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/method_history.h"

namespace fathom::vm {
namespace {

using State = CompiledMethod::State;

constexpr size_t kUnit = code::CodeMemory::kAlignment;
constexpr size_t kMinCacheSize = 64 * kKilobyte;
constexpr size_t kMaxCacheSize = 2 * kGigabyte;

void FlagCodeOnStacks() {
  ForEachThread([](Thread& thread) {
    WalkFrames(
        thread, [](InterpreterFrame&) { return true; },
        [](const CompiledFrame& frame) { return frame.code->is_on_stack = true; });
  });
}

bool HasYoungReference(const CompiledMethod& code) {
  return std::ranges::any_of(code.cells(), [](Ref object) { return generations.IsYoung(object); });
}

// A dependency held before the class came, so no other class need be asked.
bool Agrees(Class* concrete, const Dependency& fact) {
  if (fact.kind == host::Assumption::Kind::kUniqueSubclass) return concrete == fact.answer;
  return TargetIn(concrete, fact.method) == fact.answer;
}

}  // namespace

absl::Status CodeCache::Create() {
  if (flags.code_cache_size < kMinCacheSize || flags.code_cache_size > kMaxCacheSize) {
    return absl::InvalidArgumentError("ReservedCodeCacheSize must lie between 64k and 2g");
  }
  auto memory = code::CodeMemory::Create(flags.code_cache_size);
  if (!memory.ok()) return memory.status();
  if (flags.code_readers.gdb) (*memory)->AllowBreakpoints();
  auto names = code::CodeNames::Create(flags.code_readers);
  if (!names.ok()) return names.status();
  instance_ = new CodeCache(*std::move(memory), *std::move(names));
  return absl::OkStatus();
}

CodeCache::CodeCache(std::unique_ptr<code::CodeMemory> memory, std::unique_ptr<code::CodeNames> names)
    : memory_(std::move(memory)),
      names_(std::move(names)),
      owners_(reinterpret_cast<CompiledMethod**>(Reserve(memory_->capacity() / kUnit * sizeof(void*)))) {
  FATHOM_CHECK(owners_ != nullptr);
}

const uint8_t* CodeCache::AddStub(std::span<const uint8_t> bytes, absl::string_view name) {
  const std::span<const uint8_t> block = memory_->Add(bytes);
  // A stub is never freed, and nor is its name.
  if (names_ != nullptr && !block.empty()) static_cast<void>(names_->Add(block, name, 0).release());
  return block.empty() ? nullptr : block.data();
}

void CodeCache::SetOwner(std::span<const uint8_t> block, CompiledMethod* code) {
  std::fill_n(owners_ + (block.data() - memory_->start()) / kUnit, block.size() / kUnit, code);
}

bool CodeCache::Publish(std::unique_ptr<CompiledMethod> code) {
  const std::lock_guard lock(mutex_);
  if (!std::ranges::all_of(code->dependencies(), [&](const Dependency& fact) { return code->Holds(fact); })) {
    memory_->Free(code->block());
    return false;
  }
  for (const Dependency& dependency : code->dependencies()) {
    Codes& dependants = dependants_[dependency.klass];
    if (dependants.empty() || dependants.back() != code.get()) dependants.push_back(code.get());
  }
  if (HasYoungReference(*code)) with_young_references_.push_back(code.get());
  if (names_ != nullptr) {
    code->gdb_entry = names_->Add(code->block(), code->Name(), code->tables().frame_size);
  }
  SetOwner(code->block(), code.get());
  Enter(*code);
  all_.push_back(std::move(code));
  return true;
}

void CodeCache::Enter(CompiledMethod& code) {
  MethodHistory& history = MethodHistory::Of(code.method());
  if (code.task().is_osr()) {
    const auto old = std::ranges::find(history.osr_code, code.task().entry_bci,
                                       [](CompiledMethod* other) { return other->task().entry_bci; });
    if (old != history.osr_code.end()) RetireLocked(**old);
    history.osr_code.push_back(&code);
    return;
  }
  // The old code is no longer the method's, so retiring it leaves the entry alone.
  if (CompiledMethod* old = std::exchange(history.code, &code)) RetireLocked(*old);
  history.tier = code.tier();
  history.optimized_size = code.tier() == host::Tier::kOptimizing ? code.tables().instruction_bytes : 0;
  code.method()->tiering.entry.store(code.entry(), std::memory_order_release);
}

CompiledMethod* CodeCache::OsrCode(const Method* method, int32_t bci) {
  const std::lock_guard lock(mutex_);
  for (CompiledMethod* code : MethodHistory::Find(method)->osr_code) {
    if (code->task().entry_bci == bci) return code;
  }
  return nullptr;
}

bool CodeCache::Retire(CompiledMethod& code) {
  const std::lock_guard lock(mutex_);
  return RetireLocked(code);
}

bool CodeCache::RetireLocked(CompiledMethod& code) {
  if (code.state != State::kInUse) return false;
  code.state = State::kRetired;
  bytes_retired_since_sweep_ += code.block().size();
  MethodHistory& history = *MethodHistory::Find(code.method());
  std::erase(history.osr_code, &code);
  if (history.code == &code) {
    history.code = nullptr;
    history.tier = host::Tier::kInterpreter;
    history.optimized_size = 0;
    code.method()->tiering.entry.store(method_defaults.first_entry, std::memory_order_release);
    history.RestartCountdowns(method_defaults.invocation_countdown, method_defaults.back_edge_countdown);
  }
  LogCompilation(code.task(), "made not entrant");
  return true;
}

CodeCache::Codes CodeCache::BrokenBy(Class* new_class) const {
  Codes broken;
  if (new_class->is_abstract || new_class->is_interface) return broken;
  const auto check = [&](const host::Class* supertype) {
    const auto found = dependants_.find(Class::From(supertype));
    if (found == dependants_.end()) return;
    for (CompiledMethod* code : found->second) {
      const auto breaks = [&](const Dependency& fact) {
        return fact.klass == supertype && !Agrees(new_class, fact);
      };
      if (code->state != State::kInvalid && std::ranges::any_of(code->dependencies(), breaks)) {
        broken.push_back(code);
      }
    }
  };
  for (const host::Class* super = new_class; super != nullptr; super = super->super) check(super);
  for (const host::Class* interface : new_class->interfaces) check(interface);
  return broken;
}

CodeCache::Codes CodeCache::RelyingOn(Ref call_site, Ref new_target) const {
  Codes broken;
  const auto found = dependants_.find(nullptr);
  if (found == dependants_.end()) return broken;
  for (CompiledMethod* code : found->second) {
    const auto breaks = [&](const Dependency& fact) {
      return fact.klass == nullptr && code->cells()[fact.call_site] == call_site &&
             code->cells()[fact.handle] != new_target;
    };
    if (code->state != State::kInvalid && std::ranges::any_of(code->dependencies(), breaks)) {
      broken.push_back(code);
    }
  }
  return broken;
}

void CodeCache::Invalidate(const Codes& codes) {
  for (CompiledMethod* code : codes) {
    RetireLocked(*code);
    code->state = State::kInvalid;
  }
  DeoptimizeFrames([](const CompiledMethod& code) { return code.state == State::kInvalid; });
}

void CodeCache::InvalidateDependants(Thread* thread, Class* new_class) {
  {
    const std::lock_guard lock(mutex_);
    if (BrokenBy(new_class).empty()) return;
  }
  const StoppedWorld world(thread);
  Invalidate(BrokenBy(new_class));
}

void CodeCache::SetCallSiteTarget(Thread* thread, Ref call_site, int32_t offset, Ref target) {
  {
    const std::lock_guard lock(mutex_);
    if (RelyingOn(call_site, target).empty()) return call_site.SetVolatile<Ref>(offset, target);
  }
  const HandleScope scope(thread);
  const Handle site = thread->NewHandle(call_site);
  const Handle handle = thread->NewHandle(target);
  const StoppedWorld world(thread);
  Invalidate(RelyingOn(*site, *handle));
  site->SetVolatile<Ref>(offset, *handle);
}

bool CodeCache::IsWorthSweeping() const {
  return bytes_retired_since_sweep_ > std::max(memory_->used() / 3, 2 * kMegabyte);
}

void CodeCache::Sweep(Thread* thread, bool everything) {
  const StoppedWorld world(thread);
  if (everything) {
    for (const auto& code : all_) RetireLocked(*code);
  }
  FlagCodeOnStacks();
  FreeRetired();
}

void CodeCache::FreeRetired() {
  const auto is_dead = [](const CompiledMethod* code) {
    return code->state != State::kInUse && !code->is_on_stack;
  };
  std::erase_if(with_young_references_, is_dead);
  for (auto entry = dependants_.begin(); entry != dependants_.end();) {
    std::erase_if(entry->second, is_dead);
    if (const auto visited = entry++; visited->second.empty()) dependants_.erase(visited);
  }
  for (std::unique_ptr<CompiledMethod>& code : all_) {
    if (is_dead(code.get())) {
      SetOwner(code->block(), nullptr);
      memory_->Free(code->block());
      code.reset();
    } else {
      code->is_on_stack = false;
    }
  }
  std::erase(all_, nullptr);
  bytes_retired_since_sweep_ = 0;
}

void CodeCache::Pin(MetadataSpace& space) {
  const std::lock_guard lock(mutex_);
  pinned_.push_back(&space);
}

void CodeCache::Unpin(std::span<MetadataSpace* const> spaces) {
  const std::lock_guard lock(mutex_);
  for (MetadataSpace* space : spaces) {
    *std::ranges::find(pinned_, space) = pinned_.back();
    pinned_.pop_back();
  }
}

void CodeCache::ForEachPinnedSpace(absl::FunctionRef<void(MetadataSpace&)> visit) const {
  for (MetadataSpace* space : pinned_) visit(*space);
}

void CodeCache::VisitYoungReferences(ReferenceVisitor& visitor) {
  std::erase_if(with_young_references_, [&](CompiledMethod* code) {
    code->VisitReferences(visitor);
    return !HasYoungReference(*code);
  });
}

void CodeCache::VisitAllReferences(ReferenceVisitor& visitor) {
  for (const auto& code : all_) code->VisitReferences(visitor);
}

void CodeCache::Unload(absl::FunctionRef<bool(Ref)> is_alive, bool spaces_die) {
  for (const auto& code : all_) {
    if (!std::ranges::all_of(code->cells(), is_alive) ||
        std::ranges::any_of(code->spaces(), &MetadataSpace::is_dying)) {
      RetireLocked(*code);
    }
  }
  FreeRetired();
  if (spaces_die) MethodHistory::ForgetDying();
}

}  // namespace fathom::vm
