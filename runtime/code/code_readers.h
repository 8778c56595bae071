// The tools that generated code is made known to. The VM and the compiler alone take the same options.
#pragma once

namespace fathom::code {

struct CodeReaders {
  // For an OptionTable.
  template <typename Table>
  void AddOptionsTo(Table& table) {
    table.Add("PerfMap", &perf_map, "Name compiled code in /tmp/perf-PID.map.");
    table.Add("JitDump", &jit_dump, "Write compiled code to /tmp/jit-PID.dump, for perf inject.");
    table.Add("GdbSymbols", &gdb, "Name compiled code to GDB, and let it set breakpoints there.");
  }

  bool perf_map = false;
  // A dump has the code too, and tells reused addresses apart.
  bool jit_dump = false;
  bool gdb = false;
};

}  // namespace fathom::code
