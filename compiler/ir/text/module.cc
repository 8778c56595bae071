#include "compiler/ir/text/module.h"

#include <map>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/evaluator.h"
#include "compiler/ir/names.h"
#include "compiler/ir/text/attribute_reader.h"
#include "compiler/ir/text/spelling.h"
#include "compiler/ir/verifier.h"

namespace fathom::ir {
namespace {

using absl::StrCat;

// What a node's name says.
struct Mnemonic {
  Op op;
  // kVoid if it has no value, or if that must be given.
  Kind kind = Kind::kVoid;
  JavaKind accessed = JavaKind::kInt;
};

using Mnemonics = absl::flat_hash_map<std::string, Mnemonic>;

void AddAccessMnemonics(Op op, Mnemonics& mnemonics) {
  const auto add = [&](const char* suffix, Kind kind, JavaKind accessed) {
    if (op == Op::kStore) kind = Kind::kVoid;
    mnemonics[StrCat(InfoOf(op).name, suffix)] = {op, op == Op::kCompareAndSwap ? Kind::kInt : kind,
                                                  accessed};
  };
  for (int number = 0; number < static_cast<int>(JavaKind::kVoid); ++number) {
    const auto accessed = static_cast<JavaKind>(number);
    add(SuffixOf(accessed, op == Op::kLoad || op == Op::kLoadOrdered), KindOf(accessed), accessed);
  }
  add(SuffixOf(Kind::kMeta), Kind::kMeta, JavaKind::kInt);
}

Kind ImpliedKind(Op op) {
  switch (op) {
    case Op::kAllocate:
    case Op::kAllocateArray:
    case Op::kCreateEx:
    case Op::kVirtualObject: return Kind::kRef;
    case Op::kLoadKlass: return Kind::kMeta;
    case Op::kLoadRange:
    case Op::kSubTypeCheck: return Kind::kInt;
    case Op::kRoundDoubleMode: return Kind::kDouble;
    default: return Kind::kVoid;
  }
}

Mnemonics ListMnemonics() {
  Mnemonics mnemonics = {{"CmpU", {Op::kCmp, Kind::kInt}}, {"CmpUL", {Op::kCmp, Kind::kInt}}};
  for (int number = 0; number < kOpCount; ++number) {
    const auto op = static_cast<Op>(number);
    const OpInfo& info = InfoOf(op);
    if (op == Op::kStart || op == Op::kCon || op == Op::kParm) continue;
    if (info.suffix == NameSuffix::kNone) mnemonics[info.name] = {op, ImpliedKind(op)};
    if (info.suffix == NameSuffix::kAccess) AddAccessMnemonics(op, mnemonics);
    constexpr Kind kKinds[] = {Kind::kInt, Kind::kLong, Kind::kFloat, Kind::kDouble, Kind::kRef, Kind::kMeta};
    for (Kind kind : kKinds) {
      const std::string name = StrCat(info.name, SuffixOf(kind));
      // AddP is an opcode of its own.
      if (info.suffix == NameSuffix::kResult) mnemonics.emplace(name, Mnemonic{op, kind});
      if (info.suffix == NameSuffix::kOperand) mnemonics[name] = {op, Kind::kInt};
      if (info.suffix == NameSuffix::kCast) mnemonics[name + SuffixOf(kind)] = {op, kind};
      for (Kind to : kKinds) {
        if (info.suffix == NameSuffix::kConversion) mnemonics[StrCat(name, "2", SuffixOf(to))] = {op, to};
      }
    }
  }
  return mnemonics;
}

class GraphReader {
 public:
  GraphReader(Tokens& tokens, Declarations& declarations, const Mnemonics& mnemonics, const Context& context)
      : tokens_(tokens),
        declarations_(declarations),
        mnemonics_(mnemonics),
        context_(context),
        types_(tokens, declarations, context.arena) {}

