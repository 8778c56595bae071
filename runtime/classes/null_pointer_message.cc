// A forward data-flow analysis finds the instruction that pushed each operand. The message then spells the
// expression by following those sources back.
#include "runtime/classes/null_pointer_message.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/constant_resolution.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;
using bytecode::Instruction;

constexpr int kUnknownSource = -1;
// How many fields and elements deep an expression is spelt.
constexpr int kMaxDetail = 5;
// A method whose analysis would take more slots gets no "because".
constexpr size_t kMaxAnalysisSize = 1'000'000;

bool IsIn(Bytecode op, Bytecode first, Bytecode last) { return first <= op && op <= last; }
bool IsArrayLoad(Bytecode op) { return IsIn(op, Bytecode::kIaload, Bytecode::kSaload); }
bool IsArrayStore(Bytecode op) { return IsIn(op, Bytecode::kIastore, Bytecode::kSastore); }

int SlotsOf(absl::string_view letters) {
  int slots = 0;
  for (const char letter : letters) slots += SlotCount(KindOfDescriptor(letter));
  return slots;
}

struct StackEffect {
  int pops;
  int pushes;
};

// For all but the instructions that only rearrange the stack.
StackEffect EffectOf(const bytecode::ConstantPool& pool, Instruction instruction) {
  const Bytecode op = instruction.op();
  if (instruction.Has(bytecode::kAccessesField)) {
    const int value = SlotsOf(pool.DescriptorAt(instruction.pool_index()).substr(0, 1));
    const int object = op == Bytecode::kGetfield || op == Bytecode::kPutfield;
    const bool is_read = op == Bytecode::kGetfield || op == Bytecode::kGetstatic;
    return is_read ? StackEffect{object, value} : StackEffect{object + value, 0};
  }
  if (instruction.Has(bytecode::kInvokes)) {
    const absl::string_view descriptor = pool.DescriptorAt(instruction.pool_index());
    const int receiver = op != Bytecode::kInvokestatic && op != Bytecode::kInvokedynamic;
    return {receiver + bytecode::ParameterSlots(descriptor), SlotCount(bytecode::ReturnKind(descriptor))};
  }
  switch (op) {
    case Bytecode::kLdc:
    case Bytecode::kLdcW:
    case Bytecode::kLdc2W: return {0, SlotCount(KindOfConstant(pool, instruction.pool_index()))};
    case Bytecode::kMultianewarray: return {instruction.dimensions(), 1};
    case Bytecode::kPop: return {1, 0};
    case Bytecode::kPop2: return {2, 0};
    case Bytecode::kJsr:
    case Bytecode::kJsrW: return {0, 1};
    // A cast leaves the expression as it was.
    case Bytecode::kCheckcast: return {0, 0};
    default: return {SlotsOf(InfoOf(op).pops), SlotsOf(InfoOf(op).pushes)};
  }
}

class SourceAnalysis {
 public:
  explicit SourceAnalysis(const bytecode::Code& code) : code_(code), states_(code.bytes.size()) {
    Merge(0, {});
    for (const bytecode::ExceptionHandler& handler : code.handlers) {
      Merge(handler.handler_bci, {.stack = {kUnknownSource}});
    }
    while (!pending_.empty() && size_ <= kMaxAnalysisSize) {
      const int bci = pending_.back();
      pending_.pop_back();
      Step(Instruction(code.bytes, bci));
    }
  }

  // The bci that pushed the slot `depth` beneath the top of the stack that the instruction at `bci` sees.
  int SourceOf(int bci, int depth) const {
    if (!pending_.empty() || !states_[bci]) return kUnknownSource;
    return states_[bci]->stack.rbegin()[depth];
  }

  bool MayBeAssigned(int bci, int local) const {
    return local >= 64 || (states_[bci]->assigned >> local & 1) != 0;
  }

 private:
  struct State {
    std::vector<int> stack = {};
    uint64_t assigned = 0;
  };

