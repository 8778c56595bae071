#include "tools/cli/classes.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/support/files.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/suggest.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/module_image.h"
#include "tools/cli/io.h"
#include "tools/cli/java_calls.h"

namespace fathom::cli {
namespace {

namespace fs = std::filesystem;
using vm::Handle;
using vm::Ref;
using vm::Thread;

constexpr size_t kMostFilesForSuggestions = 20000;

std::optional<std::string> ReadFromArchive(Thread* thread, const std::string& archive,
                                           const std::string& name) {
  const vm::HandleScope scope(thread);
  const Handle zip = thread->NewHandle(ConstructFromString(thread, "java/util/zip/ZipFile", archive));
  const Handle key = thread->NewHandle(NewJavaString(thread, name));
  Ref next = zip.is_null() ? Ref()
                           : vm::CallVirtual(thread, "getEntry",
                                             "(Ljava/lang/String;)Ljava/util/zip/ZipEntry;", {zip, key})
                                 .AsRef();
  if (next) {
    next = vm::CallVirtual(thread, "getInputStream", "(Ljava/util/zip/ZipEntry;)Ljava/io/InputStream;",
                           {zip, next})
               .AsRef();
  }
  const Ref bytes = CallOn(thread, next, "readAllBytes", "()[B");
  if (thread->TakeException() || !bytes) return std::nullopt;
  return std::string(bytes.data<char>(), bytes.length());
}

absl::StatusOr<vm::ModuleImage> OpenImage(const std::string& jdk_home) {
  ASSIGN_OR_RETURN(const vm::Jdk jdk, vm::Jdk::Find(jdk_home));
  return vm::ModuleImage::Open(jdk);
}

}  // namespace

Classes::Classes(Thread* thread, ClassPath path)
    : thread_(thread),
      path_(std::move(path)),
      loader_(vm::NewGlobalHandle(CallStatic(thread, "java/lang/ClassLoader", "getSystemClassLoader",
                                             "()Ljava/lang/ClassLoader;"))) {}

absl::StatusOr<Classes> Classes::Isolated(Thread* thread, ClassPath path) {
  Classes classes(thread, std::move(path));
  const std::vector<std::string>& entries = classes.path_.entries;
  const Handle urls = thread->NewHandle(NewArrayOf(thread, "java/net/URL", entries.size()));
  for (size_t i = 0; i < entries.size(); ++i) {
    const Ref uri =
        CallOn(thread, ConstructFromString(thread, "java/io/File", entries[i]), "toURI", "()Ljava/net/URI;");
    const Ref url = CallOn(thread, uri, "toURL", "()Ljava/net/URL;");
    if (thread->has_exception()) return TakeError(thread);
    urls->SetElement<Ref>(static_cast<int32_t>(i), url);
  }
  vm::Class* const klass = vm::LoadBootClass(thread, "java/net/URLClassLoader");
  const Ref parent = CallOn(thread, *classes.loader_, "getParent", "()Ljava/lang/ClassLoader;");
  const Ref loader =
      vm::Construct(thread, klass, "([Ljava/net/URL;Ljava/lang/ClassLoader;)V", {urls, parent});
  if (thread->has_exception()) return TakeError(thread);
  classes.loader_ = vm::NewGlobalHandle(loader);
  return classes;
}

absl::StatusOr<vm::Class*> Classes::Load(const std::string& internal_name) const {
  if (!bytecode::IsValidClassName(internal_name) || internal_name[0] == '[') {
    return MissingClass(internal_name);
  }
  vm::Class* const klass = vm::TryLoadClass(thread_, vm::ClassLoader::Of(*loader_), internal_name);
  if (klass != nullptr && vm::LinkClass(thread_, klass)) return klass;
  if (!thread_->has_exception() || thread_->pending_exception.klass()->name == vm::kClassNotFoundException) {
    thread_->TakeException();
    return MissingClass(internal_name);
  }
  return absl::InvalidArgumentError(absl::StrCat("cannot load ", bytecode::ExternalName(internal_name), ": ",
                                                 TakeError(thread_).message()));
}

absl::Status Classes::MissingClass(const std::string& internal_name) const {
  std::vector<std::string> names =
      ClassesOfModule(SystemProperty(thread_, "java.home"), "java.base").value_or(std::vector<std::string>());
  for (const std::string& entry : path_.entries) {
    std::error_code ignored;
    if (!fs::exists(entry, ignored)) Report(absl::StrCat(entry, ", on the class path, does not exist"));
    const absl::StatusOr<std::vector<std::string>> more = NamesIn(entry, kMostFilesForSuggestions);
    if (more.ok()) names.insert(names.end(), more->begin(), more->end());
    if (!more.ok() && fs::exists(entry, ignored)) return more.status();
  }
  // A class of the same simple name is the likeliest to be meant.
  const std::string wanted = bytecode::ExternalName(internal_name);
  std::vector<std::string> matches;
  for (std::string& name : names) {
    name = bytecode::ExternalName(name);
    if (name != wanted && absl::EndsWith("." + name, "." + wanted.substr(wanted.rfind('.') + 1))) {
      matches.push_back(name);
    }
  }
  return absl::NotFoundError(absl::StrCat(
      "there is no class ", bytecode::ModifiedUtf8ToUtf8(wanted), " in the JDK or on the class path",
      DidYouMean(matches.empty() ? NearMatches(wanted, names) : matches)));
}

absl::StatusOr<vm::Method*> Classes::FindMethod(const std::string& name) const {
  ASSIGN_OR_RETURN(const bytecode::MethodName wanted, bytecode::MethodName::Parse(name));
  ASSIGN_OR_RETURN(vm::Class* const klass, Load(wanted.holder));
  ASSIGN_OR_RETURN(const bytecode::MethodInfo* const info, wanted.FindIn(*klass->file));
  if (!info->has_code()) {
    return absl::InvalidArgumentError(
        absl::StrCat(wanted.ToString(), " has no bytecode: it is ",
                     info->Is(bytecode::kAccNative) ? "native; name a method that calls it" : "abstract"));
  }
  return klass->DeclaredMethod(info->name, info->descriptor);
}

absl::StatusOr<std::vector<std::string>> Classes::NamesIn(const std::string& entry, size_t most_files) const {
  std::vector<std::string> names;
  if (std::error_code ignored; fs::is_directory(entry, ignored)) {
    names = ClassesInFolder(entry, most_files);
  } else {
    const vm::HandleScope scope(thread_);
    const Ref stream = CallOn(thread_, ConstructFromString(thread_, "java/util/zip/ZipFile", entry), "stream",
                              "()Ljava/util/stream/Stream;");
    const Handle files = thread_->NewHandle(CallOn(thread_, stream, "toArray", "()[Ljava/lang/Object;"));
    if (thread_->has_exception()) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot read ", entry, ": ", TakeError(thread_).message()));
    }
    for (int32_t i = 0; i < files->length(); ++i) {
      const std::string file = Utf8Of(CallOn(thread_, files->GetElement<Ref>(i), "getName", kReturnsString));
      if (absl::EndsWith(file, ".class")) names.emplace_back(absl::StripSuffix(file, ".class"));
    }
  }
  std::erase_if(names, [](const std::string& name) {
    return absl::StartsWith(name, "META-INF/") || absl::EndsWith(name, "module-info");
  });
  for (std::string& name : names) name = bytecode::Utf8ToModifiedUtf8(name);
  return names;
}

