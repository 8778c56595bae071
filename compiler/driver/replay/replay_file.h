// A file that repeats one compilation anywhere, with no program, VM or JDK. It holds the request, the
// options, the target, and all that the host told the compiler. docs/limits.md says how to use one.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "compiler/driver/compiler.h"
#include "compiler/host/options.h"

namespace fathom::replay {

class Records;
class Transcript;

// Runs the compilation, and yields the file's text. The request has no `build` and no extra passes.
absl::StatusOr<std::string> Capture(host::Host& host, const CompileRequest& request,
                                    const host::Options& options, host::Target target,
                                    const parse::IntrinsicExpander* intrinsics);

class ReplayFile {
 public:
  // Rows of the intrinsic table may have moved since the file was written, so they are found again by name.
  using IntrinsicFinder = host::IntrinsicId (*)(absl::string_view class_name, absl::string_view name,
                                                absl::string_view descriptor);

  // An error starts with `path`.
  static absl::StatusOr<std::unique_ptr<ReplayFile>> Load(absl::string_view path, absl::string_view text,
                                                          IntrinsicFinder find_intrinsic);
  ~ReplayFile();

  const host::Method& method() const { return *method_; }
  // They start as they were, and may be changed.
  host::Options& options() { return options_; }

  absl::StatusOr<host::CompiledCode> Compile(const parse::IntrinsicExpander* intrinsics,
                                             ir::Observer* observer = nullptr);
  // How many questions the file could not answer, as happens when the compiler or its options have changed.
  int unanswered() const;

 private:
  ReplayFile();

  void Read(absl::string_view body);

  const std::unique_ptr<Records> records_;
  std::unique_ptr<Transcript> transcript_;
  const host::Method* method_ = nullptr;
  host::Tier tier_ = host::Tier::kOptimizing;
  int32_t entry_bci_ = host::kMethodEntry;
  host::Target target_;
  host::Options options_;
};

}  // namespace fathom::replay
