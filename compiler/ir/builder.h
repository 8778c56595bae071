// Builds nodes, folding and numbering each as it is made: what comes back may be an older node or a constant.
//
// A builder has a current point in the control chain, which fixed nodes are appended to. To insert into an
// existing chain, set the control, append, and give the old successor the new control(). When control() is
// null the path is dead: nothing fixed may be appended.
#pragma once

#include <bit>
#include <cstdint>

#include "compiler/ir/graph.h"

namespace fathom::ir {

// The two ways on from a branch. One is null if the condition was known.
struct Fork {
  Node* if_true;
  Node* if_false;
};

class Builder {
 public:
  explicit Builder(Graph& graph, Node* control = nullptr, int32_t position = 0)
      : graph_(graph), control_(control), position_(position) {}

  Graph& graph() const { return graph_; }
  Types& types() const { return graph_.types(); }
  Node* control() const { return control_; }
  void set_control(Node* control) { control_ = control; }
  bool is_dead() const { return control_ == nullptr; }
  int32_t position() const { return position_; }
  void set_position(int32_t position) { position_ = position; }

  // A pure node. `bound` gives its kind, and what is known beyond its inputs, such as a load's declared type.
  Node* Pure(Op op, const Type* bound, Inputs inputs, Attribute attribute = {});
  Node* Pure(Op op, Kind kind, Inputs inputs, Attribute attribute = {}) {
    return Pure(op, types().All(kind), inputs, attribute);
  }
  // Appends a fixed node as it is. `inputs` leaves out the control. After an exit, the path is dead.
  Node* Append(Op op, const Type* type, Inputs inputs, Attribute attribute = {});
  Node* Append(Op op, Inputs inputs = {}, Attribute attribute = {}) {
    return Append(op, types().All(Kind::kVoid), inputs, attribute);
  }

  // Constants.
  Node* Constant(Kind kind, int64_t bits) { return graph_.Constant(types().Constant(kind, bits)); }
  Node* Constant(const host::Constant& constant) { return graph_.Constant(types().Constant(constant)); }
  Node* Int(int32_t value) { return Constant(Kind::kInt, value); }
  Node* Long(int64_t value) { return Constant(Kind::kLong, value); }
  Node* Float(float value) { return Constant(Kind::kFloat, std::bit_cast<uint32_t>(value)); }
  Node* Double(double value) { return Constant(Kind::kDouble, std::bit_cast<int64_t>(value)); }
  Node* Null() { return graph_.Constant(types().Null()); }
  Node* Zero(Kind kind) { return kind == Kind::kRef ? Null() : Constant(kind, 0); }
  Node* Object(const host::Object& object) { return graph_.Constant(types().Object(object)); }
  Node* Class(const host::Class& klass) { return graph_.Constant(types().Class(&klass, true)); }
  Node* Method(const host::Method& method) { return graph_.Constant(types().Method(method)); }

  // Arithmetic whose result has the kind of its first operand.
  Node* Unary(Op op, Node* value, Attribute attribute = {}) {
    return Pure(op, value->kind(), {value}, attribute);
  }
  Node* Binary(Op op, Node* lhs, Node* rhs) { return Pure(op, lhs->kind(), {lhs, rhs}); }
  Node* Add(Node* lhs, Node* rhs) { return Binary(Op::kAdd, lhs, rhs); }
  Node* Sub(Node* lhs, Node* rhs) { return Binary(Op::kSub, lhs, rhs); }
  Node* Mul(Node* lhs, Node* rhs) { return Binary(Op::kMul, lhs, rhs); }
  Node* And(Node* lhs, Node* rhs) { return Binary(Op::kAnd, lhs, rhs); }
  Node* Or(Node* lhs, Node* rhs) { return Binary(Op::kOr, lhs, rhs); }
  Node* Xor(Node* lhs, Node* rhs) { return Binary(Op::kXor, lhs, rhs); }
  Node* Min(Node* lhs, Node* rhs) { return Binary(Op::kMin, lhs, rhs); }
  Node* Max(Node* lhs, Node* rhs) { return Binary(Op::kMax, lhs, rhs); }
  Node* LShift(Node* value, int count) { return Binary(Op::kLShift, value, Int(count)); }
  Node* RShift(Node* value, int count) { return Binary(Op::kRShift, value, Int(count)); }
  Node* URShift(Node* value, int count) { return Binary(Op::kURShift, value, Int(count)); }
  // Div, Mod, UDiv or UMod. `pin` is the check of the divisor; it is null for floating point.
  Node* Divide(Op op, Node* lhs, Node* rhs, Node* pin) { return Pure(op, lhs->kind(), {lhs, rhs, pin}); }
  Node* Convert(Node* value, Kind to) { return value->kind() == to ? value : Pure(Op::kConv, to, {value}); }
  // The value as a field of that kind would hold it.
  Node* Narrow(Node* value, JavaKind kind);

  // Tests.
  Condition Compare(Relation relation, Node* lhs, Node* rhs) {
    return Test(Pure(Op::kCmp, Kind::kInt, {lhs, rhs}, relation));
  }
  Condition Equal(Node* lhs, Node* rhs) { return Compare(Relation::kEqual, lhs, rhs); }
  Condition Less(Node* lhs, Node* rhs) { return Compare(Relation::kLess, lhs, rhs); }
  Condition Below(Node* lhs, Node* rhs) { return Compare(Relation::kBelow, lhs, rhs); }
  Condition LessEqual(Node* lhs, Node* rhs) {
    return IsFloating(lhs->kind()) ? Compare(Relation::kLessEqual, lhs, rhs) : !Less(rhs, lhs);
  }
  Condition IsNull(Node* object) { return Equal(object, Null()); }
  Condition IsSubtype(Node* subclass, Node* superclass) {
    return Test(Pure(Op::kSubTypeCheck, Kind::kInt, {subclass, superclass}));
  }
  // The condition that a value of 0 or 1 is 1. A negation, which is XorI with 1, becomes the polarity.
  static Condition Test(Node* boolean);
  // A condition as a value of 0 or 1.
  Node* ToValue(Condition condition) {
    return condition.is_negated ? Xor(condition.test, Int(1)) : condition.test;
  }
  Node* Select(Condition condition, Node* if_true, Node* if_false);

  // The value with a type that holds below `pin`.
  Node* Cast(Node* pin, Node* value, const Type* type);

  // Memory. A load reads at the current point. Its `pin` may be null if the base's type alone makes it safe.
  Node* Load(const Type* type, Node* pin, Node* base, Node* index, Access access);
  Node* Store(Node* base, Node* index, Node* value, Access access) {
    return Append(Op::kStore, {base, index, value}, access);
  }
  Node* LoadKlass(Node* object) { return Pure(Op::kLoadKlass, Kind::kMeta, {object}); }
  Node* LoadRange(Node* array) { return Pure(Op::kLoadRange, Kind::kInt, {array}); }
  Access FieldAccess(const host::Field& field) const;
  Access ElementAccess(JavaKind element) const;

  // Control. A branch leaves the builder dead until one way is made current.
  Fork Branch(Condition condition, float probability);
  // Each returns the new current point, to pin to. If it always fails, the path ends and they return null.
  Node* Guard(Condition condition, host::Failure failure, Node* state);
  Node* Check(Condition condition, host::Failure failure, Node* first = nullptr, Node* second = nullptr);
  // Merges paths, none of them null, and makes the merge current.
  Node* Region(Inputs paths);
  // A phi, or the value if all are the same.
  Node* Phi(Node* merge, Inputs values);

 private:
  Graph& graph_;
  Node* control_;
  int32_t position_;
};

}  // namespace fathom::ir
