// FATHOM_OPTION(type, member, name after -XX:, default, help). The type is bool, int or std::string.
// The option parser, the help and the manual are made from this table.
// clang-format off

// The target.
FATHOM_OPTION(int,  use_avx,                   "UseAVX",                   3,     "2 turns AVX-512 off.")

// Checking the compiler.
FATHOM_OPTION(bool, verify_graph,              "VerifyGraph",              false, "Verify the graph after every phase.")
FATHOM_OPTION(bool, verify_allocation,         "VerifyRegisterAllocator",  false, "Check the register allocation and the stack maps.")
FATHOM_OPTION(int,  max_node_limit,            "MaxNodeLimit",             200000, "Give up on a graph of more nodes.")
FATHOM_OPTION(int,  memory_limit_mb,           "CompileMemoryLimit",       256,   "Give up on a compilation that takes more megabytes.")
FATHOM_OPTION(int,  time_limit_ms,             "CompileTimeLimit",         10000, "Give up on a compilation that takes more milliseconds of processor time.")
FATHOM_OPTION(bool, dump_replay,               "DumpReplayDataOnError",    true,  "After an internal error, write a file for 'fathom replay'.")
FATHOM_OPTION(std::string, replay_folder,      "ReplayDataFolder",         "",    "Where such files go: by default, the temporary folder.")
FATHOM_OPTION(std::string, fail_after_phase,   "FailAfterPhase",           "",    "Feign an internal error after the phase of this name, for tests.")

// Stressing the compiler: choices that must not change a result are made at random.
FATHOM_OPTION(int,  stress_seed,               "StressSeed",               0,     "The seed of the stress modes.")
FATHOM_OPTION(bool, stress_worklist,           "StressIGVN",               false, "Take nodes off the worklist in random order.")
FATHOM_OPTION(bool, stress_code_motion,        "StressGCM",                false, "Place floating nodes in random legal blocks.")
FATHOM_OPTION(bool, stress_local_order,        "StressLCM",                false, "Order the nodes of a block at random.")
FATHOM_OPTION(bool, stress_registers,          "StressRegisterAllocator",  false, "Allocate from a small random set of registers.")
FATHOM_OPTION(bool, stress_inlining,           "StressInlining",           false, "Overrule the inlining heuristics at random.")

// Inlining and speculation.
FATHOM_OPTION(bool, inline_calls,              "Inline",                   true,  "Inline calls.")
FATHOM_OPTION(int,  max_inline_size,           "MaxInlineSize",            35,    "The most bytecode bytes to inline at a call that is not hot.")
FATHOM_OPTION(int,  freq_inline_size,          "FreqInlineSize",           325,   "The most bytecode bytes to inline at a hot call.")
FATHOM_OPTION(int,  max_inline_level,          "MaxInlineLevel",           30,    "The deepest nesting of inlined calls.")
FATHOM_OPTION(int,  max_recursive_inline_level, "MaxRecursiveInlineLevel", 1,     "How often a method is inlined into itself.")
FATHOM_OPTION(int,  inline_small_code,         "InlineSmallCode",          2500,  "Do not inline a method whose optimized code is larger.")
FATHOM_OPTION(int,  desired_method_limit,      "DesiredMethodLimit",       12000, "The most bytecode bytes to inline in one compilation.")
FATHOM_OPTION(int,  quick_inline_size,         "C1MaxInlineSize",          20,    "The most bytecode bytes that the quick tier inlines at a call.")
FATHOM_OPTION(bool, use_hierarchy_analysis,    "UseCHA",                   true,  "Bind a call that has one target in the loaded classes.")
FATHOM_OPTION(bool, use_type_profile,          "UseTypeProfile",           true,  "Bet on the classes that the profile saw.")
FATHOM_OPTION(bool, prune_unreached,           "PruneUnreachedPaths",      true,  "Replace paths that the profile never saw with traps.")
FATHOM_OPTION(bool, implicit_null_checks,      "ImplicitNullChecks",       true,  "Let the hardware find null.")

