#include "tools/cli/render.h"

#include <filesystem>
#include <string>

#include "compiler/support/status_macros.h"

namespace fathom::cli {

absl::StatusOr<dump::RenderOptions> RenderOptionsOf(const Invocation& invocation, dump::Format usual) {
  dump::RenderOptions options{
      .format = usual, .phase = invocation.phase, .with_states = invocation.with_states};
  const std::string extension = std::filesystem::path(invocation.output).extension();
  if (!invocation.format.empty() || !extension.empty()) {
    ASSIGN_OR_RETURN(options.format,
                     dump::FormatNamed(invocation.format.empty() ? extension.substr(1) : invocation.format));
  }
  if (!invocation.view.empty()) {
    options.view = invocation.view == "sea" ? dump::View::kSea : dump::View::kBlocks;
  }
  return options;
}

}  // namespace fathom::cli
