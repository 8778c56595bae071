#include "runtime/tiering/compile_log.h"

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/dump/recorder.h"
#include "compiler/dump/text.h"
#include "compiler/ir/graph.h"
#include "runtime/flags.h"
#include "runtime/jdk/vm_state.h"
#include "runtime/threads/futex.h"
#include "runtime/tiering/compile_commands.h"

namespace fathom::vm {
namespace {

using Command = CompileCommands::Kind;

void Print(absl::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

std::string NameOf(const host::Method& method) { return dump::Printable(QualifiedName(method)); }

std::string SizeText(const host::Method& method) {
  return absl::StrCat(" (", method.code == nullptr ? 0 : method.code->bytes.size(), " bytes)");
}

bool HasHandlers(const host::Method& method) {
  return method.code != nullptr && !method.code->handlers.empty();
}

bool UsesMonitors(const host::Method& method) {
  if (method.code == nullptr) return false;
  for (const bytecode::Instruction instruction : bytecode::BytecodeStream(method.code->bytes)) {
    if (instruction.op() == bytecode::Bytecode::kMonitorenter) return true;
  }
  return false;
}

std::string PlaceOf(const CompiledMethod& code, const host::Site& site) {
  const host::Position& position = code.tables().positions[site.position];
  return absl::StrCat(dump::Printable(code.Name()), " (", code.task().id, ") at ", NameOf(*position.method),
                      " @ ", position.bci);
}

struct Wishes {
  bool inlining;
  bool intrinsics;
  bool graph;
  bool assembly;
};

class Printer final : public ir::Observer {
 public:
  Printer(const Wishes& wishes, std::unique_ptr<ir::Observer> next)
      : wishes_(wishes), next_(std::move(next)) {
    if (wishes.graph || wishes.assembly) recorder_.emplace();
  }

  ~Printer() override {
    if (recorder_) AppendRecording(recorder_->Take());
    Print(text_);
  }

  void OnPhase(absl::string_view name, ir::Graph& graph, const ir::Schedule* schedule) override {
    if (recorder_) recorder_->OnPhase(name, graph, schedule);
    if (next_) next_->OnPhase(name, graph, schedule);
  }

  void OnRule(absl::string_view name, const ir::Node& node, const ir::Node* replacement) override {
    if (next_) next_->OnRule(name, node, replacement);
  }

  void OnRemark(const ir::Graph& graph, const ir::Remark& remark) override {
    const bool is_intrinsic = remark.topic == ir::Remark::Topic::kIntrinsic;
    const bool is_wanted = is_intrinsic ? wishes_.intrinsics || (wishes_.inlining && remark.is_applied)
                                        : wishes_.inlining && remark.topic == ir::Remark::Topic::kInlining;
    if (is_wanted && remark.callee != nullptr) {
      AppendCall(graph.positions(), remark,
                 is_intrinsic && remark.is_applied ? "(intrinsic)" : remark.message);
    }
    if (next_) next_->OnRemark(graph, remark);
  }

  void OnCode(const ir::Graph& graph, const host::CompiledCode& code) override {
    if (recorder_) recorder_->OnCode(graph, code);
    if (next_) next_->OnCode(graph, code);
  }

 private:
  void AppendCall(std::span<const host::Position> positions, const ir::Remark& remark,
                  const std::string& verdict) {
    int indent = flags.tiered_compilation ? 13 : 11;
    for (int32_t at = positions[remark.position].caller; at != host::kNoIndex; at = positions[at].caller) {
      indent += 2;
    }
    const host::Method& callee = *remark.callee;
    absl::StrAppendFormat(&text_, "%14s%c%c%c%*s@ %d   %s%s   %s\n", "", callee.is_synchronized ? 's' : ' ',
                          HasHandlers(callee) ? '!' : ' ', UsesMonitors(callee) ? 'm' : ' ', indent, "",
                          positions[remark.position].bci, NameOf(callee), SizeText(callee), verdict);
  }

  void AppendRecording(const dump::Recording& recording) {
    if (wishes_.graph && !recording.phases.empty()) {
      const auto matched = std::ranges::find(recording.phases, "Optimize finished", &dump::PhaseRecord::name);
      text_ += dump::GraphText(recording, matched == recording.phases.end() ? recording.phases[0] : *matched,
                               false);
    }
    if (wishes_.assembly) text_ += dump::AssemblyText(recording);
  }

  const Wishes wishes_;
  const std::unique_ptr<ir::Observer> next_;
  std::optional<dump::Recorder> recorder_;
  std::string text_;
};

}  // namespace

void LogCompilation(const CompileTask& task, absl::string_view message) {
  if (!flags.print_compilation) return;
  const Method& method = *task.method;
  Print(absl::StrFormat("%7d %4d %c%c%c%c  %s      %s%s%s%s%s\n",
                        (MonotonicNanoseconds() - vm_state().start_nanoseconds) / kNanosecondsPerMillisecond,
                        task.id, task.is_osr() ? '%' : ' ', method.is_synchronized ? 's' : ' ',
                        HasHandlers(method) ? '!' : ' ', task.is_blocking ? 'b' : ' ',
                        flags.tiered_compilation ? absl::StrCat(static_cast<int>(task.tier), " ") : "",
                        NameOf(method), task.is_osr() ? absl::StrCat(" @ ", task.entry_bci) : "",
                        SizeText(method), message.empty() ? "" : "   ", message));
}

void LogDeoptimization(const CompiledMethod& code, const host::Site& site) {
  if (flags.trace_deoptimization) Print(absl::StrCat("Deoptimizing ", PlaceOf(code, site), "\n"));
}

void LogTrap(const CompiledMethod& code, const host::Site& site) {
  if (flags.trace_deoptimization) {
    Print(absl::StrCat("Uncommon trap ", host::NameOf(site.failure), " in ", PlaceOf(code, site), "\n"));
  }
}

std::unique_ptr<ir::Observer> AddPrinter(const CompileTask& task, std::unique_ptr<ir::Observer> next) {
  const auto has = [&](Command command) { return CompileCommands::Get().Has(command, *task.method); };
  const bool is_optimizing = task.tier == host::Tier::kOptimizing;
  const Wishes wishes = {
      .inlining = flags.print_inlining || has(Command::kPrintInlining),
      .intrinsics = flags.print_intrinsics || has(Command::kPrintIntrinsics),
      .graph = is_optimizing ? flags.print_ideal || has(Command::kPrintIdeal) : flags.print_ir,
      .assembly = flags.print_assembly || has(Command::kPrint),
  };
  if (!wishes.inlining && !wishes.intrinsics && !wishes.graph && !wishes.assembly) return next;
  return std::make_unique<Printer>(wishes, std::move(next));
}

}  // namespace fathom::vm
