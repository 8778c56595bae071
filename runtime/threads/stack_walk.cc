#include "runtime/threads/stack_walk.h"

#include "compiler/support/check.h"
#include "runtime/classes/class.h"
#include "runtime/interpreter/frame.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/stubs.h"

namespace fathom::vm {
namespace {

// The list is innermost first, as a walk is, so `patch` only moves on.
CompiledFrame FrameAt(const PatchedReturn*& patch, const uint8_t** slot, SavedRegisters* registers) {
  const uint8_t* pc = *slot;
  if (pc == stubs.deoptimize) [[unlikely]] {
    while (patch->slot != slot) patch = patch->next;
    pc = patch->original;
  }
  CompiledMethod* code = CodeCache::Find(pc);
  return {code, code == nullptr ? nullptr : &code->SiteAt(pc), slot, registers};
}

}  // namespace

CompiledFrame CompiledFrame::At(const Thread& thread, const uint8_t** slot, SavedRegisters* registers) {
  const PatchedReturn* patch = thread.patched_returns;
  return FrameAt(patch, slot, registers);
}

const uint8_t** CompiledFrame::caller_slot() const {
  return reinterpret_cast<const uint8_t**>(stack_pointer() + code->tables().frame_size);
}

void* CompiledFrame::AddressOf(const host::Location& location) const {
  using Place = host::Location::Place;
  if (location.place == Place::kStack) return stack_pointer() + location.index;
  FATHOM_CHECK(registers != nullptr);
  if (location.place == Place::kRegister) return &registers->general[location.index];
  FATHOM_CHECK(location.place == Place::kFloatRegister);
  return &registers->vector[location.index];
}

void WalkFrames(const Thread& thread, absl::FunctionRef<bool(InterpreterFrame&)> visit_interpreted,
                absl::FunctionRef<bool(const CompiledFrame&)> visit_compiled) {
  const PatchedReturn* patch = thread.patched_returns;
  for (FrameLink* link = thread.top_frame; link != nullptr; link = link->previous) {
    if (link->kind == FrameLink::Kind::kInterpreted) {
      if (!visit_interpreted(*static_cast<InterpreterFrame*>(link))) return;
    } else if (link->kind == FrameLink::Kind::kCompiled) {
      const auto* exit = static_cast<const ExitFrame*>(link);
      for (CompiledFrame frame = FrameAt(patch, exit->return_slot, exit->registers); frame.code != nullptr;
           frame = FrameAt(patch, frame.caller_slot(), nullptr)) {
        if (!visit_compiled(frame)) return;
      }
    }
  }
}

void WalkJavaFrames(Thread* thread, absl::FunctionRef<bool(const JavaFrame&)> visit) {
  WalkFrames(
      *thread, [&](InterpreterFrame& frame) { return visit({frame.method, frame.bci()}); },
      [&](const CompiledFrame& frame) {
        const std::vector<host::Position>& positions = frame.code->tables().positions;
        for (int32_t index = frame.site->position; index != host::kNoIndex; index = positions[index].caller) {
          if (!visit({Method::From(positions[index].method), std::max(positions[index].bci, 0)})) {
            return false;
          }
        }
        return true;
      });
}

void VisitStackRoots(Thread& thread, RootVisitor& visitor) {
  WalkFrames(
      thread,
      [&](InterpreterFrame& frame) {
        visitor.VisitRunning(frame.method->owner()->space());
        frame.ForEachReference(visitor);
        return true;
      },
      [&](const CompiledFrame& frame) {
        visitor.VisitRunning(*frame.code);
        for (const host::Location& location : frame.code->tables().Get(frame.site->references)) {
          visitor.Visit(*static_cast<Ref*>(frame.AddressOf(location)));
        }
        return true;
      });
}

}  // namespace fathom::vm