  TextGraph Read() {
    const Token& start = tokens_.Peek();
    tokens_.Expect("graph");
    ReadHeader();
    AttributeReader attributes(tokens_, declarations_, types_, *graph_);
    while (!tokens_.AtEnd() && !tokens_.Is("}")) {
      if (tokens_.Is("position") && !tokens_.Is("=", 1)) {
        ReadPosition();
      } else {
        ReadStatement(attributes);
      }
      tokens_.ExpectEndOfLine();
    }
    tokens_.Expect("}");
    tokens_.ExpectEndOfLine();
    for (const ForwardUse& use : forward_uses_) Resolve(use);
    if (tokens_.status().ok()) Check(start);
    return {std::move(graph_), std::move(names_), start.line};
  }

 private:
  struct Operand {
    Node* node = nullptr;
    // Set if the node is not defined yet.
    const Token* name = nullptr;
  };

  struct ForwardUse {
    Node* user;
    uint32_t slot;
    const Token* name;
  };

  void ReadHeader() {
    const bool is_declared = tokens_.Is(".", 1);
    const host::Method* method = is_declared ? &declarations_.ReadMethod() : nullptr;
    const absl::string_view name = is_declared ? "" : tokens_.Name("the graph's name");
    std::vector<std::pair<const Token*, Type>> parameters;
    std::vector<JavaKind> kinds;
    tokens_.Expect("(");
    for (bool has_more = !tokens_.Is(")"); has_more; has_more = tokens_.Accept(",")) {
      const Token* parameter = &tokens_.Peek();
      tokens_.Name("a parameter's name");
      tokens_.Expect(":");
      parameters.emplace_back(parameter, types_.ReadType());
      kinds.push_back(JavaKindOf(parameters.back().second.kind));
      if (kinds.back() == JavaKind::kVoid) tokens_.Fail(*parameter, "a parameter cannot be a vector");
    }
    tokens_.Expect(")");
    const JavaKind result = tokens_.Accept("->") ? JavaKindOf(types_.ReadType().kind) : JavaKind::kVoid;
    tokens_.Expect("{");
    tokens_.ExpectEndOfLine();

    if (!tokens_.status().ok()) kinds.clear();
    if (!is_declared) method = &declarations_.MakeMethod(name, kinds, result);
    graph_ = std::make_unique<Graph>(context_, *method, context_.arena.Copy(kinds));
    current_ = nodes_["start"] = graph_->start();
    for (size_t i = 0; i < parameters.size(); ++i) {
      Define(*parameters[i].first,
             graph_->Add(Op::kParm, graph_->types().Intern(parameters[i].second), {current_}, i, 0));
    }
  }

  void Define(const Token& name, Node* node) {
    if (!nodes_.emplace(name.text, node).second) {
      tokens_.Fail(name, StrCat(Quoted(name.text), " is defined twice"));
    }
    names_.resize(graph_->id_limit());
    names_[node->id()] = name.text;
  }

  int32_t ReadPositionName() {
    const Token& name = tokens_.Peek();
    const auto found = positions_.find(tokens_.Name("a position"));
    if (found != positions_.end()) return found->second;
    tokens_.Fail(name, StrCat("the position ", Quoted(name.text), " is not declared"));
    return 0;
  }

  void ReadPosition() {
    tokens_.Take();
    const absl::string_view name = tokens_.Name("a position's name");
    host::Position position = {.method = &declarations_.ReadMethod()};
    tokens_.Expect("at");
    position.bci = static_cast<int32_t>(tokens_.Integer(-1, UINT16_MAX));
    if (tokens_.Accept("in")) position.caller = ReadPositionName();
    positions_[name] = graph_->AddPosition(position);
  }

  Operand ReadOperand() {
    if (tokens_.Accept("_")) return {};
    if (const std::optional<Type> constant = types_.AcceptConstant()) {
      return {graph_->Constant(IsNumeric(constant->kind)
                                   ? graph_->types().Constant(constant->kind, constant->bits())
                                   : graph_->types().Intern(*constant))};
    }
    const Token& name = tokens_.Peek();
    const auto found = nodes_.find(tokens_.Name("an operand"));
    return found != nodes_.end() ? Operand{found->second} : Operand{nullptr, &name};
  }

