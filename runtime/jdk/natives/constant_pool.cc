// jdk.internal.reflect.ConstantPool, through which annotations are parsed. Its token is the class's mirror.
#include <array>
#include <initializer_list>
#include <string>

#include "compiler/bytecode/class_file.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/resolution.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/reflection.h"

namespace fathom::vm {
namespace {

using bytecode::ConstantPool;
using bytecode::Tag;

constexpr char kPoolClass[] = "jdk/internal/reflect/ConstantPool";
constinit const JdkField<Ref> kToken(kPoolClass, "constantPoolOop");

Ref GetConstantPool(Thread* thread, Class* klass) {
  if (klass == nullptr || klass->file == nullptr) return nullptr;
  const Ref pool = AllocateJdkObject(thread, kPoolClass);
  if (pool) kToken.Set(pool, klass->mirror);
  return pool;
}

// The class's pool, if its entry `index` has one of the tags or none is given. Otherwise it throws.
const ConstantPool* PoolWith(Thread* thread, const Class* klass, int32_t index,
                             std::initializer_list<Tag> tags) {
  const ConstantPool& pool = klass->file->pool;
  if (index <= 0 || index >= pool.size()) {
    return Throw(thread, kIllegalArgumentException, "Constant pool index out of bounds");
  }
  if (tags.size() != 0 && std::find(tags.begin(), tags.end(), pool.tag(index)) == tags.end()) {
    return Throw(thread, kIllegalArgumentException, "Wrong type at constant pool index");
  }
  return &pool;
}

const ConstantPool* PoolWithMember(Thread* thread, const Class* klass, int32_t index) {
  return PoolWith(thread, klass, index, {Tag::kFieldref, Tag::kMethodref, Tag::kInterfaceMethodref});
}

int32_t GetSize(Thread*, Ref, Class* klass) { return klass->file->pool.size(); }

int8_t GetTag(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {});
  return pool == nullptr ? 0 : static_cast<int8_t>(pool->tag(index));
}

template <Tag kTag, auto kRead>
auto GetNumber(Thread* thread, Ref, Class* klass, int32_t index)
    -> decltype((klass->file->pool.*kRead)(index)) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {kTag});
  return pool == nullptr ? 0 : (pool->*kRead)(index);
}

Ref GetUtf8(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {Tag::kUtf8});
  return pool == nullptr ? nullptr : NewString(thread, pool->Utf8At(index));
}

Ref GetString(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {Tag::kString});
  return pool == nullptr ? nullptr : InternString(thread, pool->StringAt(index));
}

template <bool kLoads>
Class* GetClass(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {Tag::kClass});
  if (pool == nullptr) return nullptr;
  return kLoads ? ResolveClassAt(thread, klass, index) : klass->loader->FindLoaded(pool->ClassNameAt(index));
}

template <bool kLoads>
Ref GetMethod(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {Tag::kMethodref, Tag::kInterfaceMethodref});
  Class* holder = pool == nullptr ? nullptr : GetClass<kLoads>(thread, {}, klass, pool->FirstIndex(index));
  if (holder == nullptr) return nullptr;
  Method* method = holder->DeclaredMethod(pool->MemberAt(index).name, pool->DescriptorAt(index));
  if (method == nullptr) {
    return Throw(thread, "java/lang/RuntimeException", "Unable to look up method in target class");
  }
  return Reflect(thread, method);
}

template <bool kLoads>
Ref GetField(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {Tag::kFieldref});
  Class* holder = pool == nullptr ? nullptr : GetClass<kLoads>(thread, {}, klass, pool->FirstIndex(index));
  if (holder == nullptr) return nullptr;
  Field* field = LookUpField(holder, pool->MemberAt(index).name, pool->DescriptorAt(index));
  if (field == nullptr || field->is_injected()) {
    return Throw(thread, "java/lang/RuntimeException", "Unable to look up field in target class");
  }
  return Reflect(thread, field);
}

int32_t GetClassIndex(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWithMember(thread, klass, index);
  return pool == nullptr ? 0 : pool->FirstIndex(index);
}

int32_t GetNameAndTypeIndex(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(
      thread, klass, index, {Tag::kFieldref, Tag::kMethodref, Tag::kInterfaceMethodref, Tag::kInvokeDynamic});
  return pool == nullptr ? 0 : pool->SecondIndex(index);
}

Ref GetMemberTexts(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWithMember(thread, klass, index);
  if (pool == nullptr) return nullptr;
  const bytecode::MemberRef member = pool->MemberAt(index);
  return MakeStringArray(thread, std::array{std::string(member.class_name), std::string(member.name),
                                            std::string(member.descriptor)});
}

Ref GetNameAndTypeTexts(Thread* thread, Ref, Class* klass, int32_t index) {
  const ConstantPool* pool = PoolWith(thread, klass, index, {Tag::kNameAndType});
  if (pool == nullptr) return nullptr;
  const auto [name, descriptor] = pool->NameAndTypeAt(index);
  return MakeStringArray(thread, std::array{std::string(name), std::string(descriptor)});
}

}  // namespace

std::span<const Native> ConstantPoolNatives() {
#define POOL(name) "jdk/internal/reflect/ConstantPool.get" name "0", "JVM_ConstantPoolGet" name
  static const Native kNatives[] = {
      Bind<GetConstantPool>("java/lang/Class.getConstantPool", "JVM_GetClassConstantPool"),
      Bind<GetSize>(POOL("Size")),
      Bind<GetTag>(POOL("TagAt")),
      Bind<GetNumber<Tag::kInteger, &ConstantPool::IntAt>>(POOL("IntAt")),
      Bind<GetNumber<Tag::kLong, &ConstantPool::LongAt>>(POOL("LongAt")),
      Bind<GetNumber<Tag::kFloat, &ConstantPool::FloatAt>>(POOL("FloatAt")),
      Bind<GetNumber<Tag::kDouble, &ConstantPool::DoubleAt>>(POOL("DoubleAt")),
      Bind<GetUtf8>(POOL("UTF8At")),
      Bind<GetString>(POOL("StringAt")),
      Bind<GetClass<true>>(POOL("ClassAt")),
      Bind<GetClass<false>>(POOL("ClassAtIfLoaded")),
      Bind<GetMethod<true>>(POOL("MethodAt")),
      Bind<GetMethod<false>>(POOL("MethodAtIfLoaded")),
      Bind<GetField<true>>(POOL("FieldAt")),
      Bind<GetField<false>>(POOL("FieldAtIfLoaded")),
      Bind<GetClassIndex>(POOL("ClassRefIndexAt")),
      Bind<GetNameAndTypeIndex>(POOL("NameAndTypeRefIndexAt")),
      Bind<GetMemberTexts>(POOL("MemberRefInfoAt")),
      Bind<GetNameAndTypeTexts>(POOL("NameAndTypeRefInfoAt")),
  };
#undef POOL
  return kNatives;
}

}  // namespace fathom::vm
