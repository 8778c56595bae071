// What an intrinsic's function builds with. The function builds only the fast path: it states what that path
// expects, and the kit sends every other case to the real method, which also throws the exceptions.
//
// So an expectation must not follow a side effect that the real method could not safely repeat. A function
// need not test whether an expectation always fails: on a dead path the kit builds nothing, and yields
// dummies.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "compiler/parse/graph_kit.h"
#include "intrinsics/bulk/routines.h"

namespace fathom::intrinsics {

using ir::Condition;
using ir::Kind;
using ir::Node;
using ir::Op;
using parse::kAlmostAlways;
using parse::kEven;
using parse::kLikely;

// A place in memory, or the first of many.
struct Place {
  Node* base;
  Node* index;
  ir::Access access;
};

// Marks the argument of a routine as memory that it writes.
struct Written {
  Place place;
};

// `count` units from `start`, among `length`.
struct Range {
  Node* length;
  Node* start;
  Node* count;
};

class LibraryCallKit : public ir::Builder {
 public:
  using Path = absl::FunctionRef<Node*()>;

  LibraryCallKit(parse::GraphKit& parser, const host::Method& target, ir::Inputs arguments);

  const host::Method& target() const { return target_; }
  host::Host& host() const { return graph().host(); }
  const host::Layout& layout() const { return graph().layout(); }
  bool is_optimizing() const { return parser_.is_optimizing(); }
  // Whether an expectation costs no slow path here.
  bool can_bet() const { return can_bet_; }
  // For code that has no slow path, and so bets even if running code has just lost that bet.
  void AlwaysBet() { can_bet_ = true; }

  // Leaves the call as it is, before anything but pure nodes is built. Return what it yields.
  Node* Decline(absl::string_view reason);
  absl::string_view refusal() const { return refusal_; }
  // Joins the fast path with the slow one, and hands the control back to the parser.
  Node* Finish(Node* fast_result);

  // ---- Expectations ----

  // For what ordinary programs never violate: the kit deoptimizes, until that has happened here. A host that
  // has no real method throws `failure` instead, with the operands that its message needs.
  void Expect(Condition condition, host::Failure failure = host::Failure::kIntrinsic, Node* first = nullptr,
              Node* second = nullptr);
  // For what they do violate: a branch leads to the real method.
  void Prefer(Condition condition, float probability = kLikely);
  // Each yields the object, with what is now known in its type.
  Node* NotNull(Node* object);
  Node* ExpectInstance(Node* object, const host::Class& klass,
                       host::Failure failure = host::Failure::kIntrinsic);
  // One test covers all the ranges.
  void ExpectInBounds(std::initializer_list<Range> ranges);
  // Throws the failure's exception, as a bytecode would, unless the condition holds.
  void Require(Condition condition, host::Failure failure);

  // ---- Control ----

  // Builds both paths and merges their results, which are null if they have none.
  Node* If(Condition condition, float probability, Path if_true, Path if_false);
  // What `use` makes of an object that is not null, or else `for_null`.
  Node* UnlessNull(Node* object, Node* for_null, absl::FunctionRef<Node*(Node*)> use);
  // Appends a node with an effect. `type` is that of its result.
  Node* Effect(Op op, const ir::Type* type, ir::Inputs inputs, ir::Attribute attribute = {});
  Node* Effect(Op op) { return Effect(op, types().All(Kind::kVoid), {}); }
  // The value, with a type that holds from here on.
  Node* Known(Node* value, const ir::Type* type) { return is_dead() ? value : Cast(control(), value, type); }

  // ---- Memory ----

  // In an array of `element`, counted and accessed in `unit`: UTF-16 strings keep chars in byte arrays.
  Place Element(Node* array, Node* index, JavaKind element, JavaKind unit) const;
  Place Element(Node* array, Node* index, JavaKind element) const {
    return Element(array, index, element, element);
  }
  Place Elements(Node* array, JavaKind element) { return Element(array, Int(0), element); }
  // In a class, the thread or a constant table.
  static Place Immutable(Node* base, int32_t offset, JavaKind type);
  // Outside the heap.
  static Place Raw(Node* address, JavaKind type);

