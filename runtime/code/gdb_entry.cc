#include "runtime/code/gdb_entry.h"

#include <elf.h>

#include <mutex>

#include "runtime/code/byte_writer.h"

// GDB finds these two by name. They are weak, since a program that links another JIT has them already.
extern "C" {
struct GdbJitDescriptor {
  uint32_t version;
  uint32_t action;
  fathom::code::GdbListNode* changed;
  fathom::code::GdbListNode* first;
};

[[gnu::weak, gnu::visibility("default")]] GdbJitDescriptor __jit_debug_descriptor = {1, 0, nullptr, nullptr};
[[gnu::weak, gnu::visibility("default"), gnu::noinline]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}
}

namespace fathom::code {
namespace {

enum GdbAction : uint32_t { kRegister = 1, kUnregister = 2 };
enum Section : uint16_t { kNone, kText, kFrames, kSymbols, kStrings, kSectionCount };

// DWARF's numbers.
constexpr uint8_t kRsp = 7;
constexpr uint8_t kReturnAddress = 16;
constexpr uint8_t kDefineFrameAddress = 0x0C;
constexpr uint8_t kDefineFrameOffset = 0x0E;
constexpr uint8_t kAdvance = 0x40;
constexpr uint8_t kSavedAt = 0x80;
constexpr uint8_t kMinusEight = 0x78;

std::mutex gdb_list_mutex;

template <typename Body>
void AddFrameRecord(ByteWriter& out, Body body) {
  const size_t start = out.size();
  out.Add(uint32_t{0});
  body();
  out.Align(8);
  out.Overwrite(start, static_cast<uint32_t>(out.size() - start - sizeof(uint32_t)));
}

void AddDebugFrame(ByteWriter& out, std::span<const uint8_t> code, uint32_t frame_size) {
  AddFrameRecord(out, [&] {
    out.Add(UINT32_MAX, uint8_t{1}, '\0', uint8_t{1}, kMinusEight, kReturnAddress);
    out.Add(kDefineFrameAddress, kRsp, uint8_t{8}, uint8_t{kSavedAt | kReturnAddress}, uint8_t{1});
  });
  AddFrameRecord(out, [&] {
    out.Add(uint32_t{0}, code.data(), uint64_t{code.size()}, uint8_t{kAdvance | 1}, kDefineFrameOffset);
    for (uint32_t rest = frame_size + 8; rest != 0; rest >>= 7) {
      out.Add(static_cast<uint8_t>((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0)));
    }
  });
}

// An ELF file with one symbol and its unwinding rule. The code itself stays where it is.
std::string ObjectFile(std::span<const uint8_t> code, absl::string_view name, uint32_t frame_size) {
  Elf64_Shdr sections[kSectionCount] = {};
  ByteWriter strings;
  strings.AddText("");
  const auto add_string = [&](absl::string_view text) {
    const auto offset = static_cast<uint32_t>(strings.size());
    strings.AddText(text);
    return offset;
  };
  ByteWriter out;
  out.Add(Elf64_Ehdr{});
  const auto add_section = [&](Section index, const char* section_name, uint32_t type,
                               auto contents) -> Elf64_Shdr& {
    Elf64_Shdr& section = sections[index];
    section.sh_name = add_string(section_name);
    section.sh_type = type;
    section.sh_offset = out.size();
    contents();
    section.sh_size = out.size() - section.sh_offset;
    out.Align(8);
    return section;
  };

  Elf64_Shdr& text = add_section(kText, ".text", SHT_NOBITS, [] {});
  text.sh_flags = SHF_ALLOC | SHF_EXECINSTR;
  text.sh_addr = reinterpret_cast<uintptr_t>(code.data());
  text.sh_size = code.size();
  add_section(kFrames, ".debug_frame", SHT_PROGBITS, [&] { AddDebugFrame(out, code, frame_size); });
  Elf64_Shdr& symbols = add_section(kSymbols, ".symtab", SHT_SYMTAB, [&] {
    out.Add(Elf64_Sym{},
            Elf64_Sym{add_string(name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, kText, 0, code.size()});
  });
  symbols.sh_link = kStrings;
  symbols.sh_info = 1;
  symbols.sh_entsize = sizeof(Elf64_Sym);
  add_section(kStrings, ".strtab", SHT_STRTAB, [&] { out.AddBytes(strings.bytes()); });

  out.Overwrite(
      0, Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                    .e_type = ET_REL,
                    .e_machine = EM_X86_64,
                    .e_version = EV_CURRENT,
                    .e_entry = 0,
                    .e_phoff = 0,
                    .e_shoff = out.size(),
                    .e_flags = 0,
                    .e_ehsize = sizeof(Elf64_Ehdr),
                    .e_phentsize = 0,
                    .e_phnum = 0,
                    .e_shentsize = sizeof(Elf64_Shdr),
                    .e_shnum = kSectionCount,
                    .e_shstrndx = kStrings});
  out.Add(sections);
  return out.bytes();
}

void Notify(GdbAction action, GdbListNode* node) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.changed = node;
  __jit_debug_register_code();
}

}  // namespace

GdbEntry::GdbEntry(std::span<const uint8_t> code, absl::string_view name, uint32_t frame_size)
    : object_file_(ObjectFile(code, name, frame_size)) {
  const std::lock_guard lock(gdb_list_mutex);
  node_ = {__jit_debug_descriptor.first, nullptr, object_file_.data(), object_file_.size()};
  if (node_.next != nullptr) node_.next->previous = &node_;
  __jit_debug_descriptor.first = &node_;
  Notify(kRegister, &node_);
}

GdbEntry::~GdbEntry() {
  const std::lock_guard lock(gdb_list_mutex);
  (node_.previous != nullptr ? node_.previous->next : __jit_debug_descriptor.first) = node_.next;
  if (node_.next != nullptr) node_.next->previous = node_.previous;
  Notify(kUnregister, &node_);
}

}  // namespace fathom::code
