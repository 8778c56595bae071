#include "compiler/parse/profiler.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "compiler/host/options.h"

namespace fathom::parse {

TypePrediction TypePrediction::Within(const host::Class* bound) const {
  TypePrediction possible{.is_complete = is_complete, .is_never_null = is_never_null};
  float excluded = 0;
  for (const Entry& entry : classes()) {
    if (bound == nullptr || entry.klass->IsSubtypeOf(*bound)) {
      possible.entries[possible.count++] = entry;
    } else {
      excluded += entry.share;
    }
  }
  for (Entry& entry : std::span(possible.entries, possible.count)) {
    entry.share /= std::max(1 - excluded, entry.share);
  }
  return possible;
}

Profiler::Profiler(ir::Builder& builder, const host::Method& method) : builder_(builder), method_(method) {
  const ir::Graph& graph = builder.graph();
  if (graph.tier() == host::Tier::kQuickProfiling) recorded_ = graph.host().ProfileOf(method, true);
  if (graph.tier() != host::Tier::kOptimizing) return;
  const host::Profile* profile = graph.host().ProfileOf(method, false);
  const auto is_counted = [](uint32_t cell) { return cell != 0; };
  if (profile != nullptr && std::any_of(profile->cells.begin(), profile->cells.end(), is_counted)) {
    read_ = profile;
  }
}

const ir::ProfileCell* Profiler::CellAt(uint32_t index) const {
  return builder_.graph().arena().New<ir::ProfileCell>(ir::ProfileCell{&method_, index});
}

void Profiler::CountCell(uint32_t index) {
  if (is_recording()) builder_.Append(ir::Op::kCount, {nullptr}, CellAt(index));
}

void Profiler::CountType(int bci, uint32_t cell, ir::Node* object) {
  if (is_recording()) {
    builder_.Append(ir::Op::kCountType, {object}, CellAt(recorded_->first_cell[bci] + cell));
  }
}

TypePrediction Profiler::PredictType(int bci, uint32_t cell) const {
  if (!has_data() || !builder_.graph().options().use_type_profile) return {};
  // A copy, since running code still changes the cells.
  host::TypeRow row;
  std::memcpy(&row, &read_->cells[read_->first_cell[bci] + cell], sizeof(row));
  std::ranges::sort(row.entries, std::greater(), &host::TypeRow::Entry::count);
  float total = static_cast<float>(row.others);
  for (const host::TypeRow::Entry& entry : row.entries) total += static_cast<float>(entry.count);
  if (total == 0) return {};

  TypePrediction prediction{.is_complete = row.others == 0, .is_never_null = row.nulls == 0};
  for (const host::TypeRow::Entry& entry : row.entries) {
    if (entry.count == 0) continue;
    if (const host::Class* klass = builder_.graph().host().ClassAt(entry.klass)) {
      prediction.entries[prediction.count++] = {klass, static_cast<float>(entry.count) / total};
    } else {
      prediction.is_complete = false;
    }
  }
  return prediction;
}

}  // namespace fathom::parse
