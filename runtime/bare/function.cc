#include "runtime/bare/function.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/container/fixed_array.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/support/status_macros.h"
#include "runtime/bare/thread.h"
#include "runtime/code/install.h"

namespace fathom::bare {

struct MethodCode {
  explicit MethodCode(std::shared_ptr<BareHost> owner) : host(std::move(owner)) {}
  ~MethodCode() {
    name.reset();
    if (!block.empty()) host->code_memory().Free(block);
  }

  std::shared_ptr<BareHost> host;
  std::span<const uint8_t> block;
  std::vector<Method*> callees;
  std::unique_ptr<code::GdbEntry> name;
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
                                                          const Method& method,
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
  if (const code::CodeNames* names = host->code_names()) {
    result->name = names->Add(installed->block.first(compiled.instruction_bytes),
                              bytecode::FullNameOf(method), compiled.frame_size);
  }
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
    ASSIGN_OR_RETURN(function.codes_.emplace_back(), Install(host, method, compiled));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(add(root));
  function.entry_ = EntryOf(*host, function.code().data());

  absl::flat_hash_set<const Method*> linked;
  for (size_t next = 0; next < function.codes_.size(); ++next) {
    for (Method* callee : function.codes_[next]->callees) {
      if (!linked.insert(callee).second || callee->name == "<init>") continue;
      if (std::shared_ptr<const MethodCode> existing = callee->installed.lock()) {
        function.codes_.push_back(std::move(existing));
        continue;
      }
      if (callee->intrinsic != host::kNoIntrinsic && callee->code == nullptr) {
        return absl::UnimplementedError(
            absl::StrCat(root.PrettyName(), " needs ", callee->PrettyName(),
                         ", which is on this host only as an intrinsic that did not apply"));
      }
      if (callee != &root) RETURN_IF_ERROR(add(*callee));
      const std::shared_ptr<const MethodCode>& code =
          callee == &root ? function.codes_.front() : function.codes_.back();
      callee->installed = code;
      callee->record->entry = code->block.data();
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
  if (suits) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("argument ", index + 1, " of ", method_->PrettyName(), " has the wrong type"));
}

absl::StatusOr<Outcome> Function::Call(std::span<const Value> arguments) const {
  if (arguments.size() != parameters_.size()) {
    return absl::InvalidArgumentError(absl::StrCat(method_->PrettyName(), " takes ", parameters_.size(),
                                                   " arguments, not ", arguments.size()));
  }
  CallFrame frame;
  absl::FixedArray<uint64_t> stack(arguments.size());
  absl::FixedArray<ArraySlot, 8> arrays(arguments.size());
  FrameWriter writer(frame, stack.data(), arrays.data(), entry_.array_classes);
  for (size_t i = 0; i < arguments.size(); ++i) {
    RETURN_IF_ERROR(CheckArgument(i, arguments[i]));
    if (!writer.Add(arguments[i])) return UnusableArray();
  }

  ResultRegisters result;
  if (const std::unique_ptr<Exception> exception = Enter(entry_, frame, result)) {
    return Outcome{{}, *exception};
  }
  if (method_->result == JavaKind::kVoid) return Outcome{};
  if (method_->result != JavaKind::kReference) return Outcome{result.As(method_->result)};
  size_t array = 0;
  for (const Value& argument : arguments) {
    if (argument.is_array() && reinterpret_cast<uintptr_t>(&arrays[array++].object) == result.integer) {
      return Outcome{argument};
    }
  }
  return Outcome{nullptr};
}

absl::Status Function::UnusableArray() const {
  return absl::InvalidArgumentError(
      absl::StrCat("an array passed to ", method_->PrettyName(),
                   " overlaps another without being the same, or has 2^31 elements or more"));
}

}  // namespace fathom::bare
