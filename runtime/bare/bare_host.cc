#include "runtime/bare/bare_host.h"

#include <sys/mman.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/support/status_macros.h"
#include "compiler/support/suggest.h"
#include "intrinsics/table.h"
#include "runtime/bare/thread.h"

namespace fathom::bare {
namespace {

using bytecode::Tag;

constexpr size_t kLowMemoryBytes = 256 << 10;
constexpr size_t kCodeBytes = 64 << 20;
constexpr absl::string_view kObject = "java/lang/Object";
constexpr absl::string_view kString = "java/lang/String";
constexpr absl::string_view kDeclared = "Graph";

// By JavaKind.
constexpr absl::string_view kArrays[] = {"[Z", "[B", "[C", "[S", "[I", "[J", "[F", "[D"};

// Each with its superclass, which comes earlier.
constexpr std::pair<absl::string_view, absl::string_view> kExceptions[] = {
    {"java/lang/Throwable", kObject},
    {"java/lang/Error", "java/lang/Throwable"},
    {"java/lang/VirtualMachineError", "java/lang/Error"},
    {"java/lang/StackOverflowError", "java/lang/VirtualMachineError"},
    {"java/lang/Exception", "java/lang/Throwable"},
    {"java/lang/RuntimeException", "java/lang/Exception"},
    {"java/lang/ArithmeticException", "java/lang/RuntimeException"},
    {"java/lang/ArrayStoreException", "java/lang/RuntimeException"},
    {"java/lang/ClassCastException", "java/lang/RuntimeException"},
    {"java/lang/IllegalArgumentException", "java/lang/RuntimeException"},
    {"java/lang/IllegalStateException", "java/lang/RuntimeException"},
    {"java/lang/IndexOutOfBoundsException", "java/lang/RuntimeException"},
    {"java/lang/NegativeArraySizeException", "java/lang/RuntimeException"},
    {"java/lang/NullPointerException", "java/lang/RuntimeException"},
    {"java/lang/UnsupportedOperationException", "java/lang/RuntimeException"},
    {"java/lang/ArrayIndexOutOfBoundsException", "java/lang/IndexOutOfBoundsException"},
    {"java/lang/NumberFormatException", "java/lang/IllegalArgumentException"},
};
static_assert(2 + std::size(kArrays) + std::size(kExceptions) <= ClassRecord::kMaxBuiltIns);

// The classes whose intrinsics are declared, as far as they take and yield only primitives.
constexpr absl::string_view kIntrinsicHolders[] = {
    "java/lang/Math",      "java/lang/StrictMath", "java/lang/Integer", "java/lang/Long",  "java/lang/Short",
    "java/lang/Character", "java/lang/Float",      "java/lang/Double",  "java/lang/System"};

int PoolIndexAt(const host::Method& method, int bci) {
  return bytecode::Instruction(method.code->bytes, bci).pool_index();
}

absl::string_view NestOf(const bytecode::ClassFile& file) {
  return file.nest_host_index == 0 ? file.name : file.pool.ClassNameAt(file.nest_host_index);
}

}  // namespace

std::string Method::PrettyName() const { return bytecode::FullNameOf(*this); }

absl::StatusOr<std::shared_ptr<BareHost>> BareHost::Create(host::Target target) {
  ASSIGN_OR_RETURN(std::unique_ptr<code::CodeMemory> code_memory, code::CodeMemory::Create(kCodeBytes));
  void* const low_memory =
      mmap(nullptr, kLowMemoryBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (low_memory == MAP_FAILED) return absl::ResourceExhaustedError("no address space is left below 2 GB");
  return std::shared_ptr<BareHost>(
      new BareHost(target, std::move(code_memory), static_cast<uint8_t*>(low_memory)));
}

BareHost::BareHost(host::Target target, std::unique_ptr<code::CodeMemory> code_memory, uint8_t* low_memory)
    : target_(target), code_memory_(std::move(code_memory)), low_memory_(low_memory) {
  const Class* const object = &AddBuiltIn(kObject, nullptr);
  AddBuiltIn(kString, object).is_final = true;
  for (absl::string_view name : kArrays) AddBuiltIn(name, object).is_final = true;
  for (const auto& [name, super] : kExceptions) {
    AddBuiltIn(name, BuiltIn(super)).instance_size = sizeof(ThrowableObject);
  }
  for (absl::string_view name : kIntrinsicHolders) others_[name] = &AddClass(name, object);
}

BareHost::~BareHost() { munmap(low_memory_, kLowMemoryBytes); }

template <typename Record>
Record* BareHost::NewRecord() {
  if (low_memory_used_ + sizeof(Record) > kLowMemoryBytes) return nullptr;
  return new (low_memory_ + std::exchange(low_memory_used_, low_memory_used_ + sizeof(Record))) Record();
}

Class& BareHost::AddClass(absl::string_view name, const Class* super) {
  Class& klass = classes_.emplace_back();
  klass.name = name;
  klass.super = super;
  return klass;
}

Class& BareHost::AddBuiltIn(absl::string_view name, const Class* super) {
  Class& klass = AddClass(name, super);
  klass.display_index = super == nullptr ? 0 : super->display_index + 1;
  klass.supertype_hash = static_cast<uint32_t>(built_ins_.size());
  if (name[0] == '[') klass.element_kind = KindOfDescriptor(name[1]);

  ClassRecord& record = *NewRecord<ClassRecord>();
  if (super != nullptr) {
    record = *super->record;
    record.super = super->record->address();
  }
  record.klass = &klass;
  record.element_kind = klass.element_kind;
  record.supertype_hash = klass.supertype_hash;
  record.supertypes = record.address() + offsetof(ClassRecord, supertype_table);
  record.display[klass.display_index] = record.supertype_table[klass.supertype_hash] = record.address();
  klass.record = &record;
  return *(built_ins_[name] = &klass);
}

Method& BareHost::AddMethod(Class& holder, absl::string_view name, absl::string_view descriptor,
                            bool is_static) {
  Method& method = methods_.emplace_back();
  method.holder = &holder;
  method.name = name;
  method.descriptor = descriptor;
  method.kinds = bytecode::ParameterKinds(descriptor, !is_static);
  method.parameters = method.kinds;
  method.result = bytecode::ReturnKind(descriptor);
  method.is_static = is_static;
  method.is_statically_bound = true;
  holder.methods.push_back(&method);
  return method;
}

Method& BareHost::AddNativeMethod(Class& holder, absl::string_view name, absl::string_view descriptor,
                                  bool is_static) {
  Method& method = AddMethod(holder, name, descriptor, is_static);
  method.text = absl::StrCat(name, descriptor);
  method.name = absl::string_view(method.text).substr(0, name.size());
  method.descriptor = absl::string_view(method.text).substr(name.size());
  method.is_native = method.is_admitted = true;
  return method;
}

absl::StatusOr<const Class*> BareHost::Define(std::vector<uint8_t> class_bytes) {
  ASSIGN_OR_RETURN(std::unique_ptr<bytecode::ClassFile> file,
                   bytecode::ClassFile::Parse(std::move(class_bytes)));
  if (ClassNamed(file->name) != nullptr) {
    return absl::AlreadyExistsError(
        absl::StrCat("class ", bytecode::ExternalName(file->name), " is already defined"));
  }
  Class& klass = AddClass(file->name, BuiltIn(kObject));
  klass.file = file.get();
  klass.is_interface = file->Is(bytecode::kAccInterface);
  for (const bytecode::MethodInfo& info : file->methods) {
    Method& method = AddMethod(klass, info.name, info.descriptor, info.Is(bytecode::kAccStatic));
    method.info = &info;
    method.code = info.has_code() ? &info.code : nullptr;
    method.is_synchronized = info.Is(bytecode::kAccSynchronized);
  }
  klass.owned_file = std::move(file);
  return others_[klass.name] = &klass;
}

absl::StatusOr<Method*> BareHost::Declare(absl::string_view name, absl::string_view descriptor) {
  if (!bytecode::IsValidMethodDescriptor(descriptor) || bytecode::ParameterSlots(descriptor) > 255) {
    return absl::InvalidArgumentError(absl::StrCat("'", descriptor, "' is not a method descriptor"));
  }
  Class*& holder = others_[kDeclared];
  if (holder == nullptr) holder = &AddClass(kDeclared, BuiltIn(kObject));
  return &AddNativeMethod(*holder, name, descriptor, true);
}

absl::StatusOr<Method*> BareHost::Find(absl::string_view pattern) {
  ASSIGN_OR_RETURN(const bytecode::MethodName wanted, bytecode::MethodName::Parse(pattern));
  const Class* const klass = ClassNamed(wanted.holder);
  if (klass == nullptr || klass->file == nullptr) {
    std::vector<std::string> names;
    for (const Class& each : classes_) {
      if (each.file != nullptr) names.push_back(bytecode::ExternalName(each.name));
    }
    const std::string name = bytecode::ExternalName(wanted.holder);
    return absl::NotFoundError(
        absl::StrCat("no class ", name, " is defined", DidYouMean(NearMatches(name, names))));
  }
  ASSIGN_OR_RETURN(const bytecode::MethodInfo* info, wanted.FindIn(*klass->file));
  return klass->methods[info - klass->file->methods.data()];
}

const Class* BareHost::BuiltIn(absl::string_view name) const {
  const auto found = built_ins_.find(name);
  return found == built_ins_.end() ? nullptr : found->second;
}

Class* BareHost::ClassNamed(absl::string_view name) const {
  for (const auto* table : {&built_ins_, &others_}) {
    if (const auto found = table->find(name); found != table->end()) return found->second;
  }
  return nullptr;
}

MethodRecord* BareHost::RecordOf(Method& method) {
  if (method.record == nullptr) method.record = NewRecord<MethodRecord>();
  return method.record;
}

// The built-in methods are made when they are first named, which keeps a new host cheap.
Method* BareHost::AddBuiltInMethod(Class& holder, absl::string_view name, absl::string_view descriptor) {
  if (holder.is_throwable()) {
    const bool takes_message =
        descriptor == "(Ljava/lang/String;)V" || descriptor == "(Ljava/lang/String;Ljava/lang/Throwable;)V";
    if (name != "<init>" || !(takes_message || descriptor == "()V")) return nullptr;
    Method& constructor = AddNativeMethod(holder, name, descriptor, false);
    if (MethodRecord* record = RecordOf(constructor)) record->entry = ConstructorEntry(takes_message);
    return &constructor;
  }
  const host::IntrinsicId id = intrinsics::FindIntrinsic(holder.name, name, descriptor);
  const bool takes_objects = absl::StrContains(descriptor, ';') && name != "arraycopy";
  if (id == host::kNoIntrinsic || holder.record != nullptr || takes_objects ||
      absl::StartsWith(descriptor, "()")) {
    return nullptr;
  }
  Method& method = AddNativeMethod(holder, name, descriptor, true);
  method.intrinsic = id;
  return &method;
}

Method* BareHost::LookUp(absl::string_view class_name, absl::string_view name, absl::string_view descriptor) {
  // The count ends the walk through a circular hierarchy.
  for (size_t steps = 0; steps < classes_.size(); ++steps) {
    Class* const klass = ClassNamed(class_name);
    if (klass == nullptr) break;
    for (Method* method : klass->methods) {
      if (method->name == name && method->descriptor == descriptor) return method;
    }
    if (klass->file == nullptr) return AddBuiltInMethod(*klass, name, descriptor);
    class_name = klass->file->super_name;
  }
  return nullptr;
}

absl::StatusOr<Method*> BareHost::Resolve(const Method& caller, int pool_index) {
  const bytecode::MemberRef member = caller.code->pool->MemberAt(pool_index);
  Method* const method = LookUp(member.class_name, member.name, member.descriptor);
  if (method == nullptr) {
    if (absl::StartsWith(member.class_name, "java/")) return absl::NotFoundError("this host has no JDK");
    return absl::NotFoundError(ClassNamed(member.class_name) == nullptr ? "its class is not defined"
                                                                        : "there is no such method");
  }
  if (method->info != nullptr && method->info->Is(bytecode::kAccPrivate) &&
      NestOf(*method->holder->file) != NestOf(*caller.holder->file)) {
    return absl::PermissionDeniedError("the method is private");
  }
  return method;
}

const host::Layout& BareHost::layout() const { return BareLayout(); }

const host::Class* BareHost::ResolveClass(const host::Method& method, int bci) {
  return ResolveCatchType(method, PoolIndexAt(method, bci));
}

const host::Class* BareHost::ResolveCatchType(const host::Method& method, int constant_pool_index) {
  return BuiltIn(method.code->pool->ClassNameAt(constant_pool_index));
}

std::optional<host::CallLink> BareHost::ResolveCall(const host::Method& method, int bci) {
  const absl::StatusOr<Method*> callee =
      Resolve(static_cast<const Method&>(method), PoolIndexAt(method, bci));
  if (!callee.ok()) return std::nullopt;
  return host::CallLink{.method = *callee, .named_class = (*callee)->holder};
}

std::optional<host::Constant> BareHost::ResolveConstant(const host::Method& method, int bci) {
  const bytecode::ConstantPool& pool = *method.code->pool;
  const int index = PoolIndexAt(method, bci);
  switch (pool.tag(index)) {
    case Tag::kInteger: return host::Constant{JavaKind::kInt, pool.IntAt(index)};
    case Tag::kFloat: return host::Constant{JavaKind::kFloat, static_cast<uint32_t>(pool.IntAt(index))};
    case Tag::kLong: return host::Constant{JavaKind::kLong, pool.LongAt(index)};
    case Tag::kDouble: return host::Constant{JavaKind::kDouble, pool.LongAt(index)};
    case Tag::kString: {
      const Class* const string = BuiltIn(kString);
      const StringConstant constant{{.klass = string},
                                    {{string->record->address(), 0}, pool.StringAt(index)}};
      return host::Constant{JavaKind::kReference, 0,
                            &strings_.try_emplace(constant.object.text, constant).first->second};
    }
    default: return std::nullopt;
  }
}

const host::Class* BareHost::FindClass(absl::string_view name, const host::Class*) {
  return ClassNamed(name);
}

const host::Method* BareHost::FindMethod(const host::Class& klass, absl::string_view name,
                                         absl::string_view descriptor) {
  const Method* const method = LookUp(klass.name, name, descriptor);
  return method != nullptr && method->is_admitted ? method : nullptr;
}

const host::Class* BareHost::PrimitiveArrayOf(JavaKind element) {
  return BuiltIn(kArrays[static_cast<int>(element)]);
}

}  // namespace fathom::bare
