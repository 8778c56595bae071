// Verification by type checking: one pass over the code, against the frames of its StackMapTable.
#include <algorithm>
#include <span>

#include "compiler/bytecode/byte_reader.h"
#include "compiler/bytecode/handler_sweep.h"
#include "compiler/bytecode/verifier/method_verifier.h"

namespace fathom::bytecode::verifier {
namespace {

// The first frame_type of each form (JVMS 4.7.4).
constexpr int kSameLocalsOneItem = 64;
constexpr int kReserved = 128;
constexpr int kSameLocalsOneItemExtended = 247;
constexpr int kSameExtended = 251;  // Those just below chop locals, and those just above append them.
constexpr int kFull = 255;

class TypeChecker final : MethodVerifier {
 public:
  TypeChecker(TypeSystem& types, const MethodInfo& method) : MethodVerifier(types, method, false) {}

  void Run() {
    CheckStructure();
    EnterMethod();
    if (!failed() && !code_.stack_map_table.empty()) ReadStackMaps();
    bool falls_through = true;
    auto next_map = maps_.begin();
    for (bci_ = 0; !failed(); bci_ = At(bci_).next_bci()) {
      if (next_map != maps_.end() && next_map->bci == bci_) {
        if (falls_through) CheckFlowInto(bci_, frame_.stack, frame_.is_this_uninitialized);
        frame_ = (next_map++)->frame;
      } else if (!falls_through) {
        Reject("Expecting a stack map frame");
      }
      Step(At(bci_));
      falls_through = !At(bci_).Has(kStops);
      if (At(bci_).next_bci() < code_size()) continue;
      if (falls_through) Reject("Control flow falls through code end");
      return;
    }
  }

 private:
  struct StackMap {
    int bci;
    Frame frame;
  };

  void Step(Instruction instruction) {
    const Bytecode op = instruction.op();
    if (op == Bytecode::kJsr || op == Bytecode::kJsrW || op == Bytecode::kRet) {
      return Reject("Bad instruction");
    }
    const bool was_uninitialized = frame_.is_this_uninitialized;
    CheckHandlers(was_uninitialized);
    Execute(instruction);
    // A constructor that throws may have run in part, so its handlers must suit both states.
    if (!code_.handlers.empty() && IsConstructorCall(instruction)) CheckHandlers(was_uninitialized);
    instruction.ForEachTarget(
        [&](int target) { CheckFlowInto(target, frame_.stack, frame_.is_this_uninitialized); });
  }

  void CheckHandlers(bool is_this_uninitialized) {
    for (const uint16_t row : sweep_.RowsAt(bci_)) {
      const ExceptionHandler& handler = code_.handlers[row];
      const Type caught = CaughtType(handler);
      CheckFlowInto(handler.handler_bci, {&caught, 1}, is_this_uninitialized);
    }
  }

  void CheckFlowInto(int target, std::span<const Type> stack, bool is_this_uninitialized) {
    const auto map = std::partition_point(maps_.begin(), maps_.end(),
                                          [&](const StackMap& each) { return each.bci < target; });
    if (map == maps_.end() || map->bci != target) {
      return Reject("Expecting a stackmap frame at branch target ", target);
    }
    const Frame& declared = map->frame;
    const auto check = [&](const char* place, size_t index, Type found, Type expected) {
      if (types_.IsAssignable(found, expected)) return;
      Reject("Inconsistent stackmap frames at branch target ", target,
             absl::StrCat(": ", place, index, " is ", types_.Describe(found), ", not ",
                          types_.Describe(expected), ","));
    };
    if (stack.size() != declared.stack.size() || (is_this_uninitialized && !declared.is_this_uninitialized)) {
      return Reject("Inconsistent stackmap frames at branch target ", target);
    }
    for (size_t i = 0; i < declared.locals.size(); ++i) {
      check("local ", i, frame_.local(i), declared.locals[i]);
    }
    for (size_t i = 0; i < stack.size(); ++i) check("stack slot ", i, stack[i], declared.stack[i]);
  }

