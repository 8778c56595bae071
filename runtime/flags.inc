// FATHOM_FLAG(type, member, name after -XX:, default, help). The type is bool, int, std::string, or size_t
// for a size, which takes a suffix k, m or g. The option parser, the help and the manual are made from this
// table and from compiler/host/options.inc.
// clang-format off

// Memory.
FATHOM_FLAG(size_t, initial_heap_size,      "InitialHeapSize",        0,         "-Xms: the heap grows to this size before it is compacted.")
FATHOM_FLAG(size_t, max_heap_size,          "MaxHeapSize",            0,         "-Xmx: by default, a quarter of the machine's memory.")
FATHOM_FLAG(size_t, new_size,               "NewSize",                0,         "-Xmn: fixes the size of the young generation, which otherwise adapts.")
FATHOM_FLAG(size_t, max_metaspace_size,     "MaxMetaspaceSize",       0,         "The most memory for classes: by default, 768 MB.")
FATHOM_FLAG(bool,   always_pre_touch,       "AlwaysPreTouch",         false,     "Touch the initial heap at start-up.")
FATHOM_FLAG(bool,   use_huge_pages,         "UseTransparentHugePages", true,     "Ask for huge pages for the heap.")
FATHOM_FLAG(bool,   disable_explicit_gc,    "DisableExplicitGC",      false,     "Ignore System.gc().")
FATHOM_FLAG(bool,   class_unloading,        "ClassUnloading",         true,      "Free the classes of dead loaders.")
FATHOM_FLAG(int,    soft_reference_ms_per_mb, "SoftRefLRUPolicyMSPerMB", 1000,   "How long an unused soft reference lasts, for each free megabyte.")
FATHOM_FLAG(bool,   print_gc,               "PrintGC",                false,     "-verbose:gc: a line for each collection.")
FATHOM_FLAG(bool,   gc_stress,              "GCStress",               false,     "Collect at every allocation.")
FATHOM_FLAG(int,    gc_stress_interval,     "GCStressInterval",       1,         "With GCStress, collect only at every Nth allocation.")
FATHOM_FLAG(bool,   verify_heap,            "VerifyHeap",             false,     "Check every reference around each collection.")

// Classes and the class library.
FATHOM_FLAG(bool,   verify_user_classes,    "BytecodeVerificationRemote", true,  "Verify the classes of every loader but the boot loader.")
FATHOM_FLAG(bool,   verify_boot_classes,    "BytecodeVerificationLocal", false,  "-Xverify:all: verify the boot loader's too.")
FATHOM_FLAG(bool,   enable_preview,         "EnablePreview",          false,     "--enable-preview: accept classes that use preview features.")
FATHOM_FLAG(bool,   trace_class_loading,    "TraceClassLoading",      false,     "-verbose:class: a line for each class.")
FATHOM_FLAG(std::string, boot_class_path,   "BootClassPathAppend",    "",        "-Xbootclasspath/a: more folders and jars for the boot loader.")
FATHOM_FLAG(bool,   helpful_null_messages,  "ShowCodeDetailsInExceptionMessages", true, "Say what was null in a NullPointerException.")
FATHOM_FLAG(int,    max_stack_trace_depth,  "MaxJavaStackTraceDepth", 1024,      "The most frames in a stack trace; 0 for all.")
FATHOM_FLAG(size_t, max_direct_memory_size, "MaxDirectMemorySize",    0,         "The most memory in direct buffers: by default, as much as the heap.")
FATHOM_FLAG(int,    auto_box_cache_max,     "AutoBoxCacheMax",        127,       "The greatest Integer that valueOf caches.")
FATHOM_FLAG(int,    active_processor_count, "ActiveProcessorCount",   0,         "Overrides Runtime.availableProcessors().")
FATHOM_FLAG(bool,   reduce_signal_usage,    "ReduceSignalUsage",      false,     "-Xrs: leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone.")

// Tiers.
FATHOM_FLAG(bool,   tiered_compilation,     "TieredCompilation",      true,      "When off, hot methods go straight to the optimizer, with no profile.")
FATHOM_FLAG(int,    tiered_stop_at_level,   "TieredStopAtLevel",      4,         "The highest level to compile at.")
FATHOM_FLAG(bool,   background_compilation, "BackgroundCompilation",  true,      "When off (-Xbatch), a thread waits for the compilation that it asks for.")
FATHOM_FLAG(bool,   use_osr,                "UseOnStackReplacement",  true,      "Enter compiled code from a running loop.")
FATHOM_FLAG(int,    tier3_invocations,      "Tier3InvocationThreshold", 60,      "Interpreted calls before quick compilation.")
FATHOM_FLAG(int,    tier3_back_edges,       "Tier3BackEdgeThreshold", 1000,      "Interpreted back edges before quick compilation.")
FATHOM_FLAG(int,    tier4_invocations,      "Tier4InvocationThreshold", 3000,    "Profiled calls before optimization.")
FATHOM_FLAG(int,    tier4_back_edges,       "Tier4BackEdgeThreshold", 30000,     "Profiled back edges before optimization.")
FATHOM_FLAG(int,    compile_threshold,      "CompileThreshold",       1000,      "Calls before optimization, without TieredCompilation.")
FATHOM_FLAG(size_t, code_cache_size,        "ReservedCodeCacheSize",  240 << 20, "The most memory for compiled code.")
FATHOM_FLAG(bool,   deoptimize_a_lot,       "DeoptimizeALot",         false,     "Deoptimize frames all the time, for tests.")

// Watching the compiler.
FATHOM_FLAG(bool,   print_compilation,      "PrintCompilation",       false,     "A line for each compilation and invalidation.")
FATHOM_FLAG(bool,   print_inlining,         "PrintInlining",          false,     "What was inlined, and why not.")
FATHOM_FLAG(bool,   print_intrinsics,       "PrintIntrinsics",        false,     "Which intrinsics were expanded.")
FATHOM_FLAG(bool,   print_ir,               "PrintIR",                false,     "The quick tier's blocks of instructions.")
FATHOM_FLAG(bool,   print_ideal,            "PrintIdeal",             false,     "The optimizer's graph before matching.")
FATHOM_FLAG(bool,   print_assembly,         "PrintAssembly",          false,     "The disassembly of each compilation.")
FATHOM_FLAG(bool,   trace_deoptimization,   "TraceDeoptimization",    false,     "A line for each deoptimized frame.")
FATHOM_FLAG(bool,   ci_time,                "CITime",                 false,     "Compilation times, at exit.")
// clang-format on