  // Within a block the control is implied. Operands that may be null may be left out at the end, and a load
  // that leaves out its memory reads at the current point.
  std::vector<Operand> ReadOperands(Op op) {
    const OpInfo& info = InfoOf(op);
    std::vector<Operand> operands;
    if ((info.traits & kFixed) != 0 && (info.traits & kBlockStart) != kBlockStart) {
      operands.push_back({current_});
    }
    const bool has_any = !tokens_.AtEndOfLine() && !tokens_.Is("[") && !tokens_.Is(":") && !tokens_.Is("@");
    for (bool has_more = has_any; has_more; has_more = tokens_.Accept(",")) operands.push_back(ReadOperand());
    const size_t required = info.named_inputs - info.is_variadic;
    if (operands.size() > required && !info.is_variadic) {
      tokens_.Fail(tokens_.Peek(), StrCat("too many operands for: ", info.inputs));
    }
    while (operands.size() < required) {
      const auto slot = static_cast<uint32_t>(operands.size());
      if (!info.MayBeNull(slot)) tokens_.Fail(tokens_.Peek(), StrCat("too few operands for: ", info.inputs));
      operands.push_back({info.edge(slot) == EdgeKind::kMemory ? current_ : nullptr});
    }
    return operands;
  }

  const Type* ImpliedType(const Mnemonic& mnemonic, std::span<Node* const> inputs, Attribute attribute) {
    Types& types = graph_->types();
    const auto is_known = [&](uint32_t slot) { return slot < inputs.size() && inputs[slot] != nullptr; };
    if (mnemonic.op == Op::kPhi && is_known(slot::kFirstPhiValue)) {
      return types.All(inputs[slot::kFirstPhiValue]->kind());
    }
    if (mnemonic.op == Op::kCast && attribute.As<const Type*>()->kind == mnemonic.kind) {
      return attribute.As<const Type*>();
    }
    if ((mnemonic.op == Op::kAllocate || mnemonic.op == Op::kAllocateArray) && is_known(slot::kClass)) {
      return types.Instance(inputs[slot::kClass]->type()->klass, Nullness::kNotNull,
                            inputs[slot::kClass]->type()->is_exact);
    }
    return types.All(mnemonic.kind);
  }

  void ReadStatement(AttributeReader& attributes) {
    const Token* name = tokens_.Is("=", 1) ? &tokens_.Take() : nullptr;
    if (name != nullptr) tokens_.Take();
    const Token& word = tokens_.Peek();
    const auto found = mnemonics_.find(word.text);
    if (found == mnemonics_.end()) return tokens_.FailExpecting("an opcode");
    tokens_.Take();
    const Mnemonic& mnemonic = found->second;
    std::vector<Operand> operands = ReadOperands(mnemonic.op);
    const bool is_unsigned = absl::StartsWith(word.text, "CmpU") && !tokens_.Is("[");
    const Attribute attribute = is_unsigned ? Relation::kBelow
                                            : attributes.Read(mnemonic.op, mnemonic.accessed,
                                                              std::max<size_t>(operands.size(), 1) - 1);
    const Type* given = tokens_.Accept(":") ? graph_->types().Intern(types_.ReadType()) : nullptr;
    const int32_t position = tokens_.Accept("@") ? ReadPositionName() : 0;
    if (!tokens_.status().ok()) return;

    if (mnemonic.op == Op::kLoad && attribute.As<Access>().slice == Slice::kImmutable) {
      operands[slot::kMemory] = {};
    }
    std::vector<Node*> inputs;
    for (const Operand& operand : operands) inputs.push_back(operand.node);
    const Type* type = given != nullptr ? given : ImpliedType(mnemonic, inputs, attribute);
    if (type->kind == Kind::kVoid && (mnemonic.op == Op::kPhi || (InfoOf(mnemonic.op).traits & kPure) != 0)) {
      return tokens_.Fail(word, StrCat(word.text, " needs a type here"));
    }
    if (mnemonic.op == Op::kCallLeaf) attribute.As<Routine*>()->result = type->kind;
    Node* node = graph_->Add(mnemonic.op, type, inputs, attribute, position);
    for (uint32_t slot = 0; slot < operands.size(); ++slot) {
      if (operands[slot].name != nullptr) forward_uses_.push_back({node, slot, operands[slot].name});
    }
    if (node->Has(kFixed)) current_ = node;
    if (name != nullptr) Define(*name, node);
    statements_.emplace_back(node, &word);
  }

