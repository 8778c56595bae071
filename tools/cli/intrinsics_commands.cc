// fathom intrinsics and fathom bench.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "bench/engine/report.h"
#include "compiler/support/status_macros.h"
#include "intrinsics/switches.h"
#include "tools/cli/class_path.h"
#include "tools/cli/commands.h"
#include "tools/cli/io.h"

namespace fathom::cli {
namespace {

using intrinsics::Intrinsic;
using Rows = std::vector<const Intrinsic*>;

constexpr const char* kHowNames[] = {"expanded", "pass", "runtime", "bytecode"};

const char* HowOf(const Intrinsic& row) { return kHowNames[static_cast<int>(row.how)]; }

std::vector<std::string> ExtensionsFor(const Intrinsic& row) {
  using enum host::CpuFeature;
  std::vector<std::string> names;
  for (const auto& [feature, name] :
       {std::pair{kAes, "aes"}, {kCarrylessMultiply, "pclmulqdq"}, {kSha, "sha_ni"}}) {
    if (row.needs.Has(feature)) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> FallbacksOf(const Intrinsic* row) {
  const std::vector<absl::string_view> ids = intrinsics::WithFallbacks({&row, 1});
  return {ids.begin() + 1, ids.end()};
}

std::string CatalogueJson(const Rows& rows) {
  nlohmann::ordered_json all = nlohmann::ordered_json::array();
  for (const Intrinsic* row : rows) {
    const bool is_expanded = row->how == intrinsics::How::kExpanded;
    all.push_back({{"id", std::string(row->id)},
                   {"class", std::string(row->class_name)},
                   {"name", std::string(row->name)},
                   {"descriptor", std::string(row->descriptor)},
                   {"family", std::string(row->family)},
                   {"how", HowOf(*row)},
                   {is_expanded ? "builds" : "reason", std::string(row->note)},
                   {"cpu", ExtensionsFor(*row)},
                   {"fallback", FallbacksOf(row)},
                   {"quick_tier", is_expanded && row->is_quick},
                   {"bare_host", is_expanded && !row->needs_heap}});
  }
  return all.dump(2) + "\n";
}

std::string EntryOf(const Intrinsic& row) {
  std::string text = absl::StrFormat("  %-30s %s%s\n  %-30s %s: %s", row.id, intrinsics::JavaNameOf(row),
                                     row.descriptor, "", HowOf(row), row.note);
  if (row.needs.features != 0) text += "; needs " + absl::StrJoin(ExtensionsFor(row), ", ");
  if (row.how == intrinsics::How::kExpanded) {
    text += "; when off: " +
            (row.fallback.empty() ? "the method itself" : absl::StrJoin(FallbacksOf(&row), ", "));
  }
  return text + "\n";
}

std::string CatalogueText(const Rows& rows) {
  std::map<absl::string_view, std::string> by_family;
  for (const Intrinsic* row : rows) by_family[row->family] += EntryOf(*row);
  return absl::StrJoin(by_family, "\n", absl::PairFormatter("\n"));
}

absl::StatusOr<bench::Settings> SettingsOf(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const ClassPath path,
                   MakeClassPath(invocation.files, invocation.class_path, invocation.jdk_home));
  bench::Settings settings;
  if (!invocation.sizes.empty()) settings.sizes = invocation.sizes;
  std::ranges::sort(settings.sizes);
  settings.class_path = absl::StrJoin(path.entries, ":");
  settings.jdk_home = invocation.jdk_home;
  settings.vm_options = invocation.vm_options;
  if (invocation.with_hotspot || !invocation.java.empty()) {
    settings.hotspot = invocation.java.empty() ? "java" : invocation.java;
  }
  settings.on_progress = Report;
  return settings;
}

absl::StatusOr<int> Bench(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::vector<bench::Subject> subjects, bench::SubjectsOf(invocation.method));
  ASSIGN_OR_RETURN(const bench::Settings settings, SettingsOf(invocation));
  std::vector<bench::Result> results;
  for (const bench::Subject& subject : subjects) {
    ASSIGN_OR_RETURN(results.emplace_back(), bench::Measure(subject, settings));
  }
  // JSON on standard output stands alone.
  if (invocation.output != "-") {
    RETURN_IF_ERROR(WriteResult(
        "", bench::TableOf(results) + (invocation.with_listings ? bench::ListingsOf(results) : "")));
  }
  if (!invocation.output.empty()) {
    RETURN_IF_ERROR(WriteResult(invocation.output, bench::JmhJsonOf(results, settings)));
  }
  if (!invocation.plot.empty()) RETURN_IF_ERROR(WriteResult(invocation.plot, bench::PlotOf(results)));
  return bench::AllAgree(results) ? 0 : kExitFailure;
}

}  // namespace

absl::StatusOr<int> IntrinsicsCommand(const Invocation& invocation) {
  const std::string pattern = invocation.method.empty() ? "*" : invocation.method;
  Rows rows = intrinsics::RowsMatching(pattern);
  if (rows.empty()) rows = intrinsics::RowsMatching("*" + pattern + "*");
  if (rows.empty()) return intrinsics::UnknownIntrinsic(pattern, intrinsics::BuiltInIntrinsics());
  RETURN_IF_ERROR(WriteResult("", invocation.as_json ? CatalogueJson(rows) : CatalogueText(rows)));
  return 0;
}

absl::StatusOr<int> BenchCommand(const Invocation& invocation) {
  absl::StatusOr<int> status = Bench(invocation);
  RemoveScratchFolders();
  return status;
}

}  // namespace fathom::cli
