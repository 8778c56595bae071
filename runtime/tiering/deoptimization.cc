#include "runtime/tiering/deoptimization.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "runtime/classes/class.h"
#include "runtime/heap/allocation.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/threads.h"
#include "runtime/tiering/calls.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/compile_log.h"

namespace fathom::vm {

// The values of one compiled frame. They are raw, so virtual objects are made without a collection.
class UnpackedFrames {
 public:
  UnpackedFrames(Thread* thread, const CompiledFrame& frame)
      : thread_(thread), frame_(frame), tables_(frame.code->tables()) {
    size_t slot_count = 0;
    for (int32_t index = frame.site->frame; index != host::kNoIndex; index = tables_.frames[index].caller) {
      const host::FrameRecord& record = tables_.frames[index];
      records_.push_back(&record);
      slot_count += record.locals.count + record.stack.count;
      locks_.resize(locks_.size() + record.locks.count);
    }
    std::reverse(records_.begin(), records_.end());
    slots_.resize(slot_count + 1);
    ReadFrames();
    FillObjects();
    result_ = ReadResult();
  }

  Value Resume() const { return ResumeFrames(thread_, frames_, result_); }
  JavaKind result_kind() const { return frames_.front().method->result; }

 private:
  using Place = host::Location::Place;

  void ReadFrames() {
    Slot* slot = slots_.data();
    Ref* lock = locks_.data();
    for (const host::FrameRecord* record : records_) {
      const std::span<const Slot> locals = ReadSlots(record->locals, slot);
      const std::span<const Slot> stack = ReadSlots(record->stack, slot);
      const std::span<const Ref> locks(lock, record->locks.count);
      for (const host::Location& location : tables_.Get(record->locks)) {
        *lock = Read(location).AsRef();
        // Nobody else has seen the object, so this cannot block.
        if (location.place == Place::kVirtual) MonitorEnter(thread_, *lock);
        ++lock;
      }
      frames_.push_back({Method::From(record->method), record->bci, record->resume, locals, stack, locks});
    }
  }

  std::span<const Slot> ReadSlots(host::LocationRange range, Slot*& next) {
    Slot* const first = next;
    for (const host::Location& location : tables_.Get(range)) {
      if (location.place != Place::kDead) Slot::Store(next, location.kind, Read(location));
      ++next;
    }
    return {first, next};
  }

  Value Read(const host::Location& location) {
    switch (location.place) {
      case Place::kDead: return {};
      case Place::kConstant: return tables_.constants[location.index];
      case Place::kObject: return frame_.code->cells()[location.index];
      case Place::kVirtual: return Materialize(location.index);
      default:
        const void* address = frame_.AddressOf(location);
        return SlotCount(location.kind) == 2 ? Value(*static_cast<const int64_t*>(address))
                                             : Value(*static_cast<const int32_t*>(address));
    }
  }

  // Its fields are filled later, as objects may form cycles and long chains.
  Ref Materialize(int32_t index) {
    if (const auto made = objects_.find(index); made != objects_.end()) return made->second;
    const host::VirtualObject& description = tables_.virtual_objects[index];
    Ref object = CachedBox(description);
    if (object.is_null()) {
      object = AllocateWithoutCollecting(thread_, Class::From(description.klass), description.values.count);
      unfilled_.push_back(index);
    }
    return objects_[index] = object;
  }

  Ref CachedBox(const host::VirtualObject& description) {
    const host::Class& klass = *description.klass;
    if (klass.is_array() || description.values.count == klass.instance_fields.size()) return nullptr;
    const std::span<const host::Location> values = tables_.Get(description.values);
    const Value boxed = Read(values[0]);
    const int64_t value = values[0].kind == JavaKind::kLong ? boxed.AsLong() : boxed.AsInt();
    const Ref cache = Read(values[1]).AsRef();
    const int64_t first = Read(values[2]).AsInt();
    if (cache.is_null() || value < first || value >= first + cache.length()) return nullptr;
    return cache.GetElement<Ref>(static_cast<int32_t>(value - first));
  }

