#include "compiler/codegen/parallel_move.h"

#include <algorithm>

namespace fathom::codegen {

ParallelMove::ParallelMove(MachineCode& code)
    : code_(code), moves_(code.arena()), traffic_(code.arena(), kRegisterCount) {}

ParallelMove::Traffic& ParallelMove::TrafficOf(Place place) {
  if (place.reg != kAtHome) return traffic_[place.reg];
  const size_t index = kRegisterCount + size_t{place.value};
  if (index >= traffic_.size()) traffic_.resize(kRegisterCount + code_.values.size());
  return traffic_[index];
}

void ParallelMove::Add(Place to, Place from) {
  named_ |= SetOf(to.reg) | SetOf(from.reg);
  if (to.reg == from.reg && (to.reg != kAtHome || to.value == from.value)) return;
  moves_.push_back({to, from});
  ++TrafficOf(from).readers;
  TrafficOf(to).writer = static_cast<uint32_t>(moves_.size());
}

void ParallelMove::Resolve(RegisterSet unused, ArenaVector<Move>& out) {
  unused_ = unused & ~std::exchange(named_, 0);
  for (uint32_t i = 0; i < moves_.size(); ++i) PerformChain(i, out);
  for (uint32_t i = 0; i < moves_.size(); ++i) {
    if (TrafficOf(moves_[i].to).writer != 0) BreakCycle(i, out);
  }
  moves_.clear();
}

// Performs a move if nothing waits to read its destination, then the one that this frees, and so on.
void ParallelMove::PerformChain(uint32_t index, ArenaVector<Move>& out) {
  for (uint32_t next = index + 1; next != 0;) {
    const Move move = moves_[next - 1];
    Traffic& destination = TrafficOf(move.to);
    if (destination.writer == 0 || destination.readers != 0) return;
    destination.writer = 0;
    Perform(move, out);
    Traffic& source = TrafficOf(move.from);
    --source.readers;
    next = source.writer;
  }
}

void ParallelMove::BreakCycle(uint32_t index, ArenaVector<Move>& out) {
  const Place source = moves_[index].from;
  const RegisterSet spare = unused_ & code_.RegistersFor(source.value);
  const Place copy =
      spare != 0 ? Place{source.value, FirstOf(spare)} : Place{NewScratch(source.value), kAtHome};
  const RegisterSet unused = std::exchange(unused_, unused_ & ~SetOf(copy.reg));
  Perform({copy, source}, out);
  moves_[index].from = copy;
  ++TrafficOf(copy).readers;
  --TrafficOf(source).readers;
  PerformChain(TrafficOf(source).writer - 1, out);
  unused_ = unused;
}

void ParallelMove::Perform(const Move& move, ArenaVector<Move>& out) {
  const Value value = move.from.value;
  const Constant* constant = code_.values[value].constant;
  if (move.to.reg != kAtHome || move.from.reg != kAtHome ||
      (constant != nullptr && constant->is_immediate())) {
    out.push_back(move);
    return;
  }
  const RegisterSet allowed = code_.RegistersFor(value);
  const bool must_borrow = (unused_ & allowed) == 0;
  const Register through = FirstOf(must_borrow ? allowed : unused_ & allowed);
  Value saved = kNoValue;
  if (must_borrow) {
    saved = NewScratch(value);
    const bool is_vector = ClassOf(through) == RegisterClass::kVector;
    code_.values[saved].kind = is_vector ? ir::Kind::kVector : ir::Kind::kLong;
    code_.values[saved].bytes = static_cast<uint8_t>(is_vector ? std::max(code_.vector_bytes, 16U) : 8);
    out.push_back({{saved, kAtHome}, {saved, through}});
  }
  out.push_back({{value, through}, move.from});
  out.push_back({move.to, {value, through}});
  if (must_borrow) out.push_back({{saved, through}, {saved, kAtHome}});
}

Value ParallelMove::NewScratch(Value like) {
  const ValueInfo& info = code_.values[like];
  return code_.AddValue({.kind = info.kind, .register_class = info.register_class, .bytes = info.bytes});
}

}  // namespace fathom::codegen
