#include "runtime/bare/function.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/support/status_macros.h"
#include "runtime/bare/thread.h"
#include "runtime/code/install.h"

namespace fathom::bare {

struct MethodCode {
  explicit MethodCode(std::shared_ptr<BareHost> owner) : host(std::move(owner)) {}
  ~MethodCode() {
    if (!block.empty()) host->code_memory().Free(block);
  }

  std::shared_ptr<BareHost> host;
  std::span<const uint8_t> block;
  // Leads to this very code, even while the method's own record leads to an earlier compilation.
  MethodRecord record;
  std::vector<Method*> callees;
};

namespace {

using host::Relocation;

// The host made every Method that the compiler can name.
Method& MethodOf(const Relocation& relocation) {
  return *static_cast<Method*>(
      const_cast<host::Method*>(static_cast<const host::Method*>(relocation.target)));
}

const void* AddressOf(const Relocation& relocation) {
  if (relocation.kind == Relocation::Kind::kMethod) return MethodOf(relocation).record;
  return static_cast<const Class*>(static_cast<const host::Class*>(relocation.target))->record;
}

absl::StatusOr<std::shared_ptr<const MethodCode>> Install(const std::shared_ptr<BareHost>& host,
                                                          const host::CompiledCode& compiled) {
  auto result = std::make_shared<MethodCode>(host);
  for (const Relocation& relocation : compiled.relocations) {
    if (relocation.kind == Relocation::Kind::kProfile || relocation.kind == Relocation::Kind::kCardTable) {
      return absl::UnimplementedError("the bare host has no profiles and no card table");
    }
    if (relocation.kind != Relocation::Kind::kMethod) continue;
    result->callees.push_back(&MethodOf(relocation));
    if (host->RecordOf(MethodOf(relocation)) == nullptr) {
      return absl::ResourceExhaustedError("this compiler has linked too many methods");
    }
  }
  const std::optional<code::InstalledCode> installed =
      code::Install(host->code_memory(), compiled, sizeof(void*), AddressOf);
  if (!installed) return absl::ResourceExhaustedError("this compiler's code memory is full");
  for (size_t i = 0; i < compiled.objects.size(); ++i) {
    const void* const object = &static_cast<const StringConstant*>(compiled.objects[i])->object;
    std::memcpy(&installed->cells[i * sizeof(void*)], &object, sizeof(void*));
  }
  result->block = installed->block;
  result->record.entry = installed->block.data();
  return result;
}

bool Fits(int32_t value, JavaKind kind) {
  switch (kind) {
    case JavaKind::kBoolean: return value == 0 || value == 1;
    case JavaKind::kByte: return value == static_cast<int8_t>(value);
    case JavaKind::kChar: return value == static_cast<uint16_t>(value);
    case JavaKind::kShort: return value == static_cast<int16_t>(value);
    default: return false;
  }
}

// The arrays of one call. The compiler tells whether two share memory by comparing their references, so the
// same span must have the same descriptor, and other spans must be apart.
class ArrayTable {
 public:
  ArrayTable(BareHost& host, size_t capacity) : host_(host) { entries_.reserve(capacity); }

  // Null if it overlaps another.
  const ArrayObject* Add(const Value& array) {
    for (const Entry& entry : entries_) {
      if (*entry.value == array) return &entry.object;
      if (std::max(Start(array), Start(*entry.value)) < std::min(End(array), End(*entry.value)))
        return nullptr;
    }
    const Header header{static_cast<const Class*>(host_.PrimitiveArrayOf(array.element))->record->address()};
    return &entries_.emplace_back(Entry{{header, static_cast<int32_t>(array.length), array.data}, &array})
                .object;
  }

  Value ValueAt(uint64_t reference) const {
    for (const Entry& entry : entries_) {
      if (reinterpret_cast<uintptr_t>(&entry.object) == reference) return *entry.value;
    }
    return nullptr;
  }

 private:
  struct Entry {
    ArrayObject object;
    const Value* value;
  };

  static uintptr_t Start(const Value& array) { return reinterpret_cast<uintptr_t>(array.data); }
  static uintptr_t End(const Value& array) {
    return Start(array) + (array.length << PrimitiveSizeLog2(array.element));
  }

