// The invoke instructions: their operands, checks and profile. CallGenerator makes the call.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/parse/call_generator.h"
#include "compiler/parse/inline_policy.h"
#include "compiler/parse/method_parser.h"

namespace fathom::parse {
namespace {

using bytecode::Bytecode;

constexpr float kGuessedTrips = 8;
// A method this small only forwards its arguments, so its calls are as hot as it is.
constexpr size_t kForwarderSize = 24;
constexpr uint32_t kReceiverCell = 1;

std::string NamedMethod(const bytecode::ConstantPool& pool, bytecode::Instruction instruction) {
  if (instruction.op() == Bytecode::kInvokedynamic) return "dynamic linking";
  const bytecode::MemberRef member = pool.MemberAt(instruction.pool_index());
  return absl::StrCat("the method ", bytecode::ExternalName(member.class_name), "::", member.name);
}

}  // namespace

void MethodParser::Invoke(Instruction instruction) {
  const std::optional<host::CallLink> link = kit_.host().ResolveCall(method_, bci_);
  if (!link.has_value()) return Unresolved(NamedMethod(*code_.pool, instruction));
  const host::Method& callee = *link->method;
  const Bytecode op = instruction.op();
  const bool has_receiver = op != Bytecode::kInvokestatic && op != Bytecode::kInvokedynamic;
  const bool has_receiver_row = has_receiver && op != Bytecode::kInvokespecial;
  const bool dispatches = has_receiver_row && !callee.is_static && !callee.is_statically_bound &&
                          callee.linker == host::Linker::kNone;

  const std::span<Node*> arguments = arena_.NewArray<Node*>(callee.parameters.size());
  const std::span<Node*> operands = arguments.first(arguments.size() - (link->appendix != nullptr));
  for (size_t i = operands.size(); i-- > 0;) operands[i] = frame_.Pop();
  if (link->appendix != nullptr) arguments.back() = kit_.Object(*link->appendix);

  if (has_receiver) arguments[0] = NullCheck(arguments[0]);
  if (op == Bytecode::kInvokestatic && callee.linker == host::Linker::kNone) kit_.InitCheck(*callee.holder);
  if (op == Bytecode::kInvokeinterface && link->selector == 0) {
    CheckInterfaceReceiver(arguments[0], *link->named_class);
  }
  if (op == Bytecode::kInvokespecial && method_.holder->is_interface && callee.name != "<init>") {
    CheckInterfaceReceiver(arguments[0], *method_.holder);
  }
  if (kit_.is_dead()) return;

  CallSite site = DescribeCallSite();
  profiler_.Count(bci_);
  if (dispatches) profiler_.CountType(bci_, kReceiverCell, arguments[0]);
  const auto is_reference = [](const Node* value) { return value->kind() == ir::Kind::kRef; };
  // Native methods are not inlined, and the links of method handles are shared by too many callers to learn
  // from.
  if (const auto argument = std::find_if(operands.begin() + has_receiver, operands.end(), is_reference);
      argument != operands.end() && !callee.is_native && !(*argument)->type()->is_exact) {
    const uint32_t cell = kReceiverCell + (has_receiver_row ? host::kTypeRowCells : 0);
    profiler_.CountType(bci_, cell, *argument);
    site.hinted_class = profiler_.PredictType(bci_, cell).only_class();
    if (site.hinted_class != nullptr) site.hinted_value = (*argument)->Uncast();
  }

  CallGenerator generator(builder_, site);
  Node* result = dispatches
                     ? generator.Dispatched(*link, arguments, profiler_.PredictType(bci_, kReceiverCell))
                     : generator.Direct(callee, arguments);
  if (callee.result != JavaKind::kVoid) Push(result);
}

CallSite MethodParser::DescribeCallSite() const {
  CallSite site = {.outer = site_, .caller = &method_};
  if (profiler_.has_data()) {
    site.is_profiled = true;
    site.local_frequency = static_cast<float>(profiler_.CountAt(bci_)) /
                           static_cast<float>(std::max(profiler_.invocations(), 1U));
  } else {
    const bool is_in_loop = block_->loop() != nullptr;
    const bool forwards = method_.force_inline || code_.bytes.size() <= kForwarderSize;
    site.local_frequency = is_in_loop ? kGuessedTrips : 1;
    site.seems_hot = is_in_loop || (site_ != nullptr && (site_->seems_hot || (forwards && IsHot(*site_))));
  }
  site.frequency = site.local_frequency * (site_ != nullptr ? site_->frequency : 1);
  return site;
}

// The verifier lets any object pass for an interface. Where no lookup would notice, the interpreter throws.
void MethodParser::CheckInterfaceReceiver(Node* receiver, const host::Class& interface) {
  if (!kit_.is_dead()) kit_.Bet(kit_.IsInstance(receiver, kit_.Class(interface)), host::Failure::kClassCast);
}

}  // namespace fathom::parse
