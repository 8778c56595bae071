#include "intrinsics/library_call_kit.h"

#include "compiler/support/check.h"

namespace fathom::intrinsics {

using host::Failure;

LibraryCallKit::LibraryCallKit(parse::GraphKit& parser, const host::Method& target, ir::Inputs arguments)
    : Builder(parser.graph(), parser.control(), parser.position()),
      parser_(parser),
      target_(target),
      arguments_(arguments),
      slow_paths_(*this) {}

Node* LibraryCallKit::Decline(absl::string_view reason) {
  FATHOM_CHECK(control() == parser_.control() && slow_paths_.empty());
  refusal_ = reason;
  return nullptr;
}

Node* LibraryCallKit::Finish(Node* fast_result) {
  const Kind kind = ir::KindOf(target_.result);
  parse::Paths exits(*this);
  exits.Add(kind == Kind::kVoid ? nullptr : fast_result);
  slow_paths_.Merge();
  if (!is_dead()) exits.Add(WithParser(kind, [&] { return parser_.CallOriginal(target_, arguments_); }));
  Node* result = exits.Merge();
  parser_.set_control(control());
  return result;
}

Node* LibraryCallKit::WithParser(Kind result, Path step) {
  if (is_dead()) return Dummy(result);
  parser_.set_control(control());
  Node* value = step();
  set_control(parser_.control());
  return is_dead() || result == Kind::kVoid ? Dummy(result) : value;
}

void LibraryCallKit::Expect(Condition condition, Failure failure, Node* first, Node* second) {
  if (target_.code == nullptr && !graph().capabilities().deoptimization) {
    WithParser(Kind::kVoid, [&] { return parser_.Require(condition, failure, first, second); });
  } else if (can_bet()) {
    WithParser(Kind::kVoid, [&] { return parser_.Bet(condition, Failure::kIntrinsic); });
  } else {
    Prefer(condition, kAlmostAlways);
  }
}

void LibraryCallKit::Prefer(Condition condition, float probability) {
  if (is_dead()) return;
  const ir::Fork fork = Branch(condition, probability);
  slow_paths_.Add(fork.if_false, nullptr);
  set_control(fork.if_true);
}

Node* LibraryCallKit::NotNull(Node* object) {
  if (object->type()->is_not_null()) return object;
  Expect(!IsNull(object), Failure::kNullPointer);
  return Known(object, types().NotNull());
}

Node* LibraryCallKit::ExpectInstance(Node* object, const host::Class& klass, Failure failure) {
  object = NotNull(object);
  const host::Class* known = object->type()->klass;
  if (is_dead() || (known != nullptr && known->IsSubtypeOf(klass))) return object;
  Expect(IsSubtype(LoadKlass(object), Class(klass)), failure, object);
  return Known(object, types().Instance(&klass, ir::Nullness::kNotNull));
}

// No difference can overflow unless an earlier term is negative.
void LibraryCallKit::ExpectInBounds(std::initializer_list<Range> ranges) {
  Node* signs = Int(0);
  const auto include = [&](Node* term) {
    if (!term->type()->is_non_negative()) signs = Or(signs, term);
  };
  const Range* previous = nullptr;
  for (const Range& range : ranges) {
    Node* room = Sub(range.length, range.start);
    include(range.start);
    include(room);
    if (previous == nullptr || previous->count != range.count) include(range.count);
    include(Sub(room, range.count));
    previous = &range;
  }
  Expect(!Less(signs, Int(0)), Failure::kIndexOutOfBounds, Add(previous->start, previous->count),
         previous->length);
}

void LibraryCallKit::Require(Condition condition, Failure failure) {
  WithParser(Kind::kVoid, [&] { return parser_.Require(condition, failure); });
}

Node* LibraryCallKit::If(Condition condition, float probability, Path if_true, Path if_false) {
  if (is_dead()) return Int(0);
  const ir::Fork fork = Branch(condition, probability);
  parse::Paths paths(*this);
  const auto follow = [&](Node* start, Path path) {
    set_control(start);
    if (!is_dead()) paths.Add(path());
  };
  follow(fork.if_true, if_true);
  follow(fork.if_false, if_false);
  Node* result = paths.Merge();
  return is_dead() ? Int(0) : result;
}

Node* LibraryCallKit::UnlessNull(Node* object, Node* for_null, absl::FunctionRef<Node*(Node*)> use) {
  return If(
      !IsNull(object), kLikely, [&] { return use(Known(object, types().NotNull())); },
      [&] { return for_null; });
}

Node* LibraryCallKit::Effect(Op op, const ir::Type* type, ir::Inputs inputs, ir::Attribute attribute) {
  if (is_dead()) return Dummy(type->kind);
  Node* node = Append(op, type, inputs, attribute);
  return type->kind == Kind::kVoid ? nullptr : node;
}

Place LibraryCallKit::Element(Node* array, Node* index, JavaKind element, JavaKind unit) const {
  ir::Access access = ElementAccess(element);
  access.type = unit;
  access.scale = layout().SizeLog2(unit);
  return {array, index, access};
}

Place LibraryCallKit::Immutable(Node* base, int32_t offset, JavaKind type) {
  return {base, nullptr,
          ir::Access{.offset = offset, .slice = ir::Slice::kImmutable, .type = type, .is_typed = false}};
}

// No array has elements of type void, so that slice is free to stand for all memory outside the heap.
Place LibraryCallKit::Raw(Node* address, JavaKind type) {
  return {address, nullptr,
          ir::Access{.slice = ir::ArraySlice(JavaKind::kVoid), .type = type, .is_typed = false}};
}

Node* LibraryCallKit::Read(const Place& place, const ir::Type* type) {
  if (type == nullptr) type = types().Declared(place.access.type);
  if (place.access.order != ir::MemoryOrder::kPlain) {
    return Effect(Op::kLoadOrdered, type, {place.base, place.index}, place.access);
  }
  return is_dead() ? Dummy(type->kind) : Load(type, control(), place.base, place.index, place.access);
}

void LibraryCallKit::Write(const Place& place, Node* value) {
  if (!is_dead()) Store(place.base, place.index, value, place.access);
}

Node* LibraryCallKit::ReadField(Node* object, const host::Field& field) {
  return WithParser(ir::KindOf(field.kind), [&] { return parser_.LoadField(object, field); });
}

void LibraryCallKit::WriteField(Node* object, const host::Field& field, Node* value) {
  WithParser(Kind::kVoid, [&]() -> Node* {
    parser_.StoreField(object, field, value);
    return nullptr;
  });
}

const host::Field* LibraryCallKit::FindField(const host::Class* klass, absl::string_view name,
                                             absl::string_view descriptor) {
  const host::Field* field = klass != nullptr ? host().FindField(*klass, name) : nullptr;
  return field != nullptr && field->descriptor == descriptor ? field : nullptr;
}

Node* LibraryCallKit::NewInstance(const host::Class& klass) {
  return WithParser(Kind::kRef, [&] { return parser_.NewInstance(klass); });
}

Node* LibraryCallKit::NewInstance(Node* klass) {
  return WithParser(Kind::kRef, [&] {
    return parser_.Append(Op::kAllocate, types().NotNull(), {parser_.StateBefore(), klass});
  });
}

Node* LibraryCallKit::NewArray(Node* array_class, JavaKind element, Node* length) {
  return WithParser(Kind::kRef, [&] { return parser_.NewArray(array_class, element, length); });
}

Node* LibraryCallKit::NewUnzeroedArray(JavaKind primitive, Node* length) {
  Node* array = NewArray(primitive, length);
  if (!is_dead()) graph().SetAttribute(array, ir::ArrayInfo{primitive, /*is_unzeroed=*/true});
  return array;
}

Node* LibraryCallKit::Pass(const Place& place, Kind, ir::SliceSet&) {
  return Pure(Op::kAddP, Kind::kLong, {control(), place.base, place.index}, place.access);
}

Node* LibraryCallKit::Pass(const Written& written, Kind kind, ir::SliceSet& writes) {
  writes |= written.place.access.slice;
  return Pass(written.place, kind, writes);
}

}  // namespace fathom::intrinsics