  BareHost& host_;
  absl::InlinedVector<Entry, 8> entries_;
};

bool IsFloating(JavaKind kind) { return kind == JavaKind::kFloat || kind == JavaKind::kDouble; }

}  // namespace

Function::Function(std::shared_ptr<BareHost> host, const Method& method)
    : host_(std::move(host)), method_(&method) {
  for (absl::string_view type : bytecode::Parameters(method.descriptor)) {
    parameters_.push_back(
        {KindOfDescriptor(type[0]), type[0] == '[' ? KindOfDescriptor(type[1]) : JavaKind::kVoid});
  }
}

absl::StatusOr<Function> Function::Link(std::shared_ptr<BareHost> host, Method& root, Compile compile) {
  Function function(host, root);
  const auto add = [&](const Method& method) -> absl::Status {
    ASSIGN_OR_RETURN(const host::CompiledCode compiled, compile(method));
    ASSIGN_OR_RETURN(function.codes_.emplace_back(), Install(host, compiled));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(add(root));

  absl::flat_hash_set<const Method*> linked;
  for (size_t next = 0; next < function.codes_.size(); ++next) {
    for (Method* callee : function.codes_[next]->callees) {
      if (!linked.insert(callee).second || callee->name == "<init>") continue;
      if (std::shared_ptr<const MethodCode> existing = callee->installed.lock()) {
        function.codes_.push_back(std::move(existing));
        continue;
      }
      if (callee->intrinsic != host::kNoIntrinsic) {
        return absl::UnimplementedError(
            absl::StrCat(root.PrettyName(), " needs ", callee->PrettyName(),
                         ", which is on this host only as an intrinsic that did not apply"));
      }
      if (callee != &root) RETURN_IF_ERROR(add(*callee));
      const std::shared_ptr<const MethodCode>& code =
          callee == &root ? function.codes_.front() : function.codes_.back();
      callee->installed = code;
      *callee->record = code->record;
    }
  }
  return function;
}

std::span<const uint8_t> Function::code() const { return codes_.front()->block; }

absl::Status Function::CheckArgument(size_t index, const Value& argument) const {
  const Parameter parameter = parameters_[index];
  const bool suits = argument.kind == parameter.kind
                         ? !argument.is_array() || parameter.element == JavaKind::kVoid ||
                               argument.element == parameter.element
                         : argument.kind == JavaKind::kInt && Fits(argument.As<int32_t>(), parameter.kind);
  if (suits && argument.length <= INT32_MAX) [[likely]]
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("argument ", index + 1, " of ", method_->PrettyName(),
                   suits ? " is too long for a Java array" : " has the wrong type"));
}

absl::StatusOr<Outcome> Function::Call(std::span<const Value> arguments) const {
  if (arguments.size() != parameters_.size()) {
    return absl::InvalidArgumentError(absl::StrCat(method_->PrettyName(), " takes ", parameters_.size(),
                                                   " arguments, not ", arguments.size()));
  }
  CallFrame frame;
  int integers = 0;
  int floats = 0;
  absl::InlinedVector<uint64_t, 8> stack;
  ArrayTable arrays(*host_, arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    RETURN_IF_ERROR(CheckArgument(i, arguments[i]));
    uint64_t bits = arguments[i].bits;
    if (arguments[i].is_array() && (bits = reinterpret_cast<uintptr_t>(arrays.Add(arguments[i]))) == 0) {
      return absl::InvalidArgumentError(absl::StrCat("argument ", i + 1, " of ", method_->PrettyName(),
                                                     " overlaps another array without being the same"));
    }
    if (IsFloating(arguments[i].kind) && floats < CallFrame::kFloatRegisters) {
      frame.floats[floats++] = bits;
    } else if (!IsFloating(arguments[i].kind) && integers < CallFrame::kIntegerRegisters) {
      frame.integers[integers++] = bits;
    } else {
      stack.push_back(bits);
    }
  }
  frame.stack = stack.data();
  frame.stack_count = stack.size();

  Outcome outcome{.value = {}, .exception = Enter(*host_, codes_.front()->record, frame)};
  const JavaKind kind = method_->result;
  if (outcome.exception || kind == JavaKind::kVoid) return outcome;
  if (kind == JavaKind::kReference) return Outcome{arrays.ValueAt(frame.integers[0])};
  outcome.value.kind = kind;
  outcome.value.bits = IsFloating(kind) ? frame.floats[0] : frame.integers[0];
  if (SlotCount(kind) == 1) outcome.value.bits = static_cast<uint32_t>(outcome.value.bits);
  return outcome;
}

}  // namespace fathom::bare
