#include "compiler/x64/backend.h"

#include "absl/strings/str_cat.h"
#include "compiler/codegen/allocation_checker.h"
#include "compiler/codegen/block_layout.h"
#include "compiler/codegen/records.h"
#include "compiler/codegen/register_allocator.h"
#include "compiler/codegen/scheduler.h"
#include "compiler/host/options.h"
#include "compiler/ir/observer.h"
#include "compiler/support/status_macros.h"
#include "compiler/x64/emit_code.h"
#include "compiler/x64/matcher.h"

namespace fathom::x64 {

absl::StatusOr<host::CompiledCode> GenerateCode(ir::Graph& graph, ir::Phases& phases) {
  const ir::ControlFlow flow(graph);
  ASSIGN_OR_RETURN(const ir::Schedule schedule, codegen::ScheduleNodes(graph, flow));
  RETURN_IF_ERROR(phases.End("Global code motion", &schedule));

  codegen::MachineCode code(graph, flow);
  RETURN_IF_ERROR(SelectInstructions(schedule, code));
  phases.EndUnobserved("Matching");

  codegen::AllocateRegisters(code);
  if (code.frame_size > host::kStackReserve) {
    return absl::ResourceExhaustedError(
        absl::StrCat("its frame of ", code.frame_size, " bytes exceeds the limit of ", host::kStackReserve));
  }
  phases.EndUnobserved("Register allocation");

  host::CompiledCode out;
  codegen::WriteRecords(code, out);
  phases.EndUnobserved("Stack maps");
  if (graph.options().verify_allocation) {
    RETURN_IF_ERROR(codegen::CheckAllocation(code, out));
    phases.EndUnobserved("Allocation checker");
  }

  RETURN_IF_ERROR(EmitCode(code, codegen::LayOutBlocks(code), out));
  out.frame_size = code.frame_size;
  out.positions.assign(graph.positions().begin(), graph.positions().end());
  out.assumptions.assign(graph.assumptions().begin(), graph.assumptions().end());
  out.bytecode_bytes = graph.bytecode_bytes();
  phases.EndUnobserved("Emission");
  if (graph.observer() != nullptr) graph.observer()->OnCode(graph, out);
  return out;
}

}  // namespace fathom::x64
