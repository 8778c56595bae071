#include "compiler/parse/reached_size.h"

#include <numeric>

#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/host/options.h"
#include "compiler/parse/profiler.h"
#include "compiler/support/bit_set.h"

namespace fathom::parse {
namespace {

class Reach {
 public:
  Reach(const ir::Graph& graph, const host::Method& method, const host::Profile& profile)
      : graph_(graph),
        method_(method),
        profile_(profile),
        is_seen_(graph.arena(), static_cast<uint32_t>(method.code->bytes.size())),
        pending_(graph.arena()) {}

  int64_t Measure() {
    Add(0);
    for (size_t row = 0; row < method_.code->handlers.size(); ++row) {
      if (profile_.cells[host::Profile::kFirstHandler + row] != 0) {
        Add(method_.code->handlers[row].handler_bci);
      }
    }
    int64_t size = 0;
    while (!pending_.empty()) {
      const bytecode::Instruction instruction(method_.code->bytes, pending_.pop_back());
      size += instruction.length();
      AddSuccessors(instruction);
    }
    return size;
  }

 private:
  void Add(int bci) {
    if (is_seen_.Contains(bci)) return;
    is_seen_.Add(bci);
    pending_.push_back(bci);
  }

  // They come in the order of the instruction's cells, if it has a choice.
  void AddSuccessors(bytecode::Instruction instruction) {
    const std::span<const uint32_t> counts = PruningCounts(instruction);
    size_t way = 0;
    const auto add = [&](int bci) {
      if (counts.empty() || counts[way++] != 0) Add(bci);
    };
    if (!instruction.Has(bytecode::kStops)) add(instruction.next_bci());
    instruction.ForEachTarget(add);
  }

  // How often it went each way. Empty if all ways will be parsed.
  std::span<const uint32_t> PruningCounts(bytecode::Instruction instruction) const {
    const bool is_switch = instruction.Has(bytecode::kSwitches);
    if (!is_switch && (!instruction.Has(bytecode::kBranches) || instruction.Has(bytecode::kStops))) return {};
    const size_t ways = is_switch ? 1 + instruction.switch_view().case_count() : 2;
    const std::span<const uint32_t> counts =
        profile_.cells.subspan(profile_.first_cell[instruction.bci()], ways);
    const bool is_mature = std::accumulate(counts.begin(), counts.end(), 0.0F) >=
                           kMatureCount * static_cast<float>(is_switch ? ways : 1);
    if (!is_mature || graph_.host().HasFailed(method_, instruction.bci(), host::Failure::kUnreached)) {
      return {};
    }
    return counts;
  }

  const ir::Graph& graph_;
  const host::Method& method_;
  const host::Profile& profile_;
  BitSet is_seen_;
  ArenaVector<int> pending_;
};

}  // namespace

int64_t ReachedSize(const ir::Graph& graph, const host::Method& method) {
  const bool prunes = graph.options().prune_unreached && graph.capabilities().deoptimization;
  const host::Profile* profile = prunes ? graph.host().ProfileOf(method, /*create=*/false) : nullptr;
  return profile != nullptr ? Reach(graph, method, *profile).Measure() : std::ssize(method.code->bytes);
}

}  // namespace fathom::parse
