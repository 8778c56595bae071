#include "compiler/host/profile.h"

#include <algorithm>

#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/host/metadata.h"

namespace fathom::host {
namespace {

using bytecode::Bytecode;

bool HasReferenceArgument(absl::string_view descriptor) {
  for (absl::string_view type : bytecode::Parameters(descriptor)) {
    if (KindOfDescriptor(type.front()) == JavaKind::kReference) return true;
  }
  return false;
}

uint32_t CellCount(const bytecode::Code& code, bytecode::Instruction instruction) {
  const Bytecode op = instruction.op();
  if (op == Bytecode::kCheckcast || op == Bytecode::kInstanceof || op == Bytecode::kAastore) {
    return kTypeRowCells;
  }
  if (instruction.Has(bytecode::kSwitches)) return 1 + instruction.switch_view().case_count();
  if (instruction.Has(bytecode::kBranches)) return instruction.Has(bytecode::kStops) ? 0 : 2;
  if (!instruction.Has(bytecode::kInvokes)) return 0;
  const bool has_receiver_row = op == Bytecode::kInvokevirtual || op == Bytecode::kInvokeinterface;
  const bool has_argument_row = HasReferenceArgument(code.pool->DescriptorAt(instruction.pool_index()));
  return 1 + kTypeRowCells * (has_receiver_row + has_argument_row);
}

}  // namespace

uint32_t LayOutProfile(const Method& method, std::span<uint32_t> first_cell) {
  const bytecode::Code& code = *method.code;
  std::fill(first_cell.begin(), first_cell.end(), 0);
  uint32_t cells = Profile::kFirstHandler + static_cast<uint32_t>(code.handlers.size());
  for (bytecode::Instruction instruction : bytecode::BytecodeStream(code.bytes)) {
    const uint32_t count = CellCount(code, instruction);
    if (count != 0) first_cell[instruction.bci()] = cells;
    cells += count;
  }
  return cells;
}

}  // namespace fathom::host