// Intrinsics.
FATHOM_OPTION(bool, inline_natives,            "InlineNatives",            true,  "Expand intrinsics.")
FATHOM_OPTION(bool, inline_math_natives,       "InlineMathNatives",        true,  "Expand the intrinsics of Math.")
FATHOM_OPTION(std::string, disable_intrinsic,  "DisableIntrinsic",         "",    "Intrinsics to turn off, as _a,_b.")
FATHOM_OPTION(std::string, control_intrinsic,  "ControlIntrinsic",         "",    "Intrinsics to turn off and on, as -_a,+_b.")

// Scalar passes.
FATHOM_OPTION(std::string, disable_rules,      "DisableRules",             "",    "Rewrite rules to turn off, by name.")
FATHOM_OPTION(bool, propagate_constants,       "UseCCP",                   true,  "Propagate constants and types optimistically.")
FATHOM_OPTION(bool, eliminate_loads,           "EliminateLoads",           true,  "Reuse loaded and stored values, and let loads float.")
FATHOM_OPTION(bool, eliminate_stores,          "EliminateStores",          true,  "Remove stores that nothing can see.")
FATHOM_OPTION(bool, merge_loads,               "MergeLoads",               true,  "Merge the loads of adjacent bytes.")
FATHOM_OPTION(bool, merge_stores,              "MergeStores",              true,  "Merge adjacent narrow stores.")
FATHOM_OPTION(bool, eliminate_checks,          "EliminateDominatedChecks", true,  "Remove tests that an earlier test decides.")
FATHOM_OPTION(bool, split_if,                  "SplitIfBlocks",            true,  "Split a test through the merge that decides it.")
FATHOM_OPTION(bool, conditional_moves,         "UseCMove",                 true,  "Turn small unpredictable branches into conditional moves.")

// Objects.
FATHOM_OPTION(bool, escape_analysis,           "DoEscapeAnalysis",         true,  "Keep objects in registers until they escape.")
FATHOM_OPTION(int,  virtual_array_limit,       "EliminateAllocationArraySizeLimit", 32, "The longest array to keep in registers.")
FATHOM_OPTION(bool, eliminate_locks,           "EliminateLocks",           true,  "Elide and coarsen locks.")
FATHOM_OPTION(bool, eliminate_boxes,           "EliminateAutoBox",         true,  "Remove boxing that is undone.")
FATHOM_OPTION(bool, fuse_concatenation,        "OptimizeStringConcat",     true,  "Build a concatenated string in one step.")
FATHOM_OPTION(bool, elide_exceptions,          "ElideIgnoredExceptions",   true,  "Make no exception for a failed check whose handler ignores it.")
FATHOM_OPTION(bool, omit_stack_traces,         "OmitStackTraceInFastThrow", false, "Where a check keeps failing, throw an exception with no message or stack trace.")
FATHOM_OPTION(bool, reduce_card_marks,         "ReduceInitialCardMarks",   true,  "Leave out the barrier of a store that initializes.")

// Loops.
FATHOM_OPTION(bool, range_check_elimination,   "RangeCheckElimination",    true,  "Test a counted loop's ranges once, ahead of it.")
FATHOM_OPTION(bool, loop_predication,          "UseLoopPredicate",         true,  "Hoist invariant checks out of loops.")
FATHOM_OPTION(bool, loop_peeling,              "LoopPeeling",              true,  "Peel a first iteration that makes checks redundant.")
FATHOM_OPTION(bool, loop_unswitching,          "LoopUnswitching",          true,  "Copy a loop for each side of an invariant test.")
FATHOM_OPTION(bool, simplify_induction,        "SimplifyInductionVariables", true, "Merge induction variables, and remove empty loops.")
FATHOM_OPTION(bool, loop_idioms,               "OptimizeFill",             true,  "Recognize loops that fill or copy.")
FATHOM_OPTION(bool, loop_rotation,             "LoopRotation",             true,  "Move a loop's test from its top to its bottom.")
FATHOM_OPTION(int,  loop_unroll_limit,         "LoopUnrollLimit",          60,    "The most nodes in an unrolled loop body; 0 turns unrolling off.")
FATHOM_OPTION(bool, vectorize,                 "UseSuperWord",             true,  "Vectorize loops.")
// clang-format on
