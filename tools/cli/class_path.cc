#include "tools/cli/class_path.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/support/files.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/subprocess.h"
#include "runtime/jdk/command_line.h"
#include "tools/cli/io.h"

namespace fathom::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kJavacSeconds = 600;

// The program may end inside the VM, with no destructor run, so these are removed by name.
std::vector<std::string>& ScratchFolders() {
  static auto* const folders = new std::vector<std::string>();
  return *folders;
}

absl::StatusOr<std::string> NewScratchFolder() {
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "fathom-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot make the folder ", folder, ": ", std::strerror(errno)));
  }
  return ScratchFolders().emplace_back(folder);
}

// Copies it to where a class loader looks for it. Yields the root of the packages that it came from.
absl::StatusOr<std::string> PlaceClassFile(const std::string& path, const std::string& scratch) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  const auto file = bytecode::ClassFile::Parse({bytes.begin(), bytes.end()}, {.name_for_errors = path});
  if (!file.ok()) return absl::InvalidArgumentError(absl::StrCat(path, ": ", file.status().message()));
  // The parser has made sure that the name holds no dot, so it cannot lead out of the folder.
  const std::string relative = bytecode::ModifiedUtf8ToUtf8((*file)->name) + ".class";
  std::error_code ignored;
  fs::create_directories((fs::path(scratch) / relative).parent_path(), ignored);
  RETURN_IF_ERROR(WriteResult(fs::path(scratch) / relative, bytes));
  const std::string absolute = fs::absolute(path, ignored).lexically_normal();
  if (!absl::EndsWith(absolute, "/" + relative)) return fs::path(absolute).parent_path();
  return absolute.substr(0, absolute.size() - relative.size());
}

absl::Status CompileSources(const ClassPath& class_path, const std::string& scratch,
                            const std::string& jdk_home) {
  std::vector<std::string> command = {"/proc/self/exe", "run"};
  if (!jdk_home.empty()) command.insert(command.end(), {"--jdk", jdk_home});
  command.insert(command.end(),
                 {"-m", "jdk.compiler/com.sun.tools.javac.Main", "-g", "-proc:none", "-nowarn", "-encoding",
                  "UTF-8", "-d", scratch, "-cp", absl::StrJoin(class_path.entries, ":")});
  command.insert(command.end(), class_path.sources.begin(), class_path.sources.end());
  ASSIGN_OR_RETURN(const ProgramResult javac, RunProgram(command, "", kJavacSeconds));
  if (javac.exit_status == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("cannot compile ", absl::StrJoin(class_path.sources, ", "), ":\n",
                   absl::StripTrailingAsciiWhitespace(javac.output + javac.errors)));
}

}  // namespace

absl::StatusOr<ClassPath> MakeClassPath(std::span<const std::string> files, const std::string& path,
                                        const std::string& jdk_home) {
  ClassPath result;
  std::string scratch;
  std::vector<std::string> further = absl::StrSplit(vm::ExpandClassPath(path), ':', absl::SkipEmpty());
  for (const std::string& file : files) {
    std::error_code error;
    const fs::file_status status = fs::status(file, error);
    if (error) return absl::NotFoundError(absl::StrCat("cannot read ", file, ": ", error.message()));
    if (fs::is_directory(status) || absl::EndsWith(file, ".jar") || absl::EndsWith(file, ".zip")) {
      result.entries.push_back(file);
      continue;
    }
    if (scratch.empty()) {
      ASSIGN_OR_RETURN(scratch, NewScratchFolder());
      result.entries.push_back(scratch);
    }
    if (absl::EndsWith(file, ".java")) {
      result.sources.push_back(file);
    } else if (absl::EndsWith(file, ".class")) {
      ASSIGN_OR_RETURN(further.emplace_back(), PlaceClassFile(file, scratch));
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat(file, " is not a .java, .class or .jar file, or a folder"));
    }
  }
  result.given = result.entries.size();
  if (path.empty()) further.emplace_back(".");
  for (const std::string& entry : further) {
    if (std::count(result.entries.begin(), result.entries.end(), entry) == 0) result.entries.push_back(entry);
  }
  if (!result.sources.empty()) RETURN_IF_ERROR(CompileSources(result, scratch, jdk_home));
  return result;
}

void RemoveScratchFolders() {
  std::error_code ignored;
  for (const std::string& folder : ScratchFolders()) fs::remove_all(folder, ignored);
  ScratchFolders().clear();
}

std::optional<std::string> ReadSourceIn(const std::string& folder, const std::string& name) {
  const fs::path relative = fs::path(name).lexically_normal();
  if (relative.extension() != ".java" || relative.is_absolute() || *relative.begin() == "..") {
    return std::nullopt;
  }
  absl::StatusOr<std::string> text = ReadFile(folder / relative);
  return text.ok() ? std::optional(*std::move(text)) : std::nullopt;
}

std::vector<std::string> ClassesInFolder(const std::string& folder, size_t most_files) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, fs::directory_options::skip_permission_denied, error),
       end;
       file != end && !error && most_files-- > 0; file.increment(error)) {
    if (file->path().extension() == ".class") {
      names.push_back(file->path().lexically_relative(folder).replace_extension());
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace fathom::cli
