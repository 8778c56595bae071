#include "runtime/jdk/shared_object.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

namespace fathom::vm {
namespace {

// The hash function of the System V ABI.
uint32_t ElfHash(absl::string_view name) {
  uint32_t hash = 0;
  for (const unsigned char c : name) {
    hash = (hash << 4) + c;
    hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

// The file is one segment that is loaded at its own offsets.
class ObjectWriter {
 public:
  std::string Write(const char* soname, const char* version, std::span<const ExportedFunction> functions) && {
    std::vector<Elf64_Half> versions(functions.size() + 1, kVersionIndex);
    versions[0] = VER_NDX_LOCAL;
    AddTable(DT_VERSYM, versions);
    AddTable(DT_VERDEF, std::vector{Version(soname, VER_NDX_GLOBAL), Version(version, kVersionIndex)});
    AddTable(DT_SYMTAB, Symbols(functions));
    AddTable(DT_HASH, HashTable(functions));
    dynamic_.push_back({DT_SONAME, {Intern(soname)}});
    AddTable(DT_STRTAB, strings_);
    dynamic_.insert(dynamic_.end(), {{DT_STRSZ, {strings_.size()}},
                                     {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                     {DT_VERDEFNUM, {2}},
                                     {DT_NULL, {0}}});
    WriteHeaders(Append(dynamic_));
    return std::move(file_);
  }

 private:
  static constexpr Elf64_Half kVersionIndex = 2;

  struct Headers {
    Elf64_Ehdr file;
    Elf64_Phdr segments[3];
  };

  struct VersionEntry {
    Elf64_Verdef definition;
    Elf64_Verdaux name;
  };

  Elf64_Word Intern(const char* text) {
    const size_t offset = strings_.size();
    strings_.append(text, std::strlen(text) + 1);
    return offset;
  }

  template <typename Table>
  size_t Append(const Table& table) {
    const size_t offset = (file_.size() + 7) & ~size_t{7};
    file_.resize(offset);
    file_.append(reinterpret_cast<const char*>(table.data()), table.size() * sizeof(table[0]));
    return offset;
  }

  template <typename Table>
  void AddTable(Elf64_Sxword tag, const Table& table) {
    dynamic_.push_back({tag, {Append(table)}});
  }

  // The first version names the object itself.
  VersionEntry Version(const char* name, Elf64_Half index) {
    const bool is_first = index == VER_NDX_GLOBAL;
    return {{.vd_version = VER_DEF_CURRENT,
             .vd_flags = static_cast<Elf64_Half>(is_first ? VER_FLG_BASE : 0),
             .vd_ndx = index,
             .vd_cnt = 1,
             .vd_hash = ElfHash(name),
             .vd_aux = sizeof(Elf64_Verdef),
             .vd_next = static_cast<Elf64_Word>(is_first ? sizeof(VersionEntry) : 0)},
            {.vda_name = Intern(name), .vda_next = 0}};
  }

  std::vector<Elf64_Sym> Symbols(std::span<const ExportedFunction> functions) {
    std::vector<Elf64_Sym> symbols(1);
    for (const ExportedFunction& function : functions) {
      symbols.push_back({Intern(function.name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), STV_DEFAULT, SHN_ABS,
                         reinterpret_cast<Elf64_Addr>(function.address), 0});
    }
    return symbols;
  }

  // Two counts, then each bucket's first symbol, then each symbol's successor.
  static std::vector<Elf64_Word> HashTable(std::span<const ExportedFunction> functions) {
    const Elf64_Word count = functions.size() + 1;
    std::vector<Elf64_Word> table = {count, count};
    table.resize(2 + 2 * count);
    for (Elf64_Word symbol = 1; symbol < count; ++symbol) {
      Elf64_Word& first = table[2 + ElfHash(functions[symbol - 1].name) % count];
      table[2 + count + symbol] = first;
      first = symbol;
    }
    return table;
  }

  void WriteHeaders(size_t dynamic_offset) {
    const auto segment = [](Elf64_Word type, size_t offset, size_t size, size_t alignment) {
      return Elf64_Phdr{type, PF_R | PF_W, offset, offset, offset, size, size, alignment};
    };
    Headers headers = {{},
                       {segment(PT_LOAD, 0, file_.size(), getpagesize()),
                        segment(PT_DYNAMIC, dynamic_offset, file_.size() - dynamic_offset, 8),
                        // Without this one the loader would make every stack executable.
                        segment(PT_GNU_STACK, 0, 0, 16)}};
    std::memcpy(headers.file.e_ident, ELFMAG, SELFMAG);
    headers.file.e_ident[EI_CLASS] = ELFCLASS64;
    headers.file.e_ident[EI_DATA] = ELFDATA2LSB;
    headers.file.e_ident[EI_VERSION] = EV_CURRENT;
    headers.file.e_type = ET_DYN;
    headers.file.e_machine = EM_X86_64;
    headers.file.e_version = EV_CURRENT;
    headers.file.e_phoff = sizeof(Elf64_Ehdr);
    headers.file.e_ehsize = sizeof(Elf64_Ehdr);
    headers.file.e_phentsize = sizeof(Elf64_Phdr);
    headers.file.e_phnum = std::size(headers.segments);
    headers.file.e_shentsize = sizeof(Elf64_Shdr);
    std::memcpy(file_.data(), &headers, sizeof(headers));
  }

  std::string file_ = std::string(sizeof(Headers), '\0');
  std::string strings_ = std::string(1, '\0');
  std::vector<Elf64_Dyn> dynamic_;
};

// A debugger opens libraries by name, and to it /proc/self would be the debugger.
std::string PathOfDescriptor(int descriptor) {
  char process[32];
  const ssize_t length = readlink("/proc/self", process, sizeof(process));
  return absl::StrCat("/proc/", length > 0 ? std::string(process, length) : "self", "/fd/", descriptor);
}

}  // namespace

absl::Status LoadSharedObject(const char* soname, const char* symbol_version,
                              std::span<const ExportedFunction> functions) {
  const std::string bytes = ObjectWriter().Write(soname, symbol_version, functions);
  // It stays open, since the loader would take a later file of the same path for this one.
  const int file = memfd_create("fathom-exports", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size())) {
    return absl::InternalError(absl::StrCat("cannot make ", soname, " in memory: ", std::strerror(errno)));
  }
  if (dlopen(PathOfDescriptor(file).c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) {
    return absl::InternalError(absl::StrCat("cannot load ", soname, " from memory: ", dlerror()));
  }
  return absl::OkStatus();
}

}  // namespace fathom::vm
