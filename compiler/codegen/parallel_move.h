// Turns moves that happen at once into moves that happen one after another.
#pragma once

#include <cstdint>

#include "compiler/codegen/machine_code.h"

namespace fathom::codegen {

class ParallelMove {
 public:
  explicit ParallelMove(MachineCode& code);

  // No two have the same destination.
  void Add(Place to, Place from);

  // Appends the moves that were added, and forgets them. It may use the registers in `unused` that no move
  // names. Where these do not suffice, it adds values whose homes it needs for a moment.
  void Resolve(RegisterSet unused, ArenaVector<Move>& out);

 private:
  // For a register or a home: how many pending moves read it, and one more than the index of the one that
  // writes it.
  struct Traffic {
    uint32_t readers = 0;
    uint32_t writer = 0;
  };

  Traffic& TrafficOf(Place place);
  void PerformChain(uint32_t index, ArenaVector<Move>& out);
  void BreakCycle(uint32_t index, ArenaVector<Move>& out);
  void Perform(const Move& move, ArenaVector<Move>& out);
  Value NewScratch(Value like);

  MachineCode& code_;
  ArenaVector<Move> moves_;
  ArenaVector<Traffic> traffic_;
  RegisterSet named_ = 0;
  RegisterSet unused_ = 0;
};

}  // namespace fathom::codegen