  void Merge(int bci, const State& incoming) {
    std::optional<State>& state = states_[bci];
    bool changed = !state;
    if (changed) {
      state = incoming;
      size_ += incoming.stack.size();
    }
    // Assignments count only on the first way here and on forward ones, so a loop keeps a parameter's name.
    if (bci > current_bci_ && (incoming.assigned & ~state->assigned) != 0) {
      state->assigned |= incoming.assigned;
      changed = true;
    }
    for (size_t i = 0; i < state->stack.size() && i < incoming.stack.size(); ++i) {
      if (state->stack[i] == incoming.stack[i] || state->stack[i] == kUnknownSource) continue;
      state->stack[i] = kUnknownSource;
      changed = true;
    }
    if (changed) pending_.push_back(bci);
  }

  void Apply(Instruction instruction, std::vector<int>& stack) const {
    const Bytecode op = instruction.op();
    if (op == Bytecode::kSwap) {
      std::swap(stack.end()[-1], stack.end()[-2]);
    } else if (IsIn(op, Bytecode::kDup, Bytecode::kDup2X2)) {
      const int copied = 1 + (op - Bytecode::kDup) / 3;
      const int skipped = (op - Bytecode::kDup) % 3;
      const std::vector<int> copy(stack.end() - copied, stack.end());
      stack.insert(stack.end() - copied - skipped, copy.begin(), copy.end());
    } else {
      const auto [pops, pushes] = EffectOf(*code_.pool, instruction);
      stack.resize(stack.size() - pops);
      stack.insert(stack.end(), pushes, instruction.bci());
    }
  }

  void Step(Instruction instruction) {
    current_bci_ = instruction.bci();
    State state = *states_[current_bci_];
    Apply(instruction, state.stack);
    if (instruction.Has(bytecode::kWritesLocal) && instruction.op() != Bytecode::kIinc &&
        instruction.local_index() < 64) {
      state.assigned |= uint64_t{1} << instruction.local_index();
    }
    instruction.ForEachTarget([&](int target) { Merge(target, state); });
    if (!instruction.Has(bytecode::kStops)) Merge(instruction.next_bci(), state);
  }

  const bytecode::Code& code_;
  std::vector<std::optional<State>> states_;
  std::vector<int> pending_;
  int current_bci_ = 0;
  size_t size_ = 0;
};

std::string Abbreviate(std::string type) {
  const absl::string_view element = absl::string_view(type).substr(0, type.find('['));
  if (element == "java.lang.Object" || element == "java.lang.String") type.erase(0, type.rfind('.') + 1);
  return type;
}

// "String.substring(int, int)".
std::string NameOfMethod(const bytecode::MemberRef& method) {
  std::vector<std::string> parameters;
  for (absl::string_view type : bytecode::Parameters(method.descriptor)) {
    parameters.push_back(Abbreviate(bytecode::PrettyType(type)));
  }
  return absl::StrCat(Abbreviate(bytecode::ExternalName(method.class_name)), ".", method.name, "(",
                      absl::StrJoin(parameters, ", "), ")");
}

class Speller {
 public:
  explicit Speller(const Method& method) : method_(method), code_(*method.code), sources_(code_) {}

  // Empty if it cannot be told.
  std::string Because(int bci) const {
    const Instruction instruction(code_.bytes, bci);
    const int depth = EffectOf(*code_.pool, instruction).pops - 1;
    const std::string expression = Spell(bci, depth, kMaxDetail);
    if (expression.empty()) return "";
    const bool is_call = Instruction(code_.bytes, sources_.SourceOf(bci, depth)).Has(bytecode::kInvokes);
    return absl::StrCat(" because ", is_call ? "the return value of " : "", "\"", expression, "\" is null");
  }

