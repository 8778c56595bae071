// The parser and the verifier, on every class of the JDK and against HotSpot's verdicts on damaged classes.
#include "compiler/bytecode/verifier.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_split.h"
#include "compiler/bytecode/descriptor.h"
#include "tests/support/jar.h"

namespace fathom::bytecode {
namespace {

using Classes = absl::flat_hash_map<absl::string_view, std::unique_ptr<ClassFile>>;

// The JDK's classes and the undamaged samples.
const Classes& KnownClasses() {
  static const Classes& classes = *[] {
    std::string modules;
    std::getline(std::ifstream("tests/compiler/bytecode/jmods.txt"), modules);
    std::vector<std::string> archives = {"tests/compiler/bytecode/samples.jar"};
    for (const auto& entry : std::filesystem::directory_iterator(modules)) archives.push_back(entry.path());
    auto* result = new Classes();
    for (const std::string& archive : archives) {
      for (auto& [name, bytes] : testing::ReadClasses(archive)) {
        auto file = ClassFile::Parse(std::move(bytes));
        EXPECT_EQ(file.ok(), !name.ends_with("module-info.class")) << name << file.status();
        if (file.ok()) (*result)[(*file)->name].swap(*file);
      }
    }
    return result;
  }();
  return classes;
}

class Hierarchy : public ClassHierarchy {
 public:
  Hierarchy(const ClassFile& current, bool has_own_loader)
      : current_(current), has_own_loader_(has_own_loader) {}

  Handle Current() override { return &current_; }
  absl::StatusOr<Handle> Load(absl::string_view name) override {
    const auto found = KnownClasses().find(name);
    if (found == KnownClasses().end()) return NoClassDefFoundError(name);
    return found->second.get();
  }
  Handle SuperOf(Handle klass) override { return Load(FileOf(klass).super_name).value_or(nullptr); }
  const ClassFile& FileOf(Handle klass) override { return *static_cast<const ClassFile*>(klass); }
  bool IsInCurrentPackage(Handle klass) override {
    return !has_own_loader_ && PackageOf(FileOf(klass).name) == PackageOf(current_.name);
  }

 private:
  const ClassFile& current_;
  const bool has_own_loader_;
};

TEST(Verifier, PassesEveryClassOfTheJdk) {
  EXPECT_GT(KnownClasses().size(), 20000U);
  for (const auto& [name, file] : KnownClasses()) {
    Hierarchy hierarchy(*file, false);
    EXPECT_EQ(Verify(*file, hierarchy), absl::OkStatus());
  }
}

// In the words of Mutants.java.
std::pair<std::string, absl::Status> Judge(std::vector<uint8_t> bytes) {
  const auto verdict = [](const std::string& stage, const absl::Status& status) {
    const std::string error = status.ok() ? "" : std::strrchr(JavaErrorClass(status), '/') + 1;
    return std::pair(status.ok() ? "ok" : absl::IsNotFound(status) ? "other" : stage + error, status);
  };
  const auto file = ClassFile::Parse(std::move(bytes), {.newest_version = kJava17Version});
  if (!file.ok()) return verdict("parse-", file.status());
  Hierarchy hierarchy(**file, true);
  return verdict("link-", Verify(**file, hierarchy));
}

TEST(Verifier, JudgesDamagedClassesAsHotSpotDoes) {
  const char* const other_jar = std::getenv("FATHOM_MUTANTS");
  std::map<std::string, int> counts;
  for (auto& [name, bytes] :
       testing::ReadClasses(other_jar ? other_jar : "tests/compiler/bytecode/mutants.jar")) {
    const std::string expected = std::vector<std::string>(absl::StrSplit(name, '.'))[1];
    const auto [verdict, status] = Judge(std::move(bytes));
    ++counts[expected];
    // Where a class is missing or has two faults, the order of the checks decides which error comes first.
    if (expected == "other") continue;
    const auto stage = [](const std::string& text) {
      return text == "other" ? "link" : text.substr(0, text.find('-'));
    };
    EXPECT_EQ(stage(verdict), stage(expected)) << name << ": " << status;
    if (stage(expected) == "parse") {
      EXPECT_EQ(verdict, expected) << name << ": " << status;
    }
  }
  for (const char* verdict : {"ok", "parse-ClassFormatError", "link-VerifyError"}) {
    EXPECT_GT(counts[verdict], 300);
  }
}

}  // namespace
}  // namespace fathom::bytecode
