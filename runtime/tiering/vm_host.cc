#include "runtime/tiering/vm_host.h"
#include "runtime/flags.h"

#include <algorithm>
#include <cstddef>

#include "compiler/bytecode/bytecode_stream.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/classes/host_layout.h"
#include "runtime/classes/linkers.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/resolution.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/privileged_calls.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/mark_word.h"
#include "runtime/threads/safepoint.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/method_history.h"
#include "runtime/tiering/policy.h"

// Thread has no virtual base, which is all that offsetof needs in practice.
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace fathom::vm {
namespace {

host::Layout MakeLayout() {
  host::Layout layout;
  layout.reference_shift = kReferenceShift;
  layout.object_class = kClassOffset;
  layout.array_length = kArrayLengthOffset;
  layout.array_data = kArrayDataOffset;
  // Every space of the heap is followed by another, or by slack.
  layout.readable_after_array = 64;
  layout.object_hash = kMarkOffset;
  layout.hash_tag = MarkWord::kHashedTag;
  layout.hash_shift = MarkWord::kPayloadShift;
  layout.hash_spares = MarkWord::kAgeMask;
  DescribeClassLayout(layout);
  layout.thread_stack_limit = offsetof(Thread, stack_limit);
  layout.thread_pending_exception = offsetof(Thread, pending_exception);
  layout.thread_object = offsetof(Thread, object);
  layout.thread_buffer_top = offsetof(Thread, buffer_top);
  layout.thread_buffer_end = offsetof(Thread, buffer_end);
  // Under stress every allocation must reach the runtime.
  layout.thread_buffer_limit = flags.gc_stress ? layout.thread_buffer_end : offsetof(Thread, buffer_limit);
  layout.thread_hash_seed = offsetof(Thread, hash_seed);
  layout.thread_runtime_arguments = offsetof(Thread, runtime_arguments);
  layout.thread_runtime_stubs = offsetof(Thread, runtime_stubs);
  layout.thread_card_table = offsetof(Thread, card_table);
  layout.card_shift = kCardShift;
  return layout;
}

int PoolIndexAt(const host::Method& method, int bci) {
  return bytecode::Instruction(method.code->bytes, bci).pool_index();
}

}  // namespace

VmHost::VmHost(Thread* thread, const Method* root)
    : thread_(thread), scope_(thread), times_forgotten_(MethodHistory::times_forgotten()) {
  Pinned(root->owner());
}

VmHost::~VmHost() { CodeCache::Get().Unpin(spaces_); }

// What a class's constant pool resolves to lives as long as the class, and needs no pin of its own.
Class* VmHost::Pinned(Class* klass) {
  if (klass == nullptr) return nullptr;
  MetadataSpace& space = klass->space();
  if (!space.is_permanent() && std::ranges::find(spaces_, &space) == spaces_.end()) {
    CodeCache::Get().Pin(space);
    spaces_.push_back(&space);
  }
  return klass;
}

Method* VmHost::Pinned(Method* method) {
  if (method != nullptr) Pinned(method->owner());
  return method;
}

const host::Object* VmHost::ObjectOf(Ref object) {
  if (object.is_null()) return nullptr;
  const int64_t collections =
      YoungCollectionStatistics().collections + FullCollectionStatistics().collections;
  if (std::exchange(collections_, collections) != collections) {
    objects_by_address_.clear();
    for (const Object& known : objects_) objects_by_address_[known.handle->bits()] = &known;
  }
  const Object*& record = objects_by_address_[object.bits()];
  if (record != nullptr) return record;
  Object& made = objects_.emplace_back();
  made.handle = thread_->NewHandle(object);
  made.klass = Pinned(object.klass());
  if (made.klass->is_array()) made.length = object.length();
  if (object.klass()->shape.kind == Shape::Kind::kMirror) made.mirrored = Pinned(MirroredClass(object));
  return record = &made;
}

host::Constant VmHost::ConstantOf(JavaKind kind, Value value) {
  if (kind == JavaKind::kReference) return {.kind = kind, .object = ObjectOf(value.AsRef())};
  if (kind == JavaKind::kFloat) return {.kind = kind, .bits = static_cast<uint32_t>(value.bits)};
  return {.kind = kind, .bits = SlotCount(kind) == 2 ? value.AsLong() : value.AsInt()};
}

const host::Layout& VmHost::layout() const {
  static const host::Layout layout = MakeLayout();
  return layout;
}

host::Capabilities VmHost::capabilities() const {
  return {.deoptimization = true, .safepoints = true, .implicit_null_checks = true};
}

const host::Class* VmHost::ResolveClass(const host::Method& method, int bci) {
  return ResolveCatchType(method, PoolIndexAt(method, bci));
}

const host::Field* VmHost::ResolveField(const host::Method& method, int bci) {
  const JavaRegion region(thread_);
  return ResolveFieldSite(nullptr, Method::From(&method), bci);
}

std::optional<host::CallLink> VmHost::ResolveCall(const host::Method& method, int bci) {
  const JavaRegion region(thread_);
  const std::optional<CallSiteLink> link = ResolveCallSite(nullptr, Method::From(&method), bci);
  if (!link) return std::nullopt;
  return host::CallLink{.method = Pinned(link->method),
                        .named_class = link->named_class,
                        .appendix = link->appendix == nullptr ? nullptr : ObjectOf(*link->appendix),
                        .selector = link->selector};
}

std::optional<host::Constant> VmHost::ResolveConstant(const host::Method& method, int bci) {
  const JavaRegion region(thread_);
  const int index = PoolIndexAt(method, bci);
  const bytecode::ConstantPool& pool = *method.code->pool;
  // Making a string runs no Java code.
  Thread* const maker = pool.tag(index) == bytecode::Tag::kString ? thread_ : nullptr;
  const std::optional<Value> value = ResolveConstantAt(maker, Class::From(method.holder), index);
  thread_->TakeException();
  if (!value) return std::nullopt;
  return ConstantOf(KindOfConstant(pool, index), *value);
}

const host::Class* VmHost::ResolveCatchType(const host::Method& method, int constant_pool_index) {
  const JavaRegion region(thread_);
  return ResolveClassAt(nullptr, Class::From(method.holder), constant_pool_index);
}

const host::Class* VmHost::FindClass(absl::string_view name, const host::Class* context) {
  const JavaRegion region(thread_);
  return Pinned(
      FindLoadedClass(context == nullptr ? ClassLoader::Boot() : Class::From(context)->loader, name));
}

const host::Field* VmHost::FindField(const host::Class& klass, absl::string_view name) {
  return LookUpField(Class::From(&klass), name);
}

const host::Method* VmHost::FindMethod(const host::Class& klass, absl::string_view name,
                                       absl::string_view descriptor) {
  return LookUpMethod(Class::From(&klass), name, descriptor);
}

const host::Class* VmHost::ArrayOf(const host::Class& component) {
  constexpr size_t kMaxDimensions = 255;
  if (Class* known = Class::At(Class::From(&component)->array_class)) return known;
  if (component.name.find_first_not_of('[') >= kMaxDimensions) return nullptr;
  const JavaRegion region(thread_);
  const Class* made = ArrayClassOf(thread_, Class::From(&component));
  thread_->TakeException();
  return made;
}

const host::Class* VmHost::PrimitiveArrayOf(JavaKind element) { return PrimitiveArrayClass(element); }

const host::Method* VmHost::SelectMethod(const host::Class& receiver, const host::Method& resolved) {
  Class* klass = Class::From(&receiver);
  if (!klass->IsSubtypeOf(Class::From(resolved.holder))) return nullptr;
  const JavaRegion region(thread_);
  Method* selected = vm::SelectMethod(klass, Method::From(&resolved));
  return IsSelectionFailure(selected) ? nullptr : selected;
}

bool VmHost::IsInitialized(const host::Class& klass) {
  return Class::From(&klass)->is_initialized.load(std::memory_order_acquire);
}

const host::Object* VmHost::MirrorOf(const host::Class& klass) {
  const JavaRegion region(thread_);
  return ObjectOf(Class::From(&klass)->mirror);
}

std::optional<host::Constant> VmHost::ReadField(const host::Object& object, const host::Field& field) {
  const bool has_field =
      field.is_static ? object.mirrored == field.holder : object.klass->IsSubtypeOf(*field.holder);
  if (!has_field) return std::nullopt;
  const JavaRegion region(thread_);
  return ConstantOf(field.kind, LoadValue(RefOf(&object), field.offset, field.kind));
}

std::optional<host::Constant> VmHost::ReadElement(const host::Object& array, int32_t index) {
  if (index < 0 || index >= array.length) return std::nullopt;
  const JavaKind kind = array.klass->element_kind;
  const JavaRegion region(thread_);
  return ConstantOf(kind,
                    LoadValue(RefOf(&array), kArrayDataOffset + (int64_t{index} << SizeLog2(kind)), kind));
}

std::optional<host::CallLink> VmHost::MemberNameTarget(const host::Object& member_name) {
  if (member_name.klass != known_classes.member_name) return std::nullopt;
  const JavaRegion region(thread_);
  Method* method = Pinned(MethodOfMemberName(RefOf(&member_name)));
  if (method == nullptr) return std::nullopt;
  const bool has_selector = !method->is_statically_bound && method->vtable_offset == 0;
  return host::CallLink{
      .method = method, .named_class = method->holder, .selector = has_selector ? SelectorOf(method) : 0};
}

const host::Method* VmHost::UniqueTarget(const host::Class& klass, const host::Method& resolved) {
  const JavaRegion region(thread_);
  return Pinned(vm::UniqueTarget(Class::From(&klass), Method::From(&resolved)));
}

const host::Class* VmHost::UniqueConcreteSubclass(const host::Class& klass) {
  const JavaRegion region(thread_);
  return Pinned(vm::UniqueConcreteSubclass(Class::From(&klass)));
}

const host::Profile* VmHost::ProfileOf(const host::Method& method, bool create) {
  if (create) {
    const JavaRegion region(thread_);
    return &MethodHistory::Of(Method::From(&method)).MakeProfile();
  }
  const MethodHistory* history = MethodHistory::Find(Method::From(&method));
  return history == nullptr ? nullptr : history->profile.load();
}

const host::Class* VmHost::ClassAt(uint32_t address) {
  const JavaRegion region(thread_);
  // The compiler read the address in the safe state, and its class may have been unloaded since.
  if (address == 0 || MethodHistory::times_forgotten() != times_forgotten_) return nullptr;
  return Pinned(Class::At(address));
}

bool VmHost::HasFailed(const host::Method& method, int bci, host::Failure failure) {
  const MethodHistory* history = MethodHistory::Find(Method::From(&method));
  return history != nullptr && history->HasFailed(bci, failure);
}

uint32_t VmHost::OptimizedCodeSize(const host::Method& method) {
  const MethodHistory* history = MethodHistory::Find(Method::From(&method));
  return history == nullptr ? 0 : history->optimized_size.load();
}

host::InlineDirective VmHost::InlineDirectiveFor(const host::Method& method) {
  if (!MayInline(*Method::From(&method))) return host::InlineDirective::kNever;
  return CompileCommands::Get().InlineDirectiveFor(method);
}

}  // namespace fathom::vm
