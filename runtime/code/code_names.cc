#include "runtime/code/code_names.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "compiler/support/status_macros.h"
#include "runtime/code/byte_writer.h"

namespace fathom::code {

// perf expects one file of each kind for a process, so all compilers share it and it stays open.
class PerfFile {
 public:
  static absl::StatusOr<PerfFile> Create(const std::string& path) {
    // Anyone may write in /tmp, so never open what is already there.
    unlink(path.c_str());
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0) {
      return absl::UnavailableError(absl::StrCat("cannot create ", path, ": ", std::strerror(errno)));
    }
    return PerfFile(descriptor);
  }

  int descriptor() const { return descriptor_; }
  // One write, so that records of different threads do not mix. A failure costs only names in a profile.
  void Append(absl::string_view record) const {
    [[maybe_unused]] const ssize_t written = write(descriptor_, record.data(), record.size());
  }

 private:
  explicit PerfFile(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

namespace {

constexpr uint32_t kJitDumpMagic = 0x4A695444;
constexpr uint32_t kJitDumpHeaderBytes = 40;
constexpr uint32_t kCodeLoadRecord = 0;

uint64_t MonotonicNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

absl::StatusOr<PerfFile> CreateJitDump() {
  ASSIGN_OR_RETURN(const PerfFile file, PerfFile::Create(absl::StrCat("/tmp/jit-", getpid(), ".dump")));
  ByteWriter header;
  header.Add(kJitDumpMagic, uint32_t{1}, kJitDumpHeaderBytes, uint32_t{EM_X86_64}, uint32_t{0}, getpid(),
             MonotonicNanoseconds(), uint64_t{0});
  file.Append(header.bytes());
  // perf learns of the file by seeing it mapped as code.
  if (mmap(nullptr, kJitDumpHeaderBytes, PROT_READ | PROT_EXEC, MAP_PRIVATE, file.descriptor(), 0) ==
      MAP_FAILED) {
    return absl::UnavailableError(
        absl::StrCat("cannot map the jitdump file in /tmp: ", std::strerror(errno)));
  }
  return file;
}

std::string CodeLoadRecord(std::span<const uint8_t> code, absl::string_view name) {
  static std::atomic<uint64_t> next_index;
  ByteWriter record;
  record.Add(kCodeLoadRecord, uint32_t{0}, MonotonicNanoseconds(), getpid(), gettid(), code.data(),
             code.data(), uint64_t{code.size()}, next_index++);
  record.AddText(name);
  record.AddBytes({reinterpret_cast<const char*>(code.data()), code.size()});
  record.Overwrite(sizeof(kCodeLoadRecord), static_cast<uint32_t>(record.size()));
  return record.bytes();
}

}  // namespace

absl::StatusOr<std::unique_ptr<CodeNames>> CodeNames::Create(CodeReaders readers) {
  if (!readers.perf_map && !readers.jit_dump && !readers.gdb) return nullptr;
  auto names = std::make_unique<CodeNames>();
  names->tells_gdb_ = readers.gdb;
  if (readers.perf_map) {
    static const absl::StatusOr<PerfFile> kPerfMap =
        PerfFile::Create(absl::StrCat("/tmp/perf-", getpid(), ".map"));
    RETURN_IF_ERROR(kPerfMap.status());
    names->perf_map_ = &*kPerfMap;
  }
  if (readers.jit_dump) {
    static const absl::StatusOr<PerfFile> kJitDump = CreateJitDump();
    RETURN_IF_ERROR(kJitDump.status());
    names->jit_dump_ = &*kJitDump;
  }
  return names;
}

std::unique_ptr<GdbEntry> CodeNames::Add(std::span<const uint8_t> code, absl::string_view name,
                                         uint32_t frame_size) const {
  // A method's name may hold a line break or a zero.
  const std::string text = absl::Utf8SafeCEscape(name);
  if (perf_map_ != nullptr) {
    perf_map_->Append(absl::StrCat(absl::Hex(reinterpret_cast<uintptr_t>(code.data())), " ",
                                   absl::Hex(code.size()), " ", text, "\n"));
  }
  if (jit_dump_ != nullptr) jit_dump_->Append(CodeLoadRecord(code, text));
  return tells_gdb_ ? std::make_unique<GdbEntry>(code, text, frame_size) : nullptr;
}

}  // namespace fathom::code
