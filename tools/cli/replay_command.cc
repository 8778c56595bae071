// fathom replay: the compilation in a replay file, once more. It needs no JDK.
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/driver/option_parser.h"
#include "compiler/driver/replay/replay_file.h"
#include "compiler/dump/recorder.h"
#include "compiler/support/files.h"
#include "compiler/support/status_macros.h"
#include "intrinsics/registry.h"
#include "intrinsics/table.h"
#include "tools/cli/commands.h"
#include "tools/cli/io.h"
#include "tools/cli/render.h"

namespace fathom::cli {

absl::StatusOr<int> ReplayCommand(const Invocation& invocation) {
  const std::string& path = invocation.files.front();
  ASSIGN_OR_RETURN(const dump::RenderOptions render, RenderOptionsOf(invocation, dump::Format::kText));
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  ASSIGN_OR_RETURN(const auto file, replay::ReplayFile::Load(path, text, intrinsics::FindIntrinsic));
  for (const std::string& option : invocation.vm_options) {
    RETURN_IF_ERROR(OptionTable(file->options()).Apply(option));
  }

  const absl::StatusOr<host::CompiledCode> code = file->Compile(&intrinsics::Registry::BuiltIn());
  const std::string name = dump::Printable(bytecode::FullNameOf(file->method()));
  if (file->unanswered() != 0) {
    Report(absl::StrCat("warning: ", path, " has no answer to ", file->unanswered(),
                        " of the compiler's questions"));
  }
  if (!code.ok()) Report(absl::StrCat("cannot compile ", name, ": ", code.status().message()));

  // A recorder has questions of its own, so it watches a run of its own.
  dump::Recorder recorder(render.format == dump::Format::kTextIr);
  if (!invocation.output.empty() || !invocation.format.empty() || !invocation.phase.empty()) {
    file->Compile(&intrinsics::Registry::BuiltIn(), &recorder).IgnoreError();
  }
  if (const dump::Recording recording = recorder.Take(); !recording.phases.empty()) {
    ASSIGN_OR_RETURN(const std::string dump, dump::Render(recording, render));
    RETURN_IF_ERROR(WriteResult(invocation.output, dump));
  } else if (code.ok()) {
    RETURN_IF_ERROR(WriteResult("", absl::StrCat("compiled ", name, " to ", code->bytes.size(), " bytes\n")));
  }
  return code.ok() ? 0 : kExitFailure;
}

}  // namespace fathom::cli
