#include "tools/cli/preparation.h"

#include <vector>

#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/observer.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/user_code.h"

namespace fathom::cli {
namespace {

using bytecode::Bytecode;
using bytecode::Tag;

// Collects the methods that a compilation parsed, or would have liked to.
class MethodCollector : public ir::Observer {
 public:
  void OnPhase(absl::string_view, ir::Graph& graph, const ir::Schedule*) override {
    for (const host::Position& position : graph.positions().subspan(seen_)) {
      methods.push_back(vm::Method::From(position.method));
    }
    seen_ = graph.positions().size();
  }

  std::vector<vm::Method*> methods;

 private:
  size_t seen_ = 0;
};

}  // namespace

bool Preparation::Resolve(vm::Method* method) {
  if (method->code == nullptr || !resolved_.insert(method).second) return false;
  const vm::HandleScope scope(thread_);
  vm::Class* const holder = method->owner();
  if (vm::LinkClass(thread_, holder)) {
    Initialize(holder);
    LoadTypes(holder, method->descriptor);
    for (const bytecode::Instruction instruction : bytecode::BytecodeStream(method->code->bytes)) {
      if (instruction.Has(bytecode::kUsesPool)) ResolveInstruction(method, instruction.bci());
      thread_->TakeException();
    }
    for (const bytecode::ExceptionHandler& handler : method->code->handlers) {
      if (handler.catch_type != 0) vm::ResolveClassAt(thread_, holder, handler.catch_type);
      thread_->TakeException();
    }
  }
  thread_->TakeException();
  return true;
}

void Preparation::ResolveInstruction(vm::Method* method, int bci) {
  const bytecode::Instruction instruction(method->code->bytes, bci);
  const int index = instruction.pool_index();
  const Tag tag = method->code->pool->tag(index);
  vm::Class* const holder = method->owner();
  if (instruction.Has(bytecode::kInvokes)) return LinkCallSite(method, bci);
  if (instruction.Has(bytecode::kAccessesField)) {
    const vm::Field* const field = vm::ResolveFieldSite(thread_, method, bci);
    if (field == nullptr) return;
    LoadTypes(field->owner(), field->descriptor);
    if (field->is_static) Initialize(field->owner());
  } else if (instruction.op() > Bytecode::kLdc2W) {
    vm::Class* const klass = vm::ResolveClassAt(thread_, holder, index);
    if (klass != nullptr && instruction.op() == Bytecode::kNew) Initialize(klass);
    if (klass != nullptr && instruction.op() == Bytecode::kAnewarray) vm::ArrayClassOf(thread_, klass);
  } else if (tag != Tag::kDynamic) {  // Its bootstrap method may call anything.
    vm::ResolveConstantAt(thread_, holder, index);
  }
}

void Preparation::LinkCallSite(vm::Method* method, int bci) {
  const bytecode::Instruction call(method->code->bytes, bci);
  if (call.op() == Bytecode::kInvokedynamic && vm::LinkingRunsUserCode(thread_, method, bci)) return;
  const std::optional<vm::CallSiteLink> link = vm::ResolveCallSite(thread_, method, bci);
  if (!link) return;
  LoadTypes(link->method->owner(), bytecode::ReturnType(link->method->descriptor));
  if (vm::LinkClass(thread_, link->method->owner()) && link->method->is_static) {
    Initialize(link->method->owner());
  }
}

// Of a field or of a method's parameters, so that the graph has their classes in its types.
void Preparation::LoadTypes(vm::Class* context, absl::string_view descriptor) {
  if (descriptor[0] == '(') {
    for (absl::string_view type : bytecode::Parameters(descriptor)) LoadTypes(context, type);
  } else if (KindOfDescriptor(descriptor[0]) == JavaKind::kReference) {
    vm::TryLoadClass(thread_, context->loader, bytecode::ClassNameOf(descriptor));
    thread_->TakeException();
  }
}

void Preparation::Initialize(vm::Class* klass) {
  if (initializes_ && !vm::InitializingRunsUserCode(klass)) vm::Initialize(thread_, klass);
  thread_->TakeException();
}

absl::Status Preparation::Compile(const vm::CompileNowRequest& request) {
  Resolve(request.method);
  for (bool grew = true; grew;) {
    MethodCollector collector;
    vm::CompileNowRequest trial = request;
    trial.observer = &collector;
    trial.installs = false;
    trial.is_trial = true;
    vm::CompileNow(thread_, trial).IgnoreError();
    grew = false;
    for (vm::Method* method : collector.methods) grew |= Resolve(method);
  }
  return vm::CompileNow(thread_, request);
}

}  // namespace fathom::cli
