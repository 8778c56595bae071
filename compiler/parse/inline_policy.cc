#include "compiler/parse/inline_policy.h"

#include <algorithm>

#include "compiler/bytecode/class_file.h"
#include "compiler/host/options.h"
#include "compiler/parse/reached_size.h"

namespace fathom::parse {
namespace {

// No larger than the call that it replaces.
constexpr int64_t kTrivialSize = 8;
// Forced inlining stops here too: the parser recurses for each level.
constexpr int64_t kDeepestNesting = 120;
constexpr int64_t kNodeCutoff = 30'000;
constexpr int64_t kQuickNesting = 3;

constexpr float kHotInCaller = 0.2F;
constexpr float kHotInRoot = 0.5F;
constexpr float kRare = 0.01F;
// A call that runs so often for each run of the compiled method is worth more code.
constexpr float kVeryHot = 4;
// A method that is this many times too large is not searched for parts that never ran.
constexpr int64_t kMostPruned = 4;

struct Nesting {
  int64_t all = 0;
  // Methods that must be inlined, such as the links of a method handle, are not counted here.
  int64_t chosen = 0;
  int64_t of_callee = 0;
};

Nesting NestingAt(const CallSite& site, const host::Method& callee) {
  Nesting nesting;
  for (const CallSite* level = &site; level != nullptr; level = level->outer) {
    ++nesting.all;
    nesting.chosen += !level->caller->force_inline;
    nesting.of_callee += level->caller == &callee;
  }
  return nesting;
}

InlineVerdict Accept(const char* reason) { return {true, reason}; }
InlineVerdict Decline(const char* reason) { return {false, reason}; }
InlineVerdict Exceeds(const char* reason, int64_t value, int64_t limit, const char* option = "") {
  return {false, reason, value, limit, option};
}

bool IsExceptionConstructor(const host::Method& method) {
  if (method.name != "<init>") return false;
  for (const host::Class* klass = method.holder; klass != nullptr; klass = klass->super) {
    if (klass->name == "java/lang/Throwable") return true;
  }
  return false;
}

// Inlining such a call may keep the object from escaping, and lets its exact class bind further calls.
bool PassesNewObject(ir::Inputs arguments) {
  return std::any_of(arguments.begin(), arguments.end(),
                     [](ir::Node* argument) { return argument->Uncast()->Is(ir::Op::kAllocate); });
}

InlineVerdict JudgeForQuickTier(const host::Options& options, const host::Method& callee, int64_t size,
                                Nesting nesting) {
  if (size > options.quick_inline_size) {
    return Exceeds("callee is too large", size, options.quick_inline_size, "C1MaxInlineSize");
  }
  if (callee.is_synchronized || !callee.code->handlers.empty()) {
    return Decline("callee has locks or handlers");
  }
  if (nesting.of_callee > 0) return Decline("recursive inlining is too deep");
  if (nesting.chosen > kQuickNesting) return Exceeds("inlining too deep", nesting.chosen, kQuickNesting);
  if (IsExceptionConstructor(callee)) return Decline("exception method");
  return Accept("inline");
}

InlineVerdict JudgeByBenefit(const ir::Graph& graph, const CallSite& site, const host::Method& callee,
                             int64_t size, ir::Inputs arguments) {
  const host::Options& options = graph.options();
  if (options.stress_inlining && size <= options.freq_inline_size && graph.Random(2) == 0) {
    return Accept("StressInlining");
  }
  if (site.is_profiled && site.local_frequency == 0) return Decline("call site not reached");
  if (IsExceptionConstructor(callee)) return Decline("exception method");
  if (site.is_profiled && site.frequency < kRare) return Decline("low call site frequency");

  const bool passes_new_object = PassesNewObject(arguments);
  const bool is_hot = IsHot(site) || (passes_new_object && callee.name == "<init>");
  const int64_t limit = is_hot ? options.freq_inline_size : options.max_inline_size;
  if (size > limit && size <= kMostPruned * limit) size = ReachedSize(graph, callee);
  if (size > limit) {
    return is_hot ? Exceeds("hot method too big", size, limit, "FreqInlineSize")
                  : Exceeds("too big", size, limit, "MaxInlineSize");
  }
  if (size <= options.max_inline_size && !IsHot(site)) return Accept("inline");

  const bool is_worth_more = passes_new_object || (site.is_profiled && site.frequency >= kVeryHot);
  const int64_t code_size = graph.host().OptimizedCodeSize(callee);
  const int64_t code_limit = int64_t{options.inline_small_code} * (is_worth_more ? 2 : 1);
  if (code_size > code_limit) {
    return Exceeds("already compiled into a big method", code_size, code_limit, "InlineSmallCode");
  }
  return Accept("inline (hot)");
}

}  // namespace

bool IsHot(const CallSite& site) {
  if (!site.is_profiled) return site.seems_hot;
  return site.frequency >= kHotInRoot ||
         (site.local_frequency >= kHotInCaller && site.frequency >= 4 * kRare);
}

InlineVerdict JudgeInlining(const ir::Graph& graph, const CallSite& site, const host::Method& callee,
                            ir::Inputs arguments) {
  const host::Options& options = graph.options();
  if (callee.code == nullptr) return Decline(callee.is_native ? "native method" : "abstract method");
  const host::InlineDirective directive = graph.host().InlineDirectiveFor(callee);
  if (directive == host::InlineDirective::kNever) return Decline("disallowed by CompileCommand");
  if (callee.dont_inline) return Decline("don't inline by annotation");
  if (!options.inline_calls) return {.is_accepted = false, .reason = "inlining is off", .option = "Inline"};

  const Nesting nesting = NestingAt(site, callee);
  if (nesting.all > kDeepestNesting) return Exceeds("inlining too deep", nesting.all, kDeepestNesting);
  if (graph.id_limit() > kNodeCutoff) {
    return Exceeds("NodeCountInliningCutoff", graph.id_limit(), kNodeCutoff);
  }
  if (callee.force_inline) return Accept("force inline by annotation");
  if (nesting.of_callee > options.max_recursive_inline_level) {
    return Exceeds("recursive inlining is too deep", nesting.of_callee, options.max_recursive_inline_level,
                   "MaxRecursiveInlineLevel");
  }
  if (directive == host::InlineDirective::kAlways) return Accept("force inline by CompileCommand");
  if (options.stress_inlining && graph.Random(4) == 0) return Decline("StressInlining");

  const auto size = static_cast<int64_t>(callee.code->bytes.size());
  if (graph.tier() != host::Tier::kOptimizing) return JudgeForQuickTier(options, callee, size, nesting);
  if (size <= kTrivialSize && !IsExceptionConstructor(callee)) return Accept("accessor");
  if (nesting.chosen > options.max_inline_level) {
    return Exceeds("inlining too deep", nesting.chosen, options.max_inline_level, "MaxInlineLevel");
  }
  // The last sixths are kept for the calls that gain most, which may come last.
  const int64_t sixths = 4 + int{IsHot(site)} + int{size <= options.max_inline_size};
  const int64_t budget = options.desired_method_limit * sixths / 6;
  if (const int64_t total = graph.bytecode_bytes() + size; total > budget) {
    return Exceeds("size > DesiredMethodLimit", total, budget, "DesiredMethodLimit");
  }
  return JudgeByBenefit(graph, site, callee, size, arguments);
}

}  // namespace fathom::parse