  void Unreadable(absl::string_view why) {
    types_.Fail(ClassFormatError(
        absl::StrCat("StackMapTable format error: ", why, " in class file ", types_.file().name)));
  }

  void ReadStackMaps() {
    ByteReader in(code_.stack_map_table);
    StackMap map{-1, frame_};
    for (int count = in.U2(); count > 0 && !failed(); --count) {
      ReadStackMap(in, map);
      if (in.overran()) break;
      if (!IsInstruction(map.bci)) Reject("StackMapTable error: bad offset");
      Charge(map.frame.locals.size());
      maps_.push_back(map);
    }
    if (in.overran() || !in.at_end()) Unreadable("wrong attribute size");
  }

  // Each is a change to the one before.
  void ReadStackMap(ByteReader& in, StackMap& map) {
    const int form = in.U1();
    if (form >= kReserved && form < kSameLocalsOneItemExtended) return Unreadable("reserved frame type");
    map.bci += 1 + (form < kReserved ? form % kSameLocalsOneItem : in.U2());
    Frame& frame = map.frame;
    frame.stack.clear();
    if (form == kFull) {
      frame.locals.clear();
      ReadTypes(in, in.U2(), code_.max_locals, frame.locals);
      ReadTypes(in, in.U2(), code_.max_stack, frame.stack);
    } else if (form >= kSameExtended) {
      ReadTypes(in, form - kSameExtended, code_.max_locals, frame.locals);
    } else if (form > kSameLocalsOneItemExtended) {
      Chop(kSameExtended - form, frame.locals);
    } else if (form >= kSameLocalsOneItem) {
      ReadTypes(in, 1, code_.max_stack, frame.stack);
    }
    const auto has_this = [](const std::vector<Type>& types) {
      return std::count(types.begin(), types.end(), Type(Type::kUninitializedThis)) != 0;
    };
    frame.is_this_uninitialized = has_this(frame.locals) || has_this(frame.stack);
  }

  void Chop(int count, std::vector<Type>& locals) {
    for (; count > 0; --count) {
      if (locals.empty()) return Malformed("StackMapTable format error: bad chop");
      locals.resize(locals.size() - (locals.back().is_half() ? 2 : 1));
    }
  }

  void ReadTypes(ByteReader& in, int count, size_t limit, std::vector<Type>& types) {
    for (; count > 0 && !in.overran(); --count) {
      const Type type = types.emplace_back(ReadType(in));
      if (type.is_wide()) types.push_back(type.half());
    }
    if (types.size() > limit && !in.overran()) Malformed("StackMapTable format error: bad type array size");
  }

  Type ReadType(ByteReader& in) {
    constexpr Type kPlain[] = {Type::kTop,
                               Type::kInt,
                               Type::kFloat,
                               Type::kDouble,
                               Type::kLong,
                               Type::kNull,
                               Type::kUninitializedThis};
    constexpr int kObjectTag = 7;
    constexpr int kUninitializedTag = 8;
    const int tag = in.U1();
    if (tag < kObjectTag) return kPlain[tag];
    const uint16_t operand = in.U2();
    if (tag == kObjectTag && pool_.tag(operand) == Tag::kClass) {
      return types_.Named(pool_.ClassNameAt(operand));
    }
    if (tag == kUninitializedTag) {
      if (IsInstruction(operand) && At(operand).op() == Bytecode::kNew) {
        return {Type::kUninitialized, operand};
      }
      Malformed("StackMapTable format error: bad offset for Uninitialized");
    }
    Unreadable("bad verification type");
    return {};
  }

  // By ascending bci.
  std::vector<StackMap> maps_;
  HandlerSweep sweep_{code_.handlers};
};

}  // namespace

void CheckTypes(TypeSystem& types, const MethodInfo& method) { TypeChecker(types, method).Run(); }

}  // namespace fathom::bytecode::verifier
