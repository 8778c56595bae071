// The JDK's intrinsic candidates that no function here expands, each with who handles it or why none need.
#include "intrinsics/families/families.h"

namespace fathom::intrinsics {
namespace {

using enum How;

constexpr absl::string_view kBoxNode = "a Box node, which folds with its unboxing";
constexpr absl::string_view kOneAllocation = "it inlines to one allocation, which escape analysis removes";
constexpr absl::string_view kOneLoad = "it inlines to one load";
constexpr absl::string_view kOneTest = "it inlines to a comparison or a table lookup";
constexpr absl::string_view kBuilder = "it inlines to an allocation and intrinsic copies";
constexpr absl::string_view kFused = "the parser fuses a chain of them into one allocation and its copies";
constexpr absl::string_view kLinked = "linked to an adapter, which inlines down to the target";
constexpr absl::string_view kLinker = "a direct call once the handle is a constant";
constexpr absl::string_view kBlocking = "its cost is the runtime's queue or the system call";
constexpr absl::string_view kWriteback = "never called: the runtime reports no support for persistent memory";

constexpr Holder kObject = {"java/lang/Object", "object"};
constexpr Holder kLatin1 = {"java/lang/CharacterDataLatin1", "strings"};
constexpr Holder kHandle = {"java/lang/invoke/MethodHandle", "method-handle"};
constexpr Holder kVariable = {"java/lang/invoke/VarHandle", "method-handle"};
constexpr Holder kParking = {"jdk/internal/misc/Unsafe", "thread"};
constexpr Holder kFences = {"jdk/internal/misc/Unsafe", "fences"};

constexpr Intrinsic BuilderRow(absl::string_view holder, absl::string_view id, absl::string_view name,
                               absl::string_view descriptor) {
  const bool is_fused = holder == "java/lang/StringBuilder" && descriptor != "(I)V";
  return Holder{holder, "stringbuilder"}.LeaveTo(is_fused ? kPass : kBytecode, id, name, descriptor,
                                                 is_fused ? kFused : kBuilder);
}

// clang-format off
#define FATHOM_BOX(Class, primitive, type, how, note)                                                                   \
  Holder{"java/lang/" Class, "boxing"}.LeaveTo(how, "_" Class "_valueOf", "valueOf", "(" type ")Ljava/lang/" Class ";", note), \
  Holder{"java/lang/" Class, "boxing"}.LeaveTo(kBytecode, "_" primitive "Value", primitive "Value", "()" type, kOneLoad)

#define FATHOM_BUILDER_ROW(Class, id, name, descriptor) BuilderRow("java/lang/" Class, "_" Class id, name, descriptor)
#define FATHOM_BUILDER(Class)                                                                          \
  FATHOM_BUILDER_ROW(Class, "_void", "<init>", "()V"),                                                 \
  FATHOM_BUILDER_ROW(Class, "_int", "<init>", "(I)V"),                                                 \
  FATHOM_BUILDER_ROW(Class, "_String", "<init>", "(Ljava/lang/String;)V"),                             \
  FATHOM_BUILDER_ROW(Class, "_append_char", "append", "(C)Ljava/lang/" Class ";"),                     \
  FATHOM_BUILDER_ROW(Class, "_append_int", "append", "(I)Ljava/lang/" Class ";"),                      \
  FATHOM_BUILDER_ROW(Class, "_append_String", "append", "(Ljava/lang/String;)Ljava/lang/" Class ";"),  \
  FATHOM_BUILDER_ROW(Class, "_toString", "toString", "()Ljava/lang/String;")

#define FATHOM_LINKER(name) kHandle.LeaveTo(kRuntime, "_" name, name, "([" FATHOM_OBJECT ")" FATHOM_OBJECT, kLinker)
#define FATHOM_INVOKER(holder, name, result) holder.LeaveTo(kRuntime, "_invokeGeneric", name, "([" FATHOM_OBJECT ")" result, kLinked)
#define FATHOM_ACCESS_MODES(name, result) \
  FATHOM_INVOKER(kVariable, name, result), FATHOM_INVOKER(kVariable, name "Acquire", result), FATHOM_INVOKER(kVariable, name "Release", result)
// clang-format on

constexpr Intrinsic kRows[] = {
    FATHOM_BOX("Boolean", "boolean", "Z", kBytecode, "it inlines to a choice of two constants"),
    FATHOM_BOX("Byte", "byte", "B", kBytecode, kOneLoad),
    FATHOM_BOX("Character", "char", "C", kPass, kBoxNode),
    FATHOM_BOX("Short", "short", "S", kPass, kBoxNode),
    FATHOM_BOX("Integer", "int", "I", kPass, kBoxNode),
    FATHOM_BOX("Long", "long", "J", kPass, kBoxNode),
    FATHOM_BOX("Float", "float", "F", kBytecode, kOneAllocation),
    FATHOM_BOX("Double", "double", "D", kBytecode, kOneAllocation),
    FATHOM_BUILDER("StringBuilder"),
    FATHOM_BUILDER("StringBuffer"),
    FATHOM_BUILDER_ROW("Integer", "_toString", "toString", "(I)Ljava/lang/String;"),
    FATHOM_BUILDER_ROW("String", "_String", "<init>", "(Ljava/lang/String;)V"),
    kLatin1.LeaveTo(kBytecode, "_isDigit", "isDigit", "(I)Z", kOneTest),
    kLatin1.LeaveTo(kBytecode, "_isLowerCase", "isLowerCase", "(I)Z", kOneTest),
    kLatin1.LeaveTo(kBytecode, "_isUpperCase", "isUpperCase", "(I)Z", kOneTest),
    kLatin1.LeaveTo(kBytecode, "_isWhitespace", "isWhitespace", "(I)Z", kOneTest),
    Holder{"java/lang/Math", "math"}.LeaveTo(kBytecode, "_datan2", "atan2", "(DD)D",
                                             "it only calls StrictMath's native method, as on HotSpot"),
    Holder{"java/nio/Buffer", "arrays"}.LeaveTo(kBytecode, "_checkIndex", "checkIndex", "(I)I",
                                                "it inlines to two comparisons"),
    Holder{"java/util/stream/Streams$RangeIntSpliterator", "other"}.LeaveTo(
        kBytecode, "_forEachRemaining", "forEachRemaining", "(Ljava/util/function/IntConsumer;)V",
        "it is a counted loop; HotSpot only marks it for its vectorizer"),
    Holder{"java/lang/reflect/Method", "other"}.LeaveTo(kRuntime, "_invoke", "invoke",
                                                        "(" FATHOM_OBJECT "[" FATHOM_OBJECT ")" FATHOM_OBJECT,
                                                        "the search for a caller skips its frame"),
    kObject.LeaveTo(kRuntime, "_Object_init", "<init>", "()V",
                    "an object with a finalizer is registered as it is allocated"),
    kObject.LeaveTo(kRuntime, "_notify", "notify", "()V", kBlocking),
    kObject.LeaveTo(kRuntime, "_notifyAll", "notifyAll", "()V", kBlocking),
    kParking.LeaveTo(kRuntime, "_park", "park", "(ZJ)V", kBlocking),
    kParking.LeaveTo(kRuntime, "_unpark", "unpark", "(" FATHOM_OBJECT ")V", kBlocking),
    kFences.LeaveTo(kRuntime, "_writeback0", "writeback0", "(J)V", kWriteback),
    kFences.LeaveTo(kRuntime, "_writebackPreSync0", "writebackPreSync0", "()V", kWriteback),
    kFences.LeaveTo(kRuntime, "_writebackPostSync0", "writebackPostSync0", "()V", kWriteback),
    FATHOM_LINKER("invokeBasic"),
    FATHOM_LINKER("linkToStatic"),
    FATHOM_LINKER("linkToSpecial"),
    FATHOM_LINKER("linkToVirtual"),
    FATHOM_LINKER("linkToInterface"),
    kHandle.LeaveTo(kRuntime, "_linkToNative", "linkToNative", "([" FATHOM_OBJECT ")" FATHOM_OBJECT,
                    "not supported: only the incubating foreign linker calls it"),
    FATHOM_INVOKER(kHandle, "invoke", FATHOM_OBJECT),
    FATHOM_INVOKER(kHandle, "invokeExact", FATHOM_OBJECT),
    FATHOM_INVOKER(kVariable, "get", FATHOM_OBJECT),
    FATHOM_INVOKER(kVariable, "getOpaque", FATHOM_OBJECT),
    FATHOM_INVOKER(kVariable, "getAcquire", FATHOM_OBJECT),
    FATHOM_INVOKER(kVariable, "getVolatile", FATHOM_OBJECT),
    FATHOM_INVOKER(kVariable, "set", "V"),
    FATHOM_INVOKER(kVariable, "setOpaque", "V"),
    FATHOM_INVOKER(kVariable, "setRelease", "V"),
    FATHOM_INVOKER(kVariable, "setVolatile", "V"),
    FATHOM_INVOKER(kVariable, "compareAndSet", "Z"),
    FATHOM_INVOKER(kVariable, "weakCompareAndSetPlain", "Z"),
    FATHOM_ACCESS_MODES("weakCompareAndSet", "Z"),
    FATHOM_ACCESS_MODES("compareAndExchange", FATHOM_OBJECT),
    FATHOM_ACCESS_MODES("getAndSet", FATHOM_OBJECT),
    FATHOM_ACCESS_MODES("getAndAdd", FATHOM_OBJECT),
    FATHOM_ACCESS_MODES("getAndBitwiseAnd", FATHOM_OBJECT),
    FATHOM_ACCESS_MODES("getAndBitwiseOr", FATHOM_OBJECT),
    FATHOM_ACCESS_MODES("getAndBitwiseXor", FATHOM_OBJECT),
};

}  // namespace

Rows UnexpandedRows() { return kRows; }

}  // namespace fathom::intrinsics
