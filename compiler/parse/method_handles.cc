// Calls of the linkers behind method handles. When the handle is a constant, each link of its chain becomes a
// direct call and is inlined; otherwise the target is loaded and called.

#include "compiler/bytecode/descriptor.h"
#include "compiler/parse/call_generator.h"

namespace fathom::parse {
namespace {

using host::Linker;
using ir::Kind;

constexpr absl::string_view kMethodHandle = "java/lang/invoke/MethodHandle";
constexpr absl::string_view kLambdaForm = "java/lang/invoke/LambdaForm";
constexpr absl::string_view kMemberName = "java/lang/invoke/MemberName";

std::optional<host::CallLink> ConstantTarget(host::Host& host, const Node* member_name) {
  const host::Object* object = member_name->type()->object;
  return object != nullptr ? host.MemberNameTarget(*object) : std::nullopt;
}

}  // namespace

// A handle's form may be replaced, and a form's entry too, but only by one that does the same. So the values
// that a constant has now will do.
Node* CallGenerator::LoadInvokeField(Node* object, absl::string_view holder, absl::string_view name) {
  host::Host& host = kit_.host();
  const host::Field& field = *host.FindField(*host.FindClass(holder, nullptr), name);
  if (const host::Object* constant = object->type()->object) {
    const std::optional<host::Constant> value = host.ReadField(*constant, field);
    if (value.has_value() && value->object != nullptr) return kit_.Constant(*value);
  }
  return kit_.Load(kit_.types().NotNull(), kit_.control(), object, nullptr, kit_.FieldAccess(field));
}

Node* CallGenerator::MethodOfMemberName(Node* member_name) {
  return kit_.LoadMeta(LoadInvokeField(member_name, kMemberName, "method"),
                       kit_.layout().resolved_method_target);
}

Node* CallGenerator::InvokeBasic(const host::Method& linker, ir::Inputs arguments) {
  Node* entry = LoadInvokeField(LoadInvokeField(arguments[0], kMethodHandle, "form"), kLambdaForm, "vmentry");
  if (const std::optional<host::CallLink> link = ConstantTarget(kit_.host(), entry)) {
    return Direct(*link->method, arguments);
  }
  return kit_.CallJava(MethodOfMemberName(entry), linker, arguments);
}

Node* CallGenerator::LinkTo(const host::Method& linker, ir::Inputs all_arguments) {
  Node* member_name = all_arguments.back();
  const std::span<Node*> arguments = kit_.graph().arena().Copy(all_arguments.first(all_arguments.size() - 1));
  if (linker.linker != Linker::kLinkToStatic) arguments[0] = kit_.NullCheck(arguments[0]);
  if (kit_.is_dead()) return nullptr;

  if (const std::optional<host::CallLink> link = ConstantTarget(kit_.host(), member_name)) {
    return LinkToConstant(linker, *link, arguments);
  }
  if (linker.linker == Linker::kLinkToStatic || linker.linker == Linker::kLinkToSpecial) {
    return kit_.CallJava(MethodOfMemberName(member_name), linker, arguments);
  }
  const ir::Access index_access = {.offset = kit_.layout().member_name_index, .slice = ir::Slice::kImmutable};
  Node* index = kit_.Load(kit_.types().All(Kind::kInt), kit_.control(), member_name, nullptr, index_access);
  Node* klass = kit_.LoadKlass(arguments[0]);
  const ir::Type* method = kit_.types().All(Kind::kMeta);
  Node* address =
      linker.linker == Linker::kLinkToVirtual
          ? kit_.Load(method, kit_.control(), klass, index, ir::Access{.slice = ir::Slice::kImmutable})
          : kit_.CallRuntime(host::RuntimeCall::kLookupInterfaceMethod, method, {klass, index});
  return kit_.CallJava(address, linker, arguments);
}

// The linker's signature is erased. The handle's chain has checked the arguments, so they have the target's
// types.
Node* CallGenerator::LinkToConstant(const host::Method& linker, const host::CallLink& link,
                                    ir::Inputs erased) {
  const host::Method& target = *link.method;
  const std::span<Node*> arguments = kit_.graph().arena().Copy(erased);
  size_t next = 0;
  const auto narrow = [&](const ir::Type* type) {
    Node*& argument = arguments[next++];
    if (type->kind == Kind::kRef) argument = kit_.Cast(kit_.control(), argument, type);
  };
  if (!target.is_static) narrow(kit_.types().Declared(JavaKind::kReference, target.holder));
  for (absl::string_view type : bytecode::Parameters(target.descriptor)) {
    narrow(kit_.DeclaredType(type, target.holder));
  }

  const bool is_direct = linker.linker == Linker::kLinkToStatic || linker.linker == Linker::kLinkToSpecial ||
                         target.is_statically_bound;
  if (is_direct) return Direct(target, arguments);
  const host::CallLink dispatch = {
      .method = &target,
      .named_class = link.named_class != nullptr ? link.named_class : target.holder,
      .selector = link.selector};
  if (const host::Method* bound = Bind(dispatch, arguments[0])) return Direct(*bound, arguments);
  return kit_.CallJava(LookUp(dispatch, arguments[0]), target, arguments);
}

}  // namespace fathom::parse
