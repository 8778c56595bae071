// A host with no JDK, heap or signals, for static methods over primitives and the caller's arrays.
//
// It knows the classes that were defined in it, the arrays of primitives, the standard exceptions, and the
// methods of java.lang that are intrinsics. It runs no static initializer. One thread at a time may define
// and compile; any number may call the compiled code.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "compiler/bytecode/class_file.h"
#include "compiler/host/host.h"
#include "compiler/host/target.h"
#include "runtime/bare/objects.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/code_names.h"

namespace fathom::bare {

struct MethodCode;

struct Method : host::Method {
  // Null for the built-in ones.
  const bytecode::MethodInfo* info = nullptr;
  std::vector<JavaKind> kinds;
  // Holds the name and descriptor of one that has no class file.
  std::string text;
  // Null until it is installed or called.
  MethodRecord* record = nullptr;
  std::weak_ptr<const MethodCode> installed;
  // It and all that it calls have passed Admit.
  bool is_admitted = false;

  std::string PrettyName() const;
};

struct Class : host::Class {
  std::unique_ptr<bytecode::ClassFile> owned_file;
  // Null for a class that the user defined, which never has an instance.
  const ClassRecord* record = nullptr;
  std::vector<Method*> methods;

  bool is_throwable() const { return instance_size == sizeof(ThrowableObject); }
};

struct StringConstant : host::Object {
  StringObject object;
};

class BareHost final : public host::Host {
 public:
  static absl::StatusOr<std::shared_ptr<BareHost>> Create(host::Target target);
  ~BareHost() override;

  // Parses a class file. Its methods are verified when they are first compiled.
  absl::StatusOr<const Class*> Define(std::vector<uint8_t> class_bytes);
  // A static method with no bytecode, as the root of a graph that is built directly.
  absl::StatusOr<Method*> Declare(absl::string_view name, absl::string_view descriptor);
  // By "pkg.Class::name", with a descriptor after it where the name is overloaded.
  absl::StatusOr<Method*> Find(absl::string_view pattern);

  // The method of a member reference in `caller`, or why there is none.
  absl::StatusOr<Method*> Resolve(const Method& caller, int pool_index);
  // Object, String, a standard exception or an array of primitives; else null.
  const Class* BuiltIn(absl::string_view name) const;
  // Null if there is no room for another.
  MethodRecord* RecordOf(Method& method);

  // Where installed code is made known to profilers and debuggers. Null by default.
  const code::CodeNames* code_names() const { return code_names_.get(); }
  void set_code_names(std::unique_ptr<code::CodeNames> names) { code_names_ = std::move(names); }

  host::Target target() const { return target_; }
  code::CodeMemory& code_memory() const { return *code_memory_; }

  const host::Layout& layout() const override;
  host::Capabilities capabilities() const override { return {}; }
  const host::Class* ResolveClass(const host::Method& method, int bci) override;
  const host::Field* ResolveField(const host::Method&, int) override { return nullptr; }
  std::optional<host::CallLink> ResolveCall(const host::Method& method, int bci) override;
  std::optional<host::Constant> ResolveConstant(const host::Method& method, int bci) override;
  const host::Class* ResolveCatchType(const host::Method& method, int constant_pool_index) override;
  const host::Class* FindClass(absl::string_view name, const host::Class* context) override;
  const host::Field* FindField(const host::Class&, absl::string_view) override { return nullptr; }
  const host::Method* FindMethod(const host::Class& klass, absl::string_view name,
                                 absl::string_view descriptor) override;
  const host::Class* ArrayOf(const host::Class&) override { return nullptr; }
  const host::Class* PrimitiveArrayOf(JavaKind element) override;
  const host::Method* SelectMethod(const host::Class&, const host::Method& resolved) override {
    return &resolved;
  }
  bool IsInitialized(const host::Class&) override { return true; }

 private:
  BareHost(host::Target target, std::unique_ptr<code::CodeMemory> code_memory, uint8_t* low_memory);

  template <typename Record>
  Record* NewRecord();
  Class& AddClass(absl::string_view name, const Class* super);
  Class& AddBuiltIn(absl::string_view name, const Class* super);
  Method& AddMethod(Class& holder, absl::string_view name, absl::string_view descriptor, bool is_static);
  Method& AddNativeMethod(Class& holder, absl::string_view name, absl::string_view descriptor,
                          bool is_static);
  Method* LookUp(absl::string_view class_name, absl::string_view name, absl::string_view descriptor);
  Method* AddBuiltInMethod(Class& holder, absl::string_view name, absl::string_view descriptor);
  Class* ClassNamed(absl::string_view name) const;

  const host::Target target_;
  const std::unique_ptr<code::CodeMemory> code_memory_;
  std::unique_ptr<code::CodeNames> code_names_;
  uint8_t* const low_memory_;
  size_t low_memory_used_ = 0;
  std::deque<Class> classes_;
  std::deque<Method> methods_;
  // Running code reads the first, so it never changes after the constructor.
  absl::flat_hash_map<absl::string_view, Class*> built_ins_;
  absl::flat_hash_map<absl::string_view, Class*> others_;
  std::map<absl::string_view, StringConstant> strings_;
};

}  // namespace fathom::bare