  // A read stays below the expectations so far.
  Node* Read(const Place& place, const ir::Type* type = nullptr);
  void Write(const Place& place, Node* value);
  Node* ReadField(Node* object, const host::Field& field);
  void WriteField(Node* object, const host::Field& field, Node* value);
  // Null unless the class has that field, as another JDK's may not.
  const host::Field* FindField(const host::Class* klass, absl::string_view name,
                               absl::string_view descriptor);
  // The first element of the array that a field holds, which is expected not to be null.
  Place ElementsIn(Node* object, const host::Field& field) {
    return Elements(NotNull(ReadField(object, field)), KindOfDescriptor(field.descriptor[1]));
  }
  Node* Thread() { return Pure(Op::kThreadLocal, Kind::kLong, {}); }

  // ---- Objects ----

  const host::Class* BootClass(absl::string_view name) const { return host().FindClass(name, nullptr); }
  const ir::Type* ResultType() { return parser_.ResultType(target_); }
  const ir::Type* TypeOf(const host::Field& field) {
    return parser_.DeclaredType(field.descriptor, field.holder);
  }
  Node* NewInstance(const host::Class& klass);
  // For a class that is known only at run time to be initialized and to have instances.
  Node* NewInstance(Node* klass);
  // The length is not negative.
  Node* NewArray(Node* array_class, JavaKind element, Node* length);
  Node* NewArray(JavaKind primitive, Node* length) {
    return NewArray(Class(*host().PrimitiveArrayOf(primitive)), primitive, length);
  }
  // Its elements hold anything, so all must be written before the program sees it.
  Node* NewUnzeroedArray(JavaKind primitive, Node* length);

  // ---- Routines ----

  const bulk::Routines& bulk() const { return bulk::RoutinesFor(graph().target()); }

  // Calls a C function. An argument is a Node*, a Place that it reads, or one that is Written.
  template <typename Result, typename... Parameters, typename... Arguments>
  Node* Call(bulk::Routine<Result(Parameters...)> routine, const Arguments&... arguments) {
    static_assert(sizeof...(Parameters) == sizeof...(Arguments) && sizeof...(Parameters) <= 6);
    if (is_dead()) return Dummy(KindOfC<Result>());
    ir::Routine call = {
        {routine.name, reinterpret_cast<const void*>(routine.function)}, KindOfC<Result>(), {}};
    const std::initializer_list<Node*> inputs = {Pass(arguments, KindOfC<Parameters>(), call.writes)...};
    return Effect(Op::kCallLeaf, types().All(call.result), inputs, graph().arena().New<ir::Routine>(call));
  }

 private:
  template <typename T>
  static constexpr Kind KindOfC() {
    if constexpr (std::is_void_v<T>) {
      return Kind::kVoid;
    } else {
      static_assert(!std::is_floating_point_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));
      return sizeof(T) == 4 ? Kind::kInt : Kind::kLong;
    }
  }

  Node* Pass(Node* value, Kind kind, ir::SliceSet&) {
    return IsInteger(value->kind()) ? Convert(value, kind) : value;
  }
  Node* Pass(const Place& place, Kind, ir::SliceSet&);
  Node* Pass(const Written& written, Kind kind, ir::SliceSet& writes);

  Node* Dummy(Kind kind) { return kind == Kind::kVoid ? nullptr : Zero(kind); }
  // Lends the control to the parser's kit.
  Node* WithParser(Kind result, Path step);

  parse::GraphKit& parser_;
  const host::Method& target_;
  const ir::Inputs arguments_;
  bool can_bet_ = parser_.CanBet(host::Failure::kIntrinsic);
  parse::Paths slow_paths_;
  absl::string_view refusal_;
};

}  // namespace fathom::intrinsics
