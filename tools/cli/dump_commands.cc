// fathom graph, asm and explain: each records a compilation, and shows it in its own way.
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/driver/option_parser.h"
#include "compiler/dump/json.h"
#include "compiler/dump/recorder.h"
#include "compiler/dump/text.h"
#include "compiler/support/status_macros.h"
#include "intrinsics/switches.h"
#include "runtime/flags.h"
#include "runtime/jdk/command_line.h"
#include "runtime/jdk/vm_options.h"
#include "tools/cli/commands.h"
#include "tools/cli/io.h"
#include "tools/cli/preparation.h"
#include "tools/cli/render.h"
#include "tools/cli/session.h"

namespace fathom::cli {
namespace {

using dump::Format;
using dump::Recording;

// `second` is null unless two compilations are compared.
using Show = std::function<absl::StatusOr<std::string>(const Recording& first, const Recording* second)>;

absl::Status CheckLoopHead(const vm::Method& method, int bci) {
  std::set<int> heads;
  for (const bytecode::Instruction instruction : bytecode::BytecodeStream(method.code->bytes)) {
    instruction.ForEachTarget([&](int target) {
      if (target <= instruction.bci()) heads.insert(target);
    });
  }
  if (bci == host::kMethodEntry || heads.contains(bci)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("no loop of ", bytecode::FullNameOf(method), " starts at bci ", bci,
                   heads.empty() ? "" : "; its loops start at ", absl::StrJoin(heads, ", ")));
}

// A compilation that fails half way still has phases to show. Its error goes to `failure`.
absl::StatusOr<Recording> Record(const Invocation& invocation, const Classes& classes,
                                 const host::Options& options, bool keeps_text_ir, absl::Status& failure) {
  ASSIGN_OR_RETURN(vm::Method* const method, classes.FindMethod(invocation.method));
  RETURN_IF_ERROR(CheckLoopHead(*method, invocation.osr_bci));
  dump::Recorder recorder(keeps_text_ir);
  failure.Update(Preparation(classes.thread(), true)
                     .Compile({.method = method,
                               .tier = static_cast<host::Tier>(invocation.tier),
                               .entry_bci = invocation.osr_bci,
                               .observer = &recorder,
                               .options = &options}));
  Recording recording = recorder.Take();
  if (recording.phases.empty()) return failure;
  dump::AttachSources(
      recording, [&](const std::string& name) { return classes.ReadSource(name, invocation.source_path); });
  return recording;
}

absl::StatusOr<Recording> RecordSecond(const Invocation& invocation, const Classes& classes,
                                       absl::Status& failure) {
  host::Options options = vm::flags.compiler;
  std::vector<std::string> files;
  for (const std::string& word : vm::SplitArgumentFile(*invocation.against)) {
    if (absl::StartsWith(word, "-")) {
      RETURN_IF_ERROR(OptionTable(options).Apply(word));
    } else {
      files.push_back(word);
    }
  }
  RETURN_IF_ERROR(intrinsics::CheckSwitches(options));
  if (files.empty()) return Record(invocation, classes, options, false, failure);
  ASSIGN_OR_RETURN(const ClassPath path,
                   MakeClassPath(files, absl::StrJoin(classes.path().entries, ":"), invocation.jdk_home));
  ASSIGN_OR_RETURN(const Classes other_version, Classes::Isolated(classes.thread(), path));
  return Record(invocation, other_version, options, false, failure);
}

absl::StatusOr<int> RecordAndShow(const Invocation& invocation, bool keeps_text_ir, const Show& show) {
  return RunInVm(invocation, [&](const Classes& classes) -> absl::StatusOr<int> {
    absl::Status failure;
    ASSIGN_OR_RETURN(const Recording first,
                     Record(invocation, classes, vm::flags.compiler, keeps_text_ir, failure));
    std::optional<Recording> second;
    if (invocation.against) {
      ASSIGN_OR_RETURN(second, RecordSecond(invocation, classes, failure));
    }
    ASSIGN_OR_RETURN(const std::string result, show(first, second ? &*second : nullptr));
    RETURN_IF_ERROR(WriteResult(invocation.output, result));
    if (failure.ok()) return 0;
    return absl::InternalError(absl::StrCat("the compilation stopped early: ", failure.message()));
  });
}

}  // namespace

absl::StatusOr<int> GraphCommand(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const dump::RenderOptions options, RenderOptionsOf(invocation, Format::kText));
  if (invocation.against && options.format != Format::kText && options.format != Format::kHtml) {
    return absl::InvalidArgumentError("a comparison is written as text or as html");
  }
  return RecordAndShow(invocation, options.format == Format::kTextIr,
                       [&](const Recording& first, const Recording* second) -> absl::StatusOr<std::string> {
                         if (invocation.lists_phases) return dump::PhaseListText(first);
                         if (second == nullptr) return dump::Render(first, options);
                         return options.format == Format::kHtml ? dump::ViewerPage(first, second)
                                                                : dump::ComparisonText(first, *second);
                       });
}

absl::StatusOr<int> AsmCommand(const Invocation& invocation) {
  return RecordAndShow(invocation, false, [&](const Recording& first, const Recording*) {
    return dump::AssemblyText(first, invocation.with_bytes);
  });
}

absl::StatusOr<int> ExplainCommand(const Invocation& invocation) {
  return RecordAndShow(invocation, false, [&](const Recording& first, const Recording* second) {
    if (second != nullptr) return dump::ComparisonText(first, *second);
    return invocation.as_json ? dump::ExplanationJson(first) : dump::ExplanationText(first);
  });
}

absl::StatusOr<int> NodesCommand(const Invocation&) {
  RETURN_IF_ERROR(WriteResult("", dump::NodeReference()));
  return 0;
}

absl::StatusOr<int> OptionsCommand(const Invocation&) {
  RETURN_IF_ERROR(WriteResult("", vm::DescribeFlags()));
  return 0;
}

}  // namespace fathom::cli
