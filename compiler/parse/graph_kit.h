// Java's operations, as nodes: checks, fields, arrays, allocation, type tests, calls and exceptions.
//
// The parser and the intrinsics build with it. It knows the bytecode that is being translated, so it supplies
// frame states and sends exceptions to their handlers. An operation that always fails ends the path and
// yields null: test is_dead() after each one that checks, calls or allocates.
//
// Bet, Trap, Require and the allocations deoptimize to the start of the current bytecode, so none of them may
// follow a side effect of that same bytecode. A call deoptimizes to its end, so its result must be the
// bytecode's.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/observer.h"

namespace fathom::parse {

using ir::Condition;
using ir::Node;

// Branch probabilities for where there is no profile.
inline constexpr float kEven = 0.5F;
inline constexpr float kLikely = 0.9F;
inline constexpr float kAlmostAlways = 1 - 1e-5F;

// What becomes of an exception that is thrown at the current bytecode.
enum class ExceptionRoute : uint8_t {
  kUnwind,      // Nothing in this compilation catches it or holds a lock.
  kDeoptimize,  // Something does, but it is not expected to happen.
  kDispatch,    // The graph has a path for it.
};

// The method activation that the kit builds for. The parser implements it.
class Activation {
 public:
  virtual const host::Method& method() const = 0;
  virtual int bci() const = 0;
  // A new FrameState. Null if the point has none.
  virtual Node* CaptureState(host::Resume resume) = 0;
  virtual ExceptionRoute RouteOfExceptions() = 0;
  // Ends the current path by sending it to the handlers.
  virtual void Dispatch(Node* exception) = 0;
  // If the handler of such an exception would never look at it, ends the current path there, with none made.
  virtual bool DispatchIfIgnored(const host::Class& /*thrown*/) { return false; }
  // Whether this thread must already have begun to initialize the class, to get here.
  virtual bool HasInitialized(const host::Class& klass) const = 0;
  // See GraphKit::CallOriginal.
  virtual Node* CallOriginal(const host::Method& target, ir::Inputs arguments) = 0;

 protected:
  ~Activation() = default;
};

class GraphKit : public ir::Builder {
 public:
  explicit GraphKit(ir::Graph& graph) : Builder(graph, graph.start()), stable_arrays_(graph.arena()) {}

  host::Host& host() const { return graph().host(); }
  const host::Layout& layout() const { return graph().layout(); }
  bool is_optimizing() const { return graph().tier() == host::Tier::kOptimizing; }
  Activation& activation() const { return *activation_; }
  void set_activation(Activation* activation) { activation_ = activation; }

  // A state from which the interpreter gets here again: a recent guard's if no effect lies between, else a
  // new one.
  Node* StateBefore();
  // The state of a call that the current bytecode makes. Quick code relies on no assumption, so its calls
  // have none.
  Node* StateAfter();

  // Whether there is an interpreter, and this bet has not been lost at this bytecode.
  bool CanBet(host::Failure failure) const;
  // Deoptimizes unless the condition holds. Yields the point to pin to.
  Node* Bet(Condition condition, host::Failure failure);
  // Leaves the rest to the interpreter. The host must have one.
  void Trap(host::Failure failure);
  // Gives up the compilation, unless it has failed already, and ends the path.
  void Fail(absl::Status status);
  // Fails because of what the current bytecode needs.
  void Refuse(absl::string_view reason);
  const absl::Status& status() const { return status_; }
  // Throws the failure's exception unless the condition holds, by a Guard, a Check or a branch to the
  // handlers. Yields the point to pin to.
  Node* Require(Condition condition, host::Failure failure, Node* first = nullptr, Node* second = nullptr);

  // Yields the object, known not to be null.
  Node* NullCheck(Node* object);
  // Each yields the point to pin the access or division to. The array is not null.
  Node* RangeCheck(Node* array, Node* index);
  Node* ZeroCheck(Node* divisor);
  // Makes sure that the class is initialized, or being initialized by this thread.
  void InitCheck(const host::Class& klass);

  // The type of a value that `context` declares with this field descriptor.
  const ir::Type* DeclaredType(absl::string_view descriptor, const host::Class* context);
  const ir::Type* ResultType(const host::Method& method);

  // The object is not null; for a static field it is the mirror.
  Node* LoadField(Node* object, const host::Field& field);
  void StoreField(Node* object, const host::Field& field, Node* value);
  // With no check. `pin` is the range check.
  Node* LoadElement(Node* pin, Node* array, Node* index, JavaKind element);
  void StoreElement(Node* array, Node* index, JavaKind element, Node* value);
  // A 32-bit class or method address that never changes, at an offset in a class or an object.
  Node* LoadMeta(Node* base, int32_t offset);

  // The class is initialized.
  Node* NewInstance(const host::Class& klass);
  // The length is not negative.
  Node* NewArray(Node* array_class, JavaKind element, Node* length);

  // Whether an object that is not null is an instance of a class.
  Condition IsInstance(Node* object, Node* klass) { return IsSubtype(LoadKlass(object), klass); }
  // Requires an object to be null or an instance of a class. `failure` is kClassCast or kArrayStore. Yields
  // the object, with the class in its type if that is a constant.
  Node* RequireInstanceOrNull(Node* object, Node* klass, host::Failure failure);

  // Each yields the result, or null if there is none.
  Node* CallJava(Node* address, const host::Method& declared, ir::Inputs arguments);
  Node* CallDirect(const host::Method& target, ir::Inputs arguments) {
    return CallJava(Method(target), target, arguments);
  }
  Node* CallRuntime(host::RuntimeCall call, const ir::Type* result, ir::Inputs arguments);
  Node* CallLeaf(const ir::Routine& routine, ir::Inputs arguments);
  // An intrinsic's slow path: runs the method itself.
  Node* CallOriginal(const host::Method& target, ir::Inputs arguments) {
    return activation_->CallOriginal(target, arguments);
  }

  // Ends the path. The exception is not null.
  void Throw(Node* exception);
  // Ends the path: the interpreter throws the exception at the state's bytecode.
  void ThrowInInterpreter(Node* exception, Node* state, host::Failure failure);

  // Tells the observer, if there is one. The remark's position is the current one.
  bool is_observed() const { return graph().observer() != nullptr; }
  void Note(ir::Remark remark) const;

 private:
  // Appends a node that may throw, and gives it its exceptional path if it needs one.
  Node* AppendThrowing(ir::Op op, const ir::Type* type, Node* state, ir::Inputs operands,
                       ir::Attribute attribute = {});
  void CatchException(Node* thrower);
  bool ThrowsBlankExceptions() const;
  void ThrowFailure(host::Failure failure, Node* first, Node* second);
  bool IsStableArray(const Node* array) const;

  Activation* activation_ = nullptr;
  absl::Status status_;
  // The constant arrays that were reached through a @Stable field.
  ArenaVector<Node*> stable_arrays_;
};

// Paths that lead to one point, each with a value or all without.
class Paths {
 public:
  explicit Paths(ir::Builder& builder)
      : builder_(builder), controls_(builder.graph().arena()), values_(builder.graph().arena()) {}

  bool empty() const { return controls_.empty(); }
  // Takes the current path, unless it is dead, and leaves the builder dead.
  void Add(Node* value = nullptr);
  // Takes a way from a branch, unless it is null.
  void Add(Node* control, Node* value);
  // Makes their merge current, and yields their value. With no paths the builder is dead.
  Node* Merge();

 private:
  ir::Builder& builder_;
  ArenaVector<Node*> controls_;
  ArenaVector<Node*> values_;
};

}  // namespace fathom::parse
