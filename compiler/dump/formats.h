// One entry for every format of a graph dump.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "compiler/dump/dot.h"
#include "compiler/dump/recording.h"

namespace fathom::dump {

enum class Format { kText, kDot, kSvg, kPng, kHtml, kXml, kJson, kTextIr };

// By its file extension, without the dot.
absl::StatusOr<Format> FormatNamed(absl::string_view extension);

struct RenderOptions {
  Format format = Format::kText;
  // A phase's name, in any case and with any punctuation, or "all". By default it is the graph before
  // matching, except that XML has every phase. The HTML page always has every phase.
  std::string phase = {};
  // For pictures. By default it is the sea, unless that is too large.
  std::optional<View> view = std::nullopt;
  bool with_states = false;
};

// Text IR needs a Recorder that kept it.
absl::StatusOr<std::string> Render(const Recording& recording, const RenderOptions& options);

}  // namespace fathom::dump
