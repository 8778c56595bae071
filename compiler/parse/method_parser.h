// Parses one activation of a method, by interpreting its blocks abstractly, each once, in reverse postorder.
//
// Every forward edge into a block is known by the time that it is parsed, so its phis are made whole. Only a
// loop's head is left open, with a phi for each live local that the loop assigns. An inlined call is a nested
// parser.
//
//   method_parser.cc      entries, blocks, merges, loops, returns and frame states
//   parse_bytecode.cc     the instruction set; locals, the stack and arithmetic
//   parse_branches.cc     ifs and switches
//   parse_objects.cc      constants, fields, arrays, allocation and type tests
//   parse_calls.cc        invokes
//   parse_strings.cc      chains of StringBuilder calls
//   parse_exceptions.cc   handlers and monitors
#pragma once

#include <cstdint>
#include <span>

#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/parse/block_map.h"
#include "compiler/parse/call_site.h"
#include "compiler/parse/frame.h"
#include "compiler/parse/graph_builder.h"
#include "compiler/parse/graph_kit.h"
#include "compiler/parse/profiler.h"

namespace fathom::parse {

class MethodParser final : public Activation {
 public:
  // `site` is the call that is being inlined, which the kit's activation makes, or null for the compiled
  // method.
  MethodParser(GraphBuilder& builder, const host::Method& method, const BlockMap& blocks,
               const CallSite* site);

  // The compiled method: from its start, or from an interpreter's frame.
  void ParseFromEntry();
  void ParseFromLoop();
  // Yields the result, and leaves the kit after the call.
  Node* ParseInlined(ir::Inputs arguments);

  const host::Method& method() const override { return method_; }
  int bci() const override { return bci_; }
  Node* CaptureState(host::Resume resume) override;
  ExceptionRoute RouteOfExceptions() override;
  void Dispatch(Node* exception) override;
  bool DispatchIfIgnored(const host::Class& thrown) override;
  bool HasInitialized(const host::Class& klass) const override;
  Node* CallOriginal(const host::Method& target, ir::Inputs arguments) override;

 private:
  using Instruction = bytecode::Instruction;

  // A path into a block.
  struct Arrival {
    Node* control;
    Frame frame;
    Arrival* next;
  };

  struct BlockState {
    // Forward edges until the block is parsed, and back edges from then on. The latest comes first.
    Arrival* arrivals = nullptr;
    // For a loop's head, once it is parsed: its node, and its frame with the phis.
    Node* loop = nullptr;
    Frame loop_frame;
  };

  // method_parser.cc
  void Begin(ir::Inputs arguments);
  void ParseBody();
  void ParseBlocks();
  bool EnterBlock(const BytecodeBlock& block);
  Node* MergeValues(Node* merge, std::span<Node*> values);
  void OpenLoop(BlockState& state);
  void CloseLoop(const BytecodeBlock& head, BlockState& state);
  // Ends the current path at a block. The frame stays as it is.
  void GoTo(const BytecodeBlock& target) { GoTo(target, frame_.Copy(arena_)); }
  void GoTo(const BytecodeBlock& target, Frame frame);
  void Return(Node* value);
  // Makes the bytecode at `bci` the one that nodes belong to and that a guard restarts.
  void MoveTo(int bci);
  // The same, but a guard still restarts the previous bytecode, whose result was never pushed.
  void FuseWith(int bci);
  // Leaves the bytecode to the interpreter, or refuses the method where there is none.
  void Unresolved(absl::string_view what);

  // parse_bytecode.cc
  void ParseInstructions();
  void ParseInstruction(Instruction instruction);
  bool ParseFrameOperation(Instruction instruction);
  void ParseOperation(Instruction instruction);
  Node* ReadLocal();
  void WriteLocal(Node* value);
  void Duplicate(int count, int depth);
  void Arithmetic(bytecode::Bytecode op);
  void Ret();
  // Unless the path has ended.
  void Push(Node* value) {
    if (!kit_.is_dead()) frame_.Push(value);
  }
  Node* NullCheck(Node* object);

  // parse_branches.cc
  void If(Instruction instruction);
  void CompareThreeWay(Instruction instruction, int unordered);
  // The ifeq or its like that directly consumes the instruction's result, if there is one.
  std::optional<Instruction> FollowingIf(Instruction instruction) const;
  void Branch(Condition taken);
  float GuessProbability(Condition taken) const;
  void TakeBranch(bool is_taken, Condition known);
  void Switch(Instruction instruction);

  // parse_objects.cc
  void LoadConstant(Instruction instruction);
  void AccessField(Instruction instruction);
  void LoadElement(JavaKind element);
  void StoreElement(JavaKind element);
  void CheckArrayStore(Node* array, Node* value);
  Node* NarrowForByteArray(Node* array, Node* value);
  void NewInstance();
  void NewArray(const host::Class* array_class);
  void NewMultiArray(Instruction instruction);
  Node* BetOnProfiledType(Node* object, const host::Class& tested);
  void BetOnNull(Node* object);
  void CheckCast();
  void InstanceOf(Instruction instruction);

  // parse_calls.cc
  void Invoke(Instruction instruction);
  CallSite DescribeCallSite() const;
  void CheckInterfaceReceiver(Node* receiver, const host::Class& interface);

  // parse_strings.cc
  // Parses the chain that starts at a `new`, if there is one to fuse. Yields the bci to go on from.
  int FuseConcatenation(Instruction start);

  // parse_exceptions.cc
  void GoToHandler(const BytecodeBlock& target, Node* exception);
  void ParseDispatch();
  void Escape(Node* exception);
  void PassOnEscapingExceptions();
  void Lock(Node* object, int resume_bci);
  void MonitorEnter(Instruction instruction);
  void MonitorExit();

  GraphBuilder& builder_;
  GraphKit& kit_;
  Arena& arena_;
  const host::Method& method_;
  const bytecode::Code& code_;
  const BlockMap& blocks_;
  Profiler profiler_;

  // The inlined call, if this is one.
  const CallSite* const site_;
  Activation* const caller_;
  const int32_t caller_position_;
  const ExceptionRoute caller_route_;
  Node* caller_state_ = nullptr;

  const std::span<BlockState> states_;
  const BytecodeBlock* block_ = nullptr;
  const LocalAccess* next_access_ = nullptr;
  Frame frame_;
  int bci_ = 0;
  // Where a guard resumes, and how deep the stack is there.
  int restart_bci_ = 0;
  uint32_t restart_depth_ = 0;
  // While many bytecodes are parsed as one: the state that restarts them all.
  Node* fused_state_ = nullptr;

  Paths returns_;
  Paths escaping_exceptions_;
  // What a synchronized method has locked.
  Node* own_lock_ = nullptr;
  // The compiled method is itself an intrinsic, and is being expanded in place of its bytecode.
  bool is_expanding_ = false;
};

}  // namespace fathom::parse