 private:
  std::string Spell(int user_bci, int depth, int detail) const {
    const int bci = sources_.SourceOf(user_bci, depth);
    if (detail == 0 || bci == kUnknownSource) return "";
    const Instruction source(code_.bytes, bci);
    const Bytecode op = source.op();
    if (source.Has(bytecode::kReadsLocal)) return SpellLocal(source.local_index(), bci, user_bci);
    if (op == Bytecode::kAconstNull) return "null";
    if (IsIn(op, Bytecode::kIconstM1, Bytecode::kIconst5) || op == Bytecode::kBipush ||
        op == Bytecode::kSipush) {
      return absl::StrCat(source.immediate());
    }
    if (op == Bytecode::kIaload || op == Bytecode::kAaload) {
      const auto or_dots = [](const std::string& part) { return part.empty() ? "..." : part; };
      return absl::StrCat(or_dots(Spell(bci, 1, detail - 1)), "[", or_dots(Spell(bci, 0, detail)), "]");
    }
    if (!source.Has(bytecode::kAccessesField | bytecode::kInvokes) || op == Bytecode::kInvokedynamic) {
      return "";
    }
    const bytecode::MemberRef member = code_.pool->MemberAt(source.pool_index());
    if (source.Has(bytecode::kInvokes)) return NameOfMethod(member);
    const std::string owner = op == Bytecode::kGetstatic
                                  ? Abbreviate(bytecode::ExternalName(member.class_name))
                                  : Spell(bci, 0, detail - 1);
    return absl::StrCat(owner, owner.empty() ? "" : ".", member.name);
  }

  std::string SpellLocal(int local, int bci, int user_bci) const {
    if (const absl::string_view name = code_.LocalNameAt(local, bci); !name.empty()) return std::string(name);
    if (local < method_.parameter_slots && !sources_.MayBeAssigned(user_bci, local)) {
      if (local == 0 && !method_.is_static) return "this";
      int index = 0;
      for (int slot = 0; slot < local; ++index) slot += SlotCount(method_.parameters[index]);
      return absl::StrCat("<parameter", index + method_.is_static, ">");
    }
    return absl::StrCat("<local", local, ">");
  }

  const Method& method_;
  const bytecode::Code& code_;
  const SourceAnalysis sources_;
};

// Empty for an instruction that dereferences nothing.
std::string FailedAction(const bytecode::ConstantPool& pool, Instruction instruction) {
  constexpr const char* kElements[] = {"int",    "long",         "float", "double",
                                       "object", "byte/boolean", "char",  "short"};
  const Bytecode op = instruction.op();
  const auto member = [&] { return pool.MemberAt(instruction.pool_index()); };
  if (IsArrayLoad(op)) return absl::StrCat("load from ", kElements[op - Bytecode::kIaload], " array");
  if (IsArrayStore(op)) return absl::StrCat("store to ", kElements[op - Bytecode::kIastore], " array");
  switch (op) {
    case Bytecode::kArraylength: return "read the array length";
    case Bytecode::kAthrow: return "throw exception";
    case Bytecode::kMonitorenter: return "enter synchronized block";
    case Bytecode::kMonitorexit: return "exit synchronized block";
    case Bytecode::kGetfield: return absl::StrCat("read field \"", member().name, "\"");
    case Bytecode::kPutfield: return absl::StrCat("assign field \"", member().name, "\"");
    case Bytecode::kInvokevirtual:
    case Bytecode::kInvokespecial:
    case Bytecode::kInvokeinterface:
      return member().name == "<init>" ? "" : absl::StrCat("invoke \"", NameOfMethod(member()), "\"");
    default: return "";
  }
}

}  // namespace

std::optional<std::string> DescribeNullPointer(const Method& method, int bci) {
  const std::string action = FailedAction(*method.code->pool, Instruction(method.code->bytes, bci));
  if (action.empty()) return std::nullopt;
  return absl::StrCat("Cannot ", action, Speller(method).Because(bci));
}

}  // namespace fathom::vm
