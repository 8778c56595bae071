#include "compiler/dump/formats.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/dump/igv.h"
#include "compiler/dump/json.h"
#include "compiler/dump/text.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/suggest.h"

namespace fathom::dump {
namespace {

// By Format.
constexpr absl::string_view kExtensions[] = {"txt", "dot", "svg", "png", "html", "xml", "json", "ir"};

// So that HotSpot's AFTER_PARSING names "After Parsing" too.
std::string Simplified(absl::string_view name) {
  std::string letters = absl::AsciiStrToLower(name);
  std::erase_if(letters, [](unsigned char c) { return !absl::ascii_isalnum(c); });
  return letters;
}

absl::StatusOr<std::span<const PhaseRecord>> SelectPhases(const Recording& recording,
                                                          const RenderOptions& options) {
  const std::span<const PhaseRecord> all = recording.phases;
  if (all.empty()) return absl::FailedPreconditionError("the compilation ended before it had a graph");
  if (options.phase == "all" || (options.phase.empty() && options.format == Format::kXml)) return all;
  if (options.phase.empty() || Simplified(options.phase) == "beforematching") {
    const auto scheduled =
        std::find_if(all.begin() + 1, all.end(), [](const PhaseRecord& phase) { return phase.is_scheduled; });
    return std::span(scheduled - 1, 1);
  }
  std::vector<std::string> names;
  for (const PhaseRecord& phase : all) {
    if (Simplified(phase.name) == Simplified(options.phase)) return std::span(&phase, 1);
    names.push_back(absl::StrCat("'", phase.name, "'"));
  }
  const std::string hint = DidYouMean(NearMatches(absl::StrCat("'", options.phase), names));
  return absl::NotFoundError(absl::StrCat("this compilation has no phase '", options.phase, "'",
                                          hint.empty() ? "; --list-phases shows those that it has" : hint));
}

std::string RenderPhase(const Recording& recording, const PhaseRecord& phase, const RenderOptions& options) {
  if (options.format == Format::kText) return GraphText(recording, phase, options.with_states);
  if (options.format == Format::kTextIr) return phase.text_ir;
  const auto drawn =
      static_cast<size_t>(std::count_if(phase.nodes.begin(), phase.nodes.end(), [&](const NodeRecord& node) {
        return options.with_states || node.block != kNone;
      }));
  return Dot(recording, phase,
             options.view.value_or(drawn <= kMostNodesInAPicture ? View::kSea : View::kBlocks),
             options.with_states);
}

}  // namespace

absl::StatusOr<Format> FormatNamed(absl::string_view extension) {
  const auto* const found =
      std::find(std::begin(kExtensions), std::end(kExtensions), absl::AsciiStrToLower(extension));
  if (found != std::end(kExtensions)) return static_cast<Format>(found - kExtensions);
  return absl::InvalidArgumentError(
      absl::StrCat("unknown format '", extension, "'; the formats are ", absl::StrJoin(kExtensions, ", ")));
}

absl::StatusOr<std::string> Render(const Recording& recording, const RenderOptions& options) {
  ASSIGN_OR_RETURN(const std::span<const PhaseRecord> phases, SelectPhases(recording, options));
  switch (options.format) {
    case Format::kHtml: return ViewerPage(recording);
    case Format::kXml: return IgvXml(recording, phases);
    case Format::kJson: return GraphJson(recording, phases);
    case Format::kSvg:
    case Format::kPng:
      if (phases.size() > 1) {
        return absl::InvalidArgumentError("a picture holds one phase; html, xml and dot hold all");
      }
      return RunGraphviz(RenderPhase(recording, phases[0], options),
                         kExtensions[static_cast<int>(options.format)]);
    default: break;
  }
  return absl::StrJoin(phases, "\n", [&](std::string* out, const PhaseRecord& phase) {
    const bool is_folded = options.format == Format::kText && phases.size() > 1 && !phase.changed;
    *out += is_folded ? absl::StrCat(phase.name, ": unchanged\n") : RenderPhase(recording, phase, options);
  });
}

}  // namespace fathom::dump
