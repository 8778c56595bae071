#include "compiler/dump/disassembly.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"

namespace fathom::dump {
namespace {

using host::Relocation;

constexpr size_t kDataBytesPerLine = 16;

std::string Describe(const Relocation& relocation) {
  const auto* const method = static_cast<const host::Method*>(relocation.target);
  switch (relocation.kind) {
    case Relocation::Kind::kClass:
      return "class " + bytecode::ExternalName(static_cast<const host::Class*>(relocation.target)->name);
    case Relocation::Kind::kMethod: return bytecode::FullNameOf(*method);
    case Relocation::Kind::kEntry: return "code of " + bytecode::FullNameOf(*method);
    case Relocation::Kind::kProfile: return "profile of " + bytecode::FullNameOf(*method);
    case Relocation::Kind::kCardTable: return "card table";
    case Relocation::Kind::kSymbol: return relocation.name;
    case Relocation::Kind::kObjectCell: break;
  }
  const auto& object = *static_cast<const host::Object*>(relocation.target);
  if (object.mirrored != nullptr) return bytecode::ExternalName(object.mirrored->name) + ".class";
  return "a constant " + bytecode::PrettyType(bytecode::DescriptorOfClass(object.klass->name));
}

std::string Describe(const host::CompiledCode& code, const host::Site& site) {
  std::vector<std::string> references;
  for (const host::Location& location : code.Get(site.references)) {
    if (location.place == host::Location::Place::kStack) {
      references.push_back(absl::StrCat("[rsp+0x", absl::Hex(location.index), "]"));
    } else {
      references.emplace_back(
          ZydisRegisterGetString(ZydisRegisterEncode(ZYDIS_REGCLASS_GPR64, location.index)));
    }
  }
  return absl::StrCat("safepoint {", absl::StrJoin(references, " "), "}");
}

class Disassembler {
 public:
  Disassembler(const host::CompiledCode& code, const host::Layout& layout) : code_(code), layout_(layout) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter_, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_AUTO);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 4);
    for (const auto padding : {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_FORMATTER_PROP_DISP_PADDING}) {
      ZydisFormatterSetProperty(&formatter_, padding, ZYDIS_PADDING_DISABLED);
    }
    for (const Relocation& relocation : code.relocations) {
      comments_.emplace(relocation.offset, Describe(relocation));
    }
    for (const host::Site& site : code.sites) {
      comments_.emplace(site.offset - 1, Describe(code, site));
      failures_[site.offset] = site.failure;
    }
    for (const host::NullTrap& trap : code.null_traps) {
      comments_.emplace(trap.offset,
                        absl::StrCat("if null, goes to 0x", absl::Hex(trap.continuation, absl::kZeroPad4)));
    }
  }

  std::vector<InstructionRecord> Run() {
    std::vector<InstructionRecord> records;
    auto next_note = code_.notes.begin();
    for (uint32_t offset = 0; offset < code_.bytes.size();) {
      InstructionRecord& record = records.emplace_back(InstructionRecord{offset, {}, "data", {}});
      std::vector<std::string> comments;
      size_t length = std::min(kDataBytesPerLine, code_.bytes.size() - offset);
      if (offset < code_.instruction_bytes) {
        length = Decode(record, comments);
        while (next_note != code_.notes.end() && next_note->offset <= offset) ++next_note;
        if (next_note != code_.notes.begin()) {
          record.position = next_note[-1].position;
          record.node = next_note[-1].node;
          record.block = next_note[-1].block;
        }
      }
      record.bytes = absl::BytesToHexString({reinterpret_cast<const char*>(&code_.bytes[offset]), length});
      for (auto comment = comments_.lower_bound(offset); comment != comments_.lower_bound(offset + length);
           ++comment) {
        comments.push_back(comment->second);
      }
      record.comment = Printable(absl::StrJoin(comments, "; "));
      offset += length;
    }
    return records;
  }

 private:
  size_t Decode(InstructionRecord& record, std::vector<std::string>& comments) {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder_, &code_.bytes[record.offset],
                                           code_.instruction_bytes - record.offset, &instruction,
                                           operands))) {
      return 1;
    }
    char text[256];
    ZydisFormatterFormatInstruction(&formatter_, &instruction, operands, instruction.operand_count_visible,
                                    text, sizeof(text), record.offset, nullptr);
    record.text = text;
    for (const ZydisDecodedOperand& operand : std::span(operands, instruction.operand_count_visible)) {
      if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.base != ZYDIS_REGISTER_R15) continue;
      std::string name = NameInThread(operand.mem.disp.value, record.offset + instruction.length);
      if (!name.empty()) comments.push_back(std::move(name));
    }
    return instruction.length;
  }

  std::string NameInThread(int64_t offset, uint32_t return_offset) {
    if (const auto stub = static_cast<uint64_t>(offset - layout_.thread_runtime_stubs) / 8;
        stub < host::kRuntimeCallCount) {
      const bool is_trap = static_cast<host::RuntimeCall>(stub) == host::RuntimeCall::kDeoptimize;
      return absl::StrCat("runtime ", host::kRuntimeCalls[stub].name, is_trap ? " for " : "",
                          is_trap ? NameOf(failures_[return_offset]) : "");
    }
    if (const auto slot = static_cast<uint64_t>(offset - layout_.thread_runtime_arguments) / 8;
        slot < host::kMaxRuntimeArguments) {
      return absl::StrCat("runtime argument ", slot);
    }
    if (offset == layout_.thread_stack_limit) return "stack limit";
    if (offset == layout_.thread_pending_exception) return "pending exception";
    if (offset == layout_.thread_buffer_top) return "allocation top";
    if (offset == layout_.thread_buffer_end) return "allocation end";
    if (offset == layout_.thread_buffer_limit) return "allocation limit";
    return offset == layout_.thread_object ? "current thread" : "";
  }

  const host::CompiledCode& code_;
  const host::Layout& layout_;
  ZydisDecoder decoder_;
  ZydisFormatter formatter_;
  // By an offset within the instruction, and by a call's return address.
  std::multimap<uint32_t, std::string> comments_;
  std::map<uint32_t, host::Failure> failures_;
};

}  // namespace

std::vector<InstructionRecord> Disassemble(const host::CompiledCode& code, const host::Layout& layout) {
  return Disassembler(code, layout).Run();
}

}  // namespace fathom::dump
