#include "compiler/parse/call_generator.h"

#include <algorithm>

#include "compiler/host/options.h"
#include "compiler/ir/boxes.h"
#include "compiler/parse/block_map.h"
#include "compiler/parse/inline_policy.h"
#include "compiler/parse/intrinsic_expander.h"
#include "compiler/parse/method_parser.h"

namespace fathom::parse {
namespace {

using host::Failure;
using ir::Nullness;

// Among more classes than the profile holds, one is tested for only if it is this common.
constexpr float kMajorShare = 0.35F;

}  // namespace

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

const host::Method* CallGenerator::Select(const host::CallLink& link, const host::Class& receiver) const {
  return receiver.IsSubtypeOf(*link.named_class) ? kit_.host().SelectMethod(receiver, *link.method) : nullptr;
}

const host::Method* CallGenerator::Bind(const host::CallLink& link, const Node* receiver) {
  const ir::Type& type = *receiver->type();
  if (type.is_exact && type.klass != nullptr) return Select(link, *type.klass);

  const bool is_narrower = type.klass != nullptr && type.klass->IsSubtypeOf(*link.named_class);
  const host::Class& bound = is_narrower ? *type.klass : *link.named_class;
  if (bound.is_interface) return nullptr;
  // Arrays override nothing.
  if (bound.is_final || bound.is_array()) return Select(link, bound);

  const ir::Graph& graph = kit_.graph();
  if (!kit_.is_optimizing() || !graph.capabilities().deoptimization ||
      !graph.options().use_hierarchy_analysis)
    return nullptr;
  const host::Method* target = kit_.host().UniqueTarget(bound, *link.method);
  if (target != nullptr) {
    kit_.graph().Assume({.kind = host::Assumption::Kind::kUniqueTarget,
                         .klass = &bound,
                         .method = link.method,
                         .target = target});
  }
  return target;
}

Node* CallGenerator::Dispatched(const host::CallLink& link, ir::Inputs arguments,
                                const TypePrediction& profiled) {
  if (const host::Method* target = Bind(link, arguments[0])) return Direct(*target, arguments);
  if (!kit_.is_optimizing()) return Virtual(link, arguments);

  TypePrediction prediction = profiled;
  if (const host::Class* hint = site_.HintFor(arguments[0])) {
    prediction = TypePrediction::Only(hint);
  } else if (prediction.count == 0 && link.named_class->is_interface &&
             kit_.graph().options().use_hierarchy_analysis) {
    const host::Class* implementor = kit_.host().UniqueConcreteSubclass(*link.named_class);
    if (implementor != nullptr) prediction = TypePrediction::Only(implementor);
  }

  // Where several classes share the target, one test of the method serves them all.
  if (prediction.count == 2) {
    const host::Method* shared = Select(link, *prediction.entries[0].klass);
    if (shared != nullptr && shared == Select(link, *prediction.entries[1].klass) &&
        JudgeInlining(kit_.graph(), site_, *shared, arguments).is_accepted) {
      return ByMethod(link, arguments, *shared, prediction.is_complete);
    }
  }
  // Object.hashCode and clone: the intrinsic saves a native call for every class that does not override them.
  if (!prediction.is_complete && link.method->is_native && link.method->intrinsic != host::kNoIntrinsic) {
    return ByMethod(link, arguments, *link.method, false);
  }
  return ByClass(link, arguments, prediction);
}

Node* CallGenerator::ByClass(const host::CallLink& link, ir::Inputs arguments,
                             const TypePrediction& prediction) {
  Paths results(kit_);
  Node* klass = kit_.LoadKlass(arguments[0]);
  const bool bets = prediction.is_complete && kit_.CanBet(Failure::kUnexpectedClass);
  float remaining = 1;
  for (int i = 0; i < prediction.count && !kit_.is_dead(); ++i) {
    const auto [expected, share] = prediction.entries[i];
    const host::Method* target = Select(link, *expected);
    if (target == nullptr) continue;
    if (!bets) {
      const bool gains = target->intrinsic != host::kNoIntrinsic ||
                         JudgeInlining(kit_.graph(), site_.Share(share), *target, arguments).is_accepted;
      if (share < kMajorShare || !gains) continue;
    }
    const Condition matches = kit_.Equal(klass, kit_.Class(*expected));
    // The profile may be another caller's, and name a class that this receiver cannot have.
    if (matches.test->IsInteger(matches.is_negated)) continue;

    const ir::Fork fork =
        Test(matches, bets && i + 1 == prediction.count, std::min(share / remaining, 0.99F));
    kit_.set_control(fork.if_true);
    results.Add(DirectWithReceiver(*target, arguments,
                                   kit_.types().Instance(expected, Nullness::kNotNull, true), share));
    kit_.set_control(fork.if_false);
    remaining = std::max(remaining - share, 0.01F);
  }
  if (!kit_.is_dead()) results.Add(CallGenerator(builder_, site_.Share(remaining)).Virtual(link, arguments));
  return results.Merge();
}

Node* CallGenerator::ByMethod(const host::CallLink& link, ir::Inputs arguments, const host::Method& expected,
                              bool is_certain) {
  Paths results(kit_);
  const Condition matches = kit_.Equal(LookUp(link, arguments[0]), kit_.Method(expected));
  const ir::Fork fork = Test(matches, is_certain && kit_.CanBet(Failure::kUnexpectedClass), kEven);
  kit_.set_control(fork.if_true);
  results.Add(
      DirectWithReceiver(expected, arguments, kit_.types().Instance(expected.holder, Nullness::kNotNull), 1));
  kit_.set_control(fork.if_false);
  if (!kit_.is_dead()) results.Add(Virtual(link, arguments));
  return results.Merge();
}

ir::Fork CallGenerator::Test(Condition matches, bool bets, float probability) {
  if (!bets) return kit_.Branch(matches, probability);
  kit_.Bet(matches, Failure::kUnexpectedClass);
  return {kit_.control(), nullptr};
}

Node* CallGenerator::DirectWithReceiver(const host::Method& target, ir::Inputs arguments,
                                        const ir::Type* receiver, float share) {
  if (kit_.is_dead()) return nullptr;
  const std::span<Node*> narrowed = kit_.graph().arena().Copy(arguments);
  narrowed[0] = kit_.Cast(kit_.control(), arguments[0], receiver);
  return CallGenerator(builder_, site_.Share(share)).Direct(target, narrowed);
}

Node* CallGenerator::LookUp(const host::CallLink& link, Node* receiver) {
  Node* klass = kit_.LoadKlass(receiver);
  if (link.selector == 0) return kit_.LoadMeta(klass, link.method->vtable_offset);
  return kit_.Pure(ir::Op::kLookupInterfaceMethod, ir::Kind::kMeta, {klass}, int64_t{link.selector});
}

Node* CallGenerator::Virtual(const host::CallLink& link, ir::Inputs arguments) {
  if (kit_.is_observed())
    kit_.Note({.topic = ir::Remark::Topic::kInlining, .message = "virtual call", .callee = link.method});
  Node* before = kit_.control();
  Node* result = kit_.CallJava(LookUp(link, arguments[0]), *link.method, arguments);
  if (kit_.is_optimizing())
    builder_.NoteVirtualCall({before->next(), link, kit_.graph().arena().New<CallSite>(site_)});
  return result;
}

}  // namespace fathom::parse
