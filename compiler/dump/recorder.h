// The observer that every dump starts from.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/dump/recording.h"
#include "compiler/ir/observer.h"

namespace fathom::dump {

// Watches one compilation. If that fails, the recording holds what led up to the failure.
class Recorder : public ir::Observer {
 public:
  explicit Recorder(bool keeps_text_ir = false) : keeps_text_ir_(keeps_text_ir) {}

  void OnPhase(absl::string_view name, ir::Graph& graph, const ir::Schedule* schedule) override;
  void OnRule(absl::string_view name, const ir::Node& node, const ir::Node* replacement) override;
  void OnRemark(const ir::Graph& graph, const ir::Remark& remark) override;
  void OnCode(const ir::Graph& graph, const host::CompiledCode& code) override;

  // Ends the recording.
  Recording Take();

 private:
  int IndexOf(const host::Method& method);
  void RecordPositions(const ir::Graph& graph);
  void AddPhase(absl::string_view name, PhaseRecord phase);
  void RemarkOnWhatIsLeft();

  const bool keeps_text_ir_;
  Recording recording_;
  absl::flat_hash_map<const host::Method*, int> method_indices_;
  absl::flat_hash_map<std::string, int> phase_counts_;
  std::vector<RuleRecord> rules_;
};

// Gives each parsed method its source lines. `read` yields the text at a MethodRecord::source_path.
void AttachSources(Recording& recording,
                   const std::function<std::optional<std::string>(const std::string&)>& read);

}  // namespace fathom::dump
