// Chooses how one call is made. In order: find its target, by the receiver's type, the class hierarchy or the
// profile; expand it if it is an intrinsic; inline it if that pays; else call it.
//
// Each function builds at the kit's current point and yields the result, which is null if there is none or
// the path has ended. A receiver is not null.
#pragma once

#include <optional>

#include "absl/container/inlined_vector.h"
#include "compiler/parse/call_site.h"
#include "compiler/parse/graph_builder.h"
#include "compiler/parse/profiler.h"

namespace fathom::parse {

class CallGenerator {
 public:
  CallGenerator(GraphBuilder& builder, const CallSite& site)
      : builder_(builder), kit_(builder.kit()), site_(site) {}

  // Of a known target.
  Node* Direct(const host::Method& target, ir::Inputs arguments);
  // Of whatever the receiver's class selects.
  Node* Dispatched(const host::CallLink& link, ir::Inputs arguments, const TypePrediction& prediction);

  // The one target that the receiver's type allows, if need be with an assumption about the loaded classes.
  const host::Method* Bind(const host::CallLink& link, const Node* receiver);

 private:
  // A method that the call is expected to reach.
  struct Target {
    const host::Method* method;
    // Null if several classes select it.
    const host::Class* only_class;
    float share;
  };
  using Targets = absl::InlinedVector<Target, host::TypeRow::kEntries + 1>;

  std::optional<Node*> TryInline(const host::Method& target, ir::Inputs arguments);

  // In dispatch.cc.
  const host::Method* Select(const host::CallLink& link, const host::Class& receiver) const;
  TypePrediction Predict(const host::CallLink& link, Node* receiver, const TypePrediction& profiled) const;
  // The likeliest first.
  Targets TargetsOf(const host::CallLink& link, const TypePrediction& prediction) const;
  // Whether a direct call of it would be inlined or expanded.
  bool Gains(const Target& target, ir::Inputs arguments) const;
  // Tests for each target in turn. If it `bets`, there is no way for other receivers.
  Node* Tested(const host::CallLink& link, ir::Inputs arguments, const Targets& targets, bool bets);
  Node* Virtual(const host::CallLink& link, ir::Inputs arguments);
  Node* LookUp(const host::CallLink& link, Node* receiver);
  // A branch on the receiver, or a bet, which leaves no way for other receivers.
  ir::Fork Test(Condition matches, bool bets, float probability);
  // Calls the target with a receiver of a narrower type.
  Node* DirectWithReceiver(const host::Method& target, ir::Inputs arguments, const ir::Type* receiver,
                           float share);

  // In method_handles.cc.
  Node* InvokeBasic(const host::Method& linker, ir::Inputs arguments);
  Node* LinkTo(const host::Method& linker, ir::Inputs arguments);
  Node* LinkToConstant(const host::Method& linker, const host::CallLink& link, ir::Inputs arguments);
  Node* LoadInvokeField(Node* object, absl::string_view holder, absl::string_view name);
  Node* MethodOfMemberName(Node* member_name);

  GraphBuilder& builder_;
  GraphKit& kit_;
  const CallSite site_;
};

}  // namespace fathom::parse
