// FATHOM_RUNTIME_CALL(name, may throw, may stop for the collector, meaning). See runtime_call.h.
// clang-format off
FATHOM_RUNTIME_CALL(StackCheck,            true,  true,  "(): the limit was hit at method entry. Stops for a safepoint, or throws StackOverflowError.")
FATHOM_RUNTIME_CALL(Safepoint,             false, true,  "(): the limit was hit in a loop.")
FATHOM_RUNTIME_CALL(Deoptimize,            false, true,  "(): finishes the frame in the interpreter, and returns to the frame's caller.")
FATHOM_RUNTIME_CALL(NewInstance,           false, true,  "(class) -> object. When memory has run out it deoptimizes the frame, and the interpreter throws.")
FATHOM_RUNTIME_CALL(NewArray,              false, true,  "(array class, length >= 0) -> array. Fails as NewInstance does.")
FATHOM_RUNTIME_CALL(NewUnzeroedArray,      false, true,  "(array class, length >= 0) -> array of primitives, which may hold anything. Fails as NewInstance does.")
FATHOM_RUNTIME_CALL(NewFinalizable,        true,  true,  "(class) -> object, registered for finalization.")
FATHOM_RUNTIME_CALL(NewMultiArray,         true,  true,  "(array class, int[] lengths) -> array.")
FATHOM_RUNTIME_CALL(InitializeClass,       true,  true,  "(class): returns when the thread may use the class.")
FATHOM_RUNTIME_CALL(Lock,                  false, true,  "(object). The stub itself takes a free lock.")
FATHOM_RUNTIME_CALL(Unlock,                false, false, "(object), which this frame locked.")
FATHOM_RUNTIME_CALL(LookupInterfaceMethod, false, false, "(class, selector) -> method. Where selection fails, a method that throws the error.")
FATHOM_RUNTIME_CALL(Throw,                 true,  true,  "(Failure, first, second): always throws.")
FATHOM_RUNTIME_CALL(InvocationCountdown,   false, true,  "(): the method's invocation countdown turned negative.")
FATHOM_RUNTIME_CALL(BackEdgeCountdown,     false, true,  "(): its back-edge countdown did. To replace the frame, the runtime deoptimizes it.")
// clang-format on
