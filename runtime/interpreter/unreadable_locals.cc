#include "runtime/interpreter/unreadable_locals.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/bytecode/bytecode_stream.h"
#include "runtime/classes/class.h"
#include "runtime/heap/metadata_space.h"
#include "runtime/interpreter/quick_code.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;
using bytecode::Instruction;

// A set of locals.
using Locals = uint64_t;
constexpr int kTrackedLocals = 64;
constexpr Locals kAllLocals = ~Locals{0};

Locals Assign(Locals references, int local, JavaKind kind) {
  if (local >= kTrackedLocals) return references;
  const Locals slots = Locals{SlotCount(kind) == 2 ? 3U : 1U} << local;
  return kind == JavaKind::kReference ? references | slots : references & ~slots;
}

// For each bci, the locals that hold a reference however control got there.
void FindReferenceLocals(const Method* method, std::span<Locals> references) {
  const bytecode::Code& code = *method->code;
  std::fill(references.begin(), references.end(), kAllLocals);
  std::vector<bool> is_reached(references.size());
  std::vector<int> pending;
  const auto flow = [&](int bci, Locals incoming) {
    if (is_reached[bci] && (references[bci] & ~incoming) == 0) return;
    is_reached[bci] = true;
    references[bci] &= incoming;
    pending.push_back(bci);
  };

  Locals parameters = 0;
  int local = 0;
  for (const JavaKind kind : method->parameters) {
    parameters = Assign(parameters, local, kind);
    local += SlotCount(kind);
  }
  flow(0, parameters);
  while (!pending.empty()) {
    const Instruction instruction(code.bytes, pending.back());
    pending.pop_back();
    if (instruction.op() == Bytecode::kJsr || instruction.op() == Bytecode::kJsrW) {
      return std::fill(references.begin(), references.end(), kAllLocals);
    }
    Locals state = references[instruction.bci()];
    for (const bytecode::ExceptionHandler& handler : code.handlers) {
      if (handler.Covers(instruction.bci())) flow(handler.handler_bci, state);
    }
    if (instruction.Has(bytecode::kWritesLocal)) {
      state = Assign(state, instruction.local_index(), instruction.local_kind());
    }
    instruction.ForEachTarget([&](int target) { flow(target, state); });
    if (!instruction.Has(bytecode::kStops)) flow(instruction.next_bci(), state);
  }
}

}  // namespace

void ClearUnreadableLocals(InterpreterFrame* frame) {
  const Method* method = frame->method;
  if (method->code->max_locals == method->parameter_slots) return;
  QuickCodeHeader& header = QuickCodeHeader::Of(frame->code);
  if (header.reference_locals == nullptr) {
    const std::span<Locals> references =
        method->owner()->space().NewArray<Locals>(method->code->bytes.size());
    FindReferenceLocals(method, references);
    header.reference_locals = references.data();
  }
  const Locals readable = header.reference_locals[frame->bci()];
  for (int local = 0; local < std::min<int>(method->code->max_locals, kTrackedLocals); ++local) {
    if (frame->locals[local].is_reference() && (readable >> local & 1) == 0) frame->locals[local] = Slot();
  }
}

}  // namespace fathom::vm
