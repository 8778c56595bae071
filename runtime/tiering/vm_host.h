// The VM as the compiler sees it, for one compilation.
//
// The compiler runs in the safe state, so the collector never waits for it. Each question that touches the
// heap or the class tables enters the Java state for as long as it takes.
#pragma once

#include <deque>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/host/host.h"
#include "runtime/classes/class.h"
#include "runtime/classes/value.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// It is made and destroyed in the Java state.
class VmHost final : public host::Host {
 public:
  VmHost(Thread* thread, const Method* root);
  ~VmHost() override;

  // In the Java state.
  static Ref RefOf(const host::Object* object) { return *static_cast<const Object*>(object)->handle; }
  // Those that may die, among the spaces of the classes that the compiler was shown. They are pinned
  // meanwhile.
  const std::vector<MetadataSpace*>& spaces() const { return spaces_; }

  const host::Layout& layout() const override;
  host::Capabilities capabilities() const override;

  const host::Class* ResolveClass(const host::Method& method, int bci) override;
  const host::Field* ResolveField(const host::Method& method, int bci) override;
  std::optional<host::CallLink> ResolveCall(const host::Method& method, int bci) override;
  std::optional<host::Constant> ResolveConstant(const host::Method& method, int bci) override;
  const host::Class* ResolveCatchType(const host::Method& method, int constant_pool_index) override;

  const host::Class* FindClass(absl::string_view name, const host::Class* context) override;
  const host::Field* FindField(const host::Class& klass, absl::string_view name) override;
  const host::Method* FindMethod(const host::Class& klass, absl::string_view name,
                                 absl::string_view descriptor) override;
  const host::Class* ArrayOf(const host::Class& component) override;
  const host::Class* PrimitiveArrayOf(JavaKind element) override;
  const host::Method* SelectMethod(const host::Class& receiver, const host::Method& resolved) override;
  bool IsInitialized(const host::Class& klass) override;

  const host::Object* MirrorOf(const host::Class& klass) override;
  std::optional<host::Constant> ReadField(const host::Object& object, const host::Field& field) override;
  std::optional<host::Constant> ReadElement(const host::Object& array, int32_t index) override;
  std::optional<host::CallLink> MemberNameTarget(const host::Object& member_name) override;

  const host::Method* UniqueTarget(const host::Class& klass, const host::Method& resolved) override;
  const host::Class* UniqueConcreteSubclass(const host::Class& klass) override;

  const host::Profile* ProfileOf(const host::Method& method, bool create) override;
  const host::Class* ClassAt(uint32_t address) override;
  bool HasFailed(const host::Method& method, int bci, host::Failure failure) override;
  uint32_t OptimizedCodeSize(const host::Method& method) override;
  host::InlineDirective InlineDirectiveFor(const host::Method& method) override;

 private:
  struct Object : host::Object {
    Handle handle;
  };

  // These pass null through.
  Class* Pinned(Class* klass);
  Method* Pinned(Method* method);
  const host::Object* ObjectOf(Ref object);

  host::Constant ConstantOf(JavaKind kind, Value value);

  Thread* const thread_;
  const HandleScope scope_;
  std::vector<MetadataSpace*> spaces_;
  std::deque<Object> objects_;
  // By reference, so it is rebuilt after a collection.
  absl::flat_hash_map<uint32_t, const Object*> objects_by_address_;
  int64_t collections_ = 0;
  const uint64_t times_forgotten_;
};

}  // namespace fathom::vm