  void Resolve(const ForwardUse& use) {
    const auto found = nodes_.find(use.name->text);
    if (found == nodes_.end()) {
      return tokens_.Fail(*use.name, StrCat(Quoted(use.name->text), " is not defined"));
    }
    graph_->SetInput(use.user, use.slot, found->second);
  }

  // The verifier's message starts with the node at fault, which gives the line.
  void Check(const Token& start) {
    const absl::Status verdict = Verify(*graph_);
    for (const auto& [node, word] : statements_) {
      const std::string prefix = StrCat(node->info().name, " n", node->id());
      if (absl::StartsWith(verdict.message(), prefix + " ")) {
        return tokens_.Fail(*word, StrCat(word->text, verdict.message().substr(prefix.size())));
      }
    }
    if (!verdict.ok()) return tokens_.Fail(start, verdict.message());
    graph_->RemoveDeadNodes();
    for (const auto& [node, word] : statements_) {
      if (!node->is_dead() && NameOf(*node) != word->text) {
        tokens_.Fail(*word, StrCat("with these operands it is ", NameOf(*node), ", not ", word->text));
      }
    }
  }

  Tokens& tokens_;
  Declarations& declarations_;
  const Mnemonics& mnemonics_;
  const Context& context_;
  TypeReader types_;
  std::unique_ptr<Graph> graph_;
  Node* current_ = nullptr;
  absl::flat_hash_map<absl::string_view, Node*> nodes_;
  absl::flat_hash_map<absl::string_view, int32_t> positions_;
  std::vector<std::string> names_;
  std::vector<ForwardUse> forward_uses_;
  std::vector<std::pair<const Node*, const Token*>> statements_;
};

// A file that is written by hand may leave the version out.
void ReadVersion(Tokens& tokens) {
  tokens.SkipBlankLines();
  if (!tokens.Accept("fathom-ir")) return;
  const Token& version = tokens.Peek();
  if (tokens.Integer() != kTextIrVersion) {
    tokens.Fail(version, StrCat("this is text IR of version ", version.text, ", and only version ",
                                kTextIrVersion, " can be read"));
  }
  tokens.ExpectEndOfLine();
}

}  // namespace

Module::Module(absl::string_view file, absl::string_view text)
    : tokens_(std::make_unique<Tokens>(file, text)),
      declarations_(std::make_unique<Declarations>(*tokens_)) {}

Module::~Module() = default;

absl::StatusOr<std::unique_ptr<Module>> Module::Load(absl::string_view file, absl::string_view text,
                                                     const host::Options& options, host::Target target,
                                                     Observer* observer) {
  std::unique_ptr<Module> module(new Module(file, text));
  Tokens& tokens = *module->tokens_;
  Declarations& declarations = *module->declarations_;
  ReadVersion(tokens);
  while (declarations.ReadDeclaration()) continue;
  static const Mnemonics& mnemonics = *new Mnemonics(ListMnemonics());
  const Context context = {module->arena_, declarations, options, target, host::Tier::kOptimizing, observer};
  do module->graphs_.push_back(GraphReader(tokens, declarations, mnemonics, context).Read());
  while (!tokens.AtEnd());
  if (!tokens.status().ok()) return tokens.status();
  return module;
}

}  // namespace fathom::ir
