// CallGenerator's virtual and interface calls: it tests for the targets that the profile saw, the likeliest
// first, and calls each directly. Other receivers get a virtual call, or lose a bet.

#include <algorithm>

#include "compiler/host/options.h"
#include "compiler/parse/call_generator.h"
#include "compiler/parse/inline_policy.h"

namespace fathom::parse {
namespace {

using host::Failure;
using ir::Nullness;

// Beside a virtual call, a target is tested for only if it takes this share of the calls, and all that are
// tested for take the larger one together.
constexpr float kLeastShare = 0.1F;
constexpr float kLeastTotalShare = 0.35F;
// Up to this many tests of the class, with direct calls, beat a virtual call even if nothing is inlined.
constexpr size_t kMostPlainTests = 2;

}  // namespace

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
      !graph.options().use_hierarchy_analysis) {
    return nullptr;
  }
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

  const TypePrediction prediction = Predict(link, arguments[0], profiled);
  Targets targets = TargetsOf(link, prediction);
  const auto is_idle = [&](const Target& target) { return !Gains(target, arguments); };
  const auto is_of_one_class = [](const Target& target) { return target.only_class != nullptr; };
  if (prediction.is_complete && !targets.empty() && kit_.CanBet(Failure::kUnexpectedClass)) {
    const bool are_few = targets.size() <= kMostPlainTests && std::ranges::all_of(targets, is_of_one_class);
    if (are_few || std::ranges::none_of(targets, is_idle)) return Tested(link, arguments, targets, true);
  }

  const auto is_not_worth_a_test = [&](const Target& target) {
    return target.share < kLeastShare || is_idle(target);
  };
  targets.erase(std::remove_if(targets.begin(), targets.end(), is_not_worth_a_test), targets.end());
  float total = 0;
  for (const Target& target : targets) total += target.share;
  if (total < kLeastTotalShare) {
    targets.clear();
    total = 0;
  }
  // Object.hashCode and clone: the intrinsic saves a native call for every class that does not override them.
  if (link.method->is_native && link.method->intrinsic != host::kNoIntrinsic) {
    const auto known = std::ranges::find(targets, link.method, &Target::method);
    if (known != targets.end()) {
      known->only_class = nullptr;
    } else {
      targets.push_back({link.method, nullptr, std::max(1 - total, kLeastShare) * kEven});
    }
  }
  return Tested(link, arguments, targets, false);
}

TypePrediction CallGenerator::Predict(const host::CallLink& link, Node* receiver,
                                      const TypePrediction& profiled) const {
  const host::Class* only = site_.HintFor(receiver);
  if (only == nullptr && profiled.count == 0 && link.named_class->is_interface &&
      kit_.graph().options().use_hierarchy_analysis) {
    only = kit_.host().UniqueConcreteSubclass(*link.named_class);
  }
  return (only != nullptr ? TypePrediction::Only(only) : profiled).Within(receiver->type()->klass);
}

CallGenerator::Targets CallGenerator::TargetsOf(const host::CallLink& link,
                                                const TypePrediction& prediction) const {
  Targets targets;
  for (const auto [klass, share] : prediction.classes()) {
    const host::Method* method = Select(link, *klass);
    if (method == nullptr) continue;
    auto target = std::ranges::find(targets, method, &Target::method);
    if (target == targets.end()) {
      targets.push_back({method, klass, share});
      continue;
    }
    *target = {method, nullptr, target->share + share};
    for (; target != targets.begin() && target[-1].share < target->share; --target) {
      std::swap(target[-1], target[0]);
    }
  }
  return targets;
}

bool CallGenerator::Gains(const Target& target, ir::Inputs arguments) const {
  return target.method->intrinsic != host::kNoIntrinsic ||
         JudgeInlining(kit_.graph(), site_.Share(target.share), *target.method, arguments).is_accepted;
}

Node* CallGenerator::Tested(const host::CallLink& link, ir::Inputs arguments, const Targets& targets,
                            bool bets) {
  Paths results(kit_);
  Node* receiver = arguments[0];
  float remaining = 1;
  for (const Target& target : targets) {
    if (kit_.is_dead()) break;
    // Where several classes share the target, one test of the method serves them all.
    const bool is_exact = target.only_class != nullptr;
    const Condition matches = is_exact ? kit_.Equal(kit_.LoadKlass(receiver), kit_.Class(*target.only_class))
                                       : kit_.Equal(LookUp(link, receiver), kit_.Method(*target.method));
    if (matches.test->IsInteger(matches.is_negated)) continue;

    const ir::Fork fork =
        Test(matches, bets && &target == &targets.back(), std::min(target.share / remaining, 0.99F));
    kit_.set_control(fork.if_true);
    const host::Class* klass = is_exact ? target.only_class : target.method->holder;
    results.Add(DirectWithReceiver(*target.method, arguments,
                                   kit_.types().Instance(klass, Nullness::kNotNull, is_exact), target.share));
    kit_.set_control(fork.if_false);
    remaining = std::max(remaining - target.share, 0.01F);
  }
  if (!kit_.is_dead()) results.Add(CallGenerator(builder_, site_.Share(remaining)).Virtual(link, arguments));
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
  if (kit_.is_observed()) {
    kit_.Note({.topic = ir::Remark::Topic::kInlining, .message = "virtual call", .callee = link.method});
  }
  Node* before = kit_.control();
  Node* result = kit_.CallJava(LookUp(link, arguments[0]), *link.method, arguments);
  if (kit_.is_optimizing()) {
    builder_.NoteVirtualCall({before->next(), link, kit_.graph().arena().New<CallSite>(site_)});
  }
  return result;
}

}  // namespace fathom::parse