std::optional<std::string> Classes::ReadSource(const std::string& name,
                                               const std::string& source_path) const {
  for (const std::string& source : path_.sources) {
    if (fs::path(source).filename() != fs::path(name).filename()) continue;
    if (const absl::StatusOr<std::string> text = ReadFile(source); text.ok()) return *text;
  }
  std::vector<std::string> places = absl::StrSplit(source_path, ':', absl::SkipEmpty());
  places.insert(places.end(), path_.entries.begin(), path_.entries.end());
  for (const std::string& place : places) {
    std::error_code ignored;
    std::optional<std::string> text =
        fs::is_directory(place, ignored) ? ReadSourceIn(place, name) : ReadFromArchive(thread_, place, name);
    if (text) return text;
  }
  const std::string home = SystemProperty(thread_, "java.home");
  const absl::StatusOr<vm::ModuleImage> image = OpenImage(home);
  if (!image.ok()) return std::nullopt;
  return ReadFromArchive(thread_, home + "/lib/src.zip",
                         absl::StrCat(image->ModuleOfPackage(bytecode::PackageOf(name)), "/", name));
}

absl::StatusOr<std::vector<std::string>> ClassesOfModule(const std::string& jdk_home,
                                                         const std::string& module) {
  ASSIGN_OR_RETURN(const vm::ModuleImage image, OpenImage(jdk_home));
  const std::vector<std::string> modules = image.ModuleNames();
  if (std::count(modules.begin(), modules.end(), module) != 0) return image.ClassNames(module);
  return absl::NotFoundError(
      absl::StrCat("the JDK has no module ", module, DidYouMean(NearMatches(module, modules))));
}

}  // namespace fathom::cli
