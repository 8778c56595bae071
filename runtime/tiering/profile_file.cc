#include "runtime/tiering/profile_file.h"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/dump/recording.h"
#include "compiler/support/checksum.h"
#include "compiler/support/files.h"
#include "compiler/support/status_macros.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/java_call.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"
#include "runtime/tiering/lasting_names.h"
#include "runtime/tiering/method_history.h"

namespace fathom::vm {
namespace {

using Json = nlohmann::ordered_json;

constexpr char kFormat[] = "fathom-profile";
constexpr uint32_t kVersion = 1;

std::string Utf8(absl::string_view name) { return bytecode::ModifiedUtf8ToUtf8(name); }

// The cells of a site that are not part of its rows.
std::span<uint32_t> CountsAt(const Method& method, const host::Profile& profile, int32_t bci) {
  const std::span<uint32_t> cells = CellsAt(profile, bci);
  return cells.first(cells.size() - TypeRowsAt(method, profile, bci).size() * host::kTypeRowCells);
}

std::span<uint32_t> HandlerCounts(const Method& method, const host::Profile& profile) {
  return profile.cells.subspan(host::Profile::kFirstHandler, method.code->handlers.size());
}

Json ArrayOf(std::span<const uint32_t> counts) { return std::vector<uint32_t>(counts.begin(), counts.end()); }

Json DescribeRow(const LastingNames& names, const host::TypeRow& row) {
  Json classes = Json::object();
  uint32_t others = row.others;
  for (const host::TypeRow::Entry entry : row.entries) {
    if (entry.klass == 0) continue;
    if (const absl::string_view name = names.Of(Class::At(entry.klass)); !name.empty()) {
      classes[Utf8(name)] = entry.count;
    } else {
      others += entry.count;
    }
  }
  return {{"classes", classes}, {"others", others}, {"nulls", row.nulls}};
}

void DescribeProfile(const LastingNames& names, const Method& method, const host::Profile& profile,
                     Json& entry) {
  entry["invocations"] = profile.cells[host::Profile::kInvocations];
  entry["handlers"] = ArrayOf(HandlerCounts(method, profile));
  entry["sites"] = Json::array();
  for (int32_t bci = 0; bci < std::ssize(method.code->bytes); ++bci) {
    if (std::ranges::all_of(CellsAt(profile, bci), [](uint32_t cell) { return cell == 0; })) continue;
    Json site = {{"bci", bci}, {"counts", ArrayOf(CountsAt(method, profile, bci))}};
    for (const host::TypeRow& row : TypeRowsAt(method, profile, bci)) {
      site["types"].push_back(DescribeRow(names, row));
    }
    entry["sites"].push_back(std::move(site));
  }
}

std::string DescribeMethod(const LastingNames& names, const MethodHistory& history) {
  const Method& method = *history.method;
  Json entry = {{"class", Utf8(names.Of(method.owner()))},
                {"method", Utf8(method.name)},
                {"descriptor", Utf8(method.descriptor)},
                {"checksum", Checksum(method.code->bytes)},
                {"optimized_bytes", history.optimized_size.load()}};
  if (const host::Profile* profile = history.profile) DescribeProfile(names, method, *profile, entry);
  for (const MethodHistory::LostBet& bet : history.LostBets()) {
    entry["traps"].push_back({{"bci", bet.bci}, {"reason", host::NameOf(bet.failure)}});
  }
  return entry.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// These take a member that is missing, or of the wrong type, as empty.
const Json& MemberOf(const Json& object, const char* name) {
  static const Json* const kNothing = new Json;
  return object.contains(name) ? object[name] : *kNothing;
}
uint32_t CountOf(const Json& value) {
  return value.is_number_unsigned() ? std::min<uint64_t>(value.get<uint64_t>(), UINT32_MAX) : 0;
}
std::string TextOf(const Json& value) {
  return value.is_string() ? bytecode::Utf8ToModifiedUtf8(value.get<std::string>()) : "";
}

class Replayer {
 public:
  Replayer(Thread* thread, const std::string& path)
      : thread_(thread),
        path_(path),
        loader_(ClassLoader::Of(CallStatic(thread, known_classes.class_loader, "getSystemClassLoader",
                                           "()Ljava/lang/ClassLoader;")
                                    .AsRef())) {}

  void Replay(const Json& entry) {
    const std::string name = TextOf(MemberOf(entry, "method"));
    const std::string descriptor = TextOf(MemberOf(entry, "descriptor"));
    Class* klass = Load(TextOf(MemberOf(entry, "class")));
    if (klass == nullptr) return;
    Method* method = descriptor.empty() ? nullptr : klass->DeclaredMethod(name, descriptor);
    const char* fault = method == nullptr || method->code == nullptr ? "is gone" : Restore(entry, method);
    if (fault != nullptr) Report(absl::StrCat(klass->ExternalName(), "::", name, descriptor, " ", fault));
  }

 private:
  void Report(const std::string& what) const {
    absl::FPrintF(stderr, "fathom: warning: %s: skipping a stale entry: %s\n", path_, dump::Printable(what));
  }

  Class* Load(const std::string& name) {
    if (missing_.contains(name)) return nullptr;
    if (Class* klass = LoadByLastingName(thread_, loader_, name)) return klass;
    thread_->TakeException();
    missing_.insert(name);
    Report(absl::StrCat("the class '", name, "' cannot be loaded"));
    return nullptr;
  }

  static bool Fits(const Json& entry, const Method& method, const host::Profile& profile) {
    const auto site_fits = [&](const Json& site) {
      const uint32_t bci = CountOf(MemberOf(site, "bci"));
      return bci < method.code->bytes.size() &&
             MemberOf(site, "counts").size() == CountsAt(method, profile, static_cast<int32_t>(bci)).size() &&
             MemberOf(site, "types").size() == TypeRowsAt(method, profile, static_cast<int32_t>(bci)).size();
    };
    const Json& sites = MemberOf(entry, "sites");
    return MemberOf(entry, "handlers").size() == method.code->handlers.size() &&
           std::all_of(sites.begin(), sites.end(), site_fits);
  }

  // Returns what is wrong, or null.
  const char* Restore(const Json& entry, Method* method) {
    if (CountOf(MemberOf(entry, "checksum")) != Checksum(method->code->bytes)) return "has changed";
    MethodHistory& history = MethodHistory::Of(method);
    if (entry.contains("invocations")) {
      std::vector<uint32_t> first_cell(method->code->bytes.size());
      std::vector<uint32_t> cells(host::LayOutProfile(*method, first_cell));
      if (!Fits(entry, *method, {first_cell, cells})) return "does not fit its bytecode";
      RestoreProfile(entry, *method, history.MakeProfile());
    }
    history.optimized_size = CountOf(MemberOf(entry, "optimized_bytes"));
    for (const Json& trap : MemberOf(entry, "traps")) {
      const auto* reason = std::ranges::find(host::kFailureNames, TextOf(MemberOf(trap, "reason")));
      if (reason == std::end(host::kFailureNames)) continue;
      history.RecordFailure(static_cast<int32_t>(CountOf(MemberOf(trap, "bci"))),
                            static_cast<host::Failure>(reason - host::kFailureNames));
    }
    return nullptr;
  }

  static void RestoreCounts(const Json& counts, std::span<uint32_t> cells) {
    std::transform(counts.begin(), counts.end(), cells.begin(), CountOf);
  }

  void RestoreProfile(const Json& entry, const Method& method, const host::Profile& profile) {
    profile.cells[host::Profile::kInvocations] = CountOf(entry["invocations"]);
    RestoreCounts(MemberOf(entry, "handlers"), HandlerCounts(method, profile));
    for (const Json& site : MemberOf(entry, "sites")) {
      const auto bci = static_cast<int32_t>(CountOf(MemberOf(site, "bci")));
      RestoreCounts(MemberOf(site, "counts"), CountsAt(method, profile, bci));
      host::TypeRow* row = TypeRowsAt(method, profile, bci).data();
      for (const Json& description : MemberOf(site, "types")) *row++ = RowOf(description);
    }
  }

  host::TypeRow RowOf(const Json& description) {
    host::TypeRow row = {.entries = {},
                         .others = CountOf(MemberOf(description, "others")),
                         .nulls = CountOf(MemberOf(description, "nulls"))};
    int used = 0;
    for (const auto& [name, count] : MemberOf(description, "classes").items()) {
      const Class* klass = Load(bytecode::Utf8ToModifiedUtf8(name));
      const bool has_instances =
          klass != nullptr && (klass->is_array() || !(klass->is_abstract || klass->is_interface));
      if (has_instances && used < host::TypeRow::kEntries) {
        row.entries[used++] = {klass->address(), CountOf(count)};
      } else {
        row.others += CountOf(count);
      }
    }
    return row;
  }

  Thread* const thread_;
  const std::string& path_;
  ClassLoader* const loader_;
  absl::flat_hash_set<std::string> missing_;
};

}  // namespace

std::string ProfileFileText() {
  const LastingNames names;
  std::vector<std::string> lines;
  MethodHistory::ForEach([&](MethodHistory& history) {
    const bool has_content = history.profile != nullptr || !history.LostBets().empty();
    if (has_content && !names.Of(history.method->owner()).empty()) {
      lines.push_back(DescribeMethod(names, history));
    }
  });
  std::ranges::sort(lines);
  return absl::StrCat(R"({"format":")", kFormat, R"(","version":)", kVersion, ",\"methods\":[\n",
                      absl::StrJoin(lines, ",\n"), "\n]}\n");
}

absl::Status ReplayProfileFile(Thread* thread, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  return ReplayProfile(thread, path, text);
}

absl::Status ReplayProfile(Thread* thread, const std::string& path, const std::string& text) {
  // The format nests seven deep. Nothing beyond that is kept, so nothing recurses far.
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < 16; };
  const Json file = Json::parse(text, is_shallow, /*allow_exceptions=*/false);
  if (MemberOf(file, "format") != kFormat || !MemberOf(file, "methods").is_array()) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is not a whole profile, as --save-profile writes it"));
  }
  if (const uint32_t version = CountOf(MemberOf(file, "version")); version != kVersion) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is a profile of version ", version,
                                                   ", and only version ", kVersion, " is known"));
  }
  Replayer replayer(thread, path);
  for (const Json& entry : file["methods"]) replayer.Replay(entry);
  return absl::OkStatus();
}

}  // namespace fathom::vm
