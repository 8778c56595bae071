#include "runtime/bare/admission.h"

#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/listing.h"
#include "compiler/bytecode/verifier.h"

namespace fathom::bare {
namespace {

using bytecode::Bytecode;
using bytecode::Instruction;
using bytecode::Tag;

// Only the built-in classes have instances, so the verifier need not know how the others relate.
class Hierarchy final : public bytecode::ClassHierarchy {
 public:
  Hierarchy(const BareHost& host, const host::Class& current) : host_(host), current_(current) {}

  Handle Current() override { return &current_; }
  absl::StatusOr<Handle> Load(absl::string_view name) override {
    if (const host::Class* klass = host_.BuiltIn(name)) return klass;
    return absl::UnimplementedError(
        absl::StrCat("this host has no objects of class ", bytecode::ExternalName(name)));
  }
  Handle SuperOf(Handle klass) override { return static_cast<const host::Class*>(klass)->super; }
  const bytecode::ClassFile& FileOf(Handle klass) override {
    if (klass == &current_) return *current_.file;
    const absl::string_view name = static_cast<const host::Class*>(klass)->name;
    for (const bytecode::ClassFile& file : empty_files_) {
      if (file.name == name) return file;
    }
    empty_files_.emplace_back().name = name;
    return empty_files_.back();
  }
  bool IsInCurrentPackage(Handle) override { return false; }

 private:
  const BareHost& host_;
  const host::Class& current_;
  std::deque<bytecode::ClassFile> empty_files_;
};

class Admission {
 public:
  explicit Admission(BareHost& host) : host_(host) {}

  absl::Status Run(Method& root) {
    Reach(root);
    for (; current_ < reached_.size(); ++current_) {
      const absl::Status status = Check(*reached_[current_].method);
      if (!status.ok()) return absl::Status(status.code(), Explain(status.message()));
    }
    for (const Reached& each : reached_) each.method->is_admitted = true;
    return absl::OkStatus();
  }

 private:
  struct Reached {
    Method* method;
    size_t caller;
  };

  void Reach(Method& method) {
    if (!method.is_admitted && seen_.insert(&method).second) reached_.push_back({&method, current_});
  }

  std::string Explain(absl::string_view why) const {
    std::string text =
        absl::StrCat(reached_[current_].method->PrettyName(), " cannot run on the bare host: ", why);
    for (size_t i = current_; i != 0;) {
      i = reached_[i].caller;
      absl::StrAppend(&text, "\n  called from ", reached_[i].method->PrettyName());
    }
    return text;
  }

  absl::Status Check(const Method& method) {
    if (!method.is_static) return absl::UnimplementedError("it is not static");
    if (method.code == nullptr) return absl::UnimplementedError("it has no bytecode");
    if (method.is_synchronized) {
      return absl::UnimplementedError("it is synchronized, and this host has no monitors");
    }
    const bytecode::Code& code = *method.code;
    // This comes first, since its reasons are the more helpful. So it must bear malformed code.
    for (int bci = 0, length = 0; bci < static_cast<int>(code.bytes.size()); bci += length) {
      if ((length = bytecode::CheckedLength(code.bytes, bci)) == 0) break;
      const Instruction instruction(code.bytes, bci);
      const std::string obstacle = ObstacleTo(method, instruction);
      if (obstacle.empty()) continue;
      return absl::UnimplementedError(
          absl::StrCat("at bci ", bci, ", ", bytecode::InstructionText(code, instruction), ": ", obstacle));
    }
    for (const bytecode::ExceptionHandler& handler : code.handlers) {
      if (handler.catch_type == 0 || host_.ResolveCatchType(method, handler.catch_type) != nullptr) continue;
      return absl::UnimplementedError(
          absl::StrCat("at bci ", int{handler.handler_bci}, ", catch ",
                       bytecode::ExternalName(code.pool->ClassNameAt(handler.catch_type)),
                       ": it is not a standard exception"));
    }
    Hierarchy hierarchy(host_, *method.holder);
    return bytecode::Verify(*method.holder->file, *method.info, hierarchy);
  }

  // Empty if there is none, or if it is the verifier's to report.
  std::string ObstacleTo(const Method& method, Instruction instruction) {
    using enum Bytecode;
    const bytecode::ConstantPool& pool = *method.code->pool;
    const Tag tag = instruction.Has(bytecode::kUsesPool) ? pool.tag(instruction.pool_index()) : Tag::kInvalid;
    const Class* const klass =
        tag == Tag::kClass ? host_.BuiltIn(pool.ClassNameAt(instruction.pool_index())) : nullptr;
    switch (instruction.op()) {
      case kGetstatic:
      case kPutstatic: return "this host has no static fields";
      case kGetfield:
      case kPutfield: return "this host has no objects with fields";
      case kNewarray:
      case kAnewarray:
      case kMultianewarray: return "this host has no heap; pass the array in";
      case kAaload:
      case kAastore: return "this host has only arrays of primitives";
      case kMonitorenter:
      case kMonitorexit: return "this host has no monitors";
      case kInvokevirtual:
      case kInvokeinterface: return "this host calls only static methods";
      case kInvokedynamic: return "lambdas and string concatenation need the JDK";
      case kNew:
        return klass != nullptr && klass->is_throwable() ? ""
                                                         : "this host makes only the standard exceptions";
      case kCheckcast:
      case kInstanceof: return klass != nullptr ? "" : "this host has no objects of that class";
      case kLdc:
      case kLdcW:
      case kLdc2W:
        return tag == Tag::kClass || tag >= Tag::kMethodHandle ? "that constant needs the JDK" : "";
      case kInvokestatic:
      case kInvokespecial:
        return tag == Tag::kMethodref || tag == Tag::kInterfaceMethodref ? ObstacleToCall(method, instruction)
                                                                         : "";
      default: return "";
    }
  }

  std::string ObstacleToCall(const Method& method, Instruction call) {
    const absl::StatusOr<Method*> callee = host_.Resolve(method, call.pool_index());
    if (!callee.ok()) return std::string(callee.status().message());
    if ((*callee)->is_static != (call.op() == Bytecode::kInvokestatic)) {
      return "the instruction does not suit the method";
    }
    Reach(**callee);
    return "";
  }

  BareHost& host_;
  std::vector<Reached> reached_;
  absl::flat_hash_set<const Method*> seen_;
  size_t current_ = 0;
};

bool CanCross(absl::string_view type) { return type.size() == 1 || (type.size() == 2 && type[0] == '['); }

}  // namespace

absl::Status Admit(BareHost& host, Method& root) {
  absl::string_view refused = bytecode::ReturnType(root.descriptor);
  for (absl::string_view type : bytecode::Parameters(root.descriptor)) {
    if (CanCross(refused)) refused = type;
  }
  if (!CanCross(refused)) {
    return absl::UnimplementedError(
        absl::StrCat(root.PrettyName(), " cannot run on the bare host: ", bytecode::PrettyType(refused),
                     " is not a primitive or an array of them"));
  }
  return Admission(host).Run(root);
}

}  // namespace fathom::bare