  void FillObjects() {
    while (!unfilled_.empty()) {
      const host::VirtualObject& description = tables_.virtual_objects[unfilled_.back()];
      const Ref object = objects_[unfilled_.back()];
      unfilled_.pop_back();
      const host::Class& klass = *description.klass;
      const std::span<const host::Location> values = tables_.Get(description.values);
      if (klass.is_array()) {
        for (size_t i = 0; i < values.size(); ++i) {
          const auto offset = static_cast<int64_t>(kArrayDataOffset + (i << SizeLog2(klass.element_kind)));
          StoreValue(object, offset, klass.element_kind, Read(values[i]));
        }
      }
      for (size_t i = 0; const host::Field* field : klass.instance_fields) {
        StoreValue(object, field->offset, field->kind, Read(values[i++]));
      }
    }
  }

  Value ReadResult() const {
    const ResumedFrame& innermost = frames_.back();
    if (innermost.resume != host::Resume::kAfter) return {};
    if (!frame_.site->is_java_call) return Value::FromBits(thread_->runtime_arguments[0]);
    const bool is_floating = IsFloating(ResultKindAt(innermost.method, innermost.bci));
    return Value::FromBits(is_floating ? frame_.registers->vector[0] : frame_.registers->general[0]);
  }

  Thread* const thread_;
  const CompiledFrame frame_;
  const host::CompiledCode& tables_;
  absl::InlinedVector<const host::FrameRecord*, 8> records_;
  absl::InlinedVector<ResumedFrame, 4> frames_;
  absl::InlinedVector<Slot, 64> slots_;
  absl::InlinedVector<Ref, 4> locks_;
  absl::flat_hash_map<int32_t, Ref> objects_;
  std::vector<int32_t> unfilled_;
  Value result_;
};

namespace {

// `link` is a place in the thread's list that is not beyond the frame's.
void Patch(PatchedReturn**& link, const CompiledFrame& frame) {
  if (frame.site->frame == host::kNoIndex || *frame.return_slot == stubs.deoptimize) return;
  while (*link != nullptr && (*link)->slot < frame.return_slot) link = &(*link)->next;
  *link = new PatchedReturn{frame.return_slot, *frame.return_slot, *link};
  *frame.return_slot = stubs.deoptimize;
}

void PatchAll(absl::FunctionRef<bool(const CompiledFrame&)> selects) {
  ForEachThread([&](Thread& thread) {
    PatchedReturn** link = &thread.patched_returns;
    WalkFrames(
        thread, [](InterpreterFrame&) { return true; },
        [&](const CompiledFrame& frame) {
          if (selects(frame)) Patch(link, frame);
          return true;
        });
  });
}

}  // namespace

void DeoptimizeOnReturn(Thread* thread, const CompiledFrame& frame) {
  PatchedReturn** link = &thread->patched_returns;
  Patch(link, frame);
}

void DeoptimizeFrames(absl::FunctionRef<bool(const CompiledMethod&)> selects) {
  PatchAll([&](const CompiledFrame& frame) { return selects(*frame.code); });
}

void DeoptimizeStoppedFrames() {
  PatchAll([](const CompiledFrame& frame) { return !frame.site->is_java_call; });
}

Unpacked UnpackFrame(Thread* thread, RuntimeStubFrame* stub) {
  const std::unique_ptr<PatchedReturn> patch(thread->patched_returns);
  thread->patched_returns = patch->next;
  stub->return_address = patch->original;
  const CompiledFrame frame = CompiledFrame::At(*thread, &stub->return_address, &stub->registers);
  LogDeoptimization(*frame.code, *frame.site);
  return {frame.caller_slot(), new UnpackedFrames(thread, frame)};
}

uint64_t ResumeUnpacked(Thread* thread, UnpackedFrames* frames, const uint8_t** caller_slot) {
  const std::unique_ptr<UnpackedFrames> owned(frames);
  const JavaKind kind = frames->result_kind();
  // On-stack replacement knows its own frame, resumed, by there being no record in between.
  if (CompiledFrame::At(*thread, caller_slot, nullptr).code == nullptr) {
    return ToRegister(kind, frames->Resume());
  }
  const LinkedExit exit(thread, caller_slot, nullptr);
  return ToRegister(kind, frames->Resume());
}

}  // namespace fathom::vm
