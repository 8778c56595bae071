#include "compiler/parse/call_generator.h"

#include "compiler/ir/boxes.h"
#include "compiler/parse/block_map.h"
#include "compiler/parse/inline_policy.h"
#include "compiler/parse/intrinsic_expander.h"
#include "compiler/parse/method_parser.h"

namespace fathom::parse {

Node* CallGenerator::Direct(const host::Method& target, ir::Inputs arguments) {
  if (target.linker == host::Linker::kInvokeBasic) return InvokeBasic(target, arguments);
  if (target.linker != host::Linker::kNone) return LinkTo(target, arguments);
  if (const host::Object* cache = kit_.is_optimizing() ? ir::BoxCacheOf(kit_.graph(), target) : nullptr) {
    return ir::AppendBox(kit_, target, *cache, arguments[0], kit_.StateBefore());
  }
  if (target.intrinsic != host::kNoIntrinsic && builder_.intrinsics() != nullptr) {
    if (std::optional<Node*> result = builder_.intrinsics()->Expand(kit_, target, arguments)) return *result;
  }
  if (std::optional<Node*> result = TryInline(target, arguments)) return *result;
  return kit_.CallDirect(target, arguments);
}

std::optional<Node*> CallGenerator::TryInline(const host::Method& target, ir::Inputs arguments) {
  InlineVerdict verdict = JudgeInlining(kit_.graph(), site_, target, arguments);
  const BlockMap* blocks = nullptr;
  if (verdict.is_accepted) {
    blocks = builder_.BlocksOf(target).value_or(nullptr);
    if (blocks == nullptr) {
      verdict = {false, "control flow is too complex"};
    } else if (blocks->has_loops() && !kit_.is_optimizing()) {
      verdict = {false, "callee has loops"};  // It needs its own back-edge counter.
    }
  }
  if (kit_.is_observed()) {
    kit_.Note({.topic = ir::Remark::Topic::kInlining,
               .is_applied = verdict.is_accepted,
               .message = verdict.reason,
               .callee = &target,
               .value = verdict.value,
               .limit = verdict.limit,
               .option = verdict.option});
  }
  if (!verdict.is_accepted) return std::nullopt;
  return MethodParser(builder_, target, *blocks, kit_.graph().arena().New<CallSite>(site_))
      .ParseInlined(arguments);
}

}  // namespace fathom::parse
