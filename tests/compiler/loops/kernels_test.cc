// Runs each kernel of Kernels.java against the quick tier, which has no loop pass.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/driver/cpu.h"
#include "compiler/ir/node.h"
#include "compiler/ir/observer.h"
#include "gtest/gtest.h"
#include "tests/support/java_runner.h"

namespace fathom {
namespace {

using testing::JavaRunner;

constexpr char kJar[] = "tests/compiler/loops/kernels.jar";
constexpr size_t kPage = 4096;
constexpr size_t kMaxLength = 2000;
constexpr size_t kMaxArrays = 4;

// Room for an array between two pages that fault, so that reading past either end is found out.
class FencedMemory {
 public:
  static constexpr size_t kBytes = (kMaxLength * 8 + kPage - 1) / kPage * kPage;

  FencedMemory()
      : start_(static_cast<char*>(
                   mmap(nullptr, kBytes + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
               kPage) {
    mprotect(start_, kBytes, PROT_READ | PROT_WRITE);
  }
  FencedMemory(const FencedMemory&) = delete;
  ~FencedMemory() { munmap(start_ - kPage, kBytes + 2 * kPage); }

  char* Place(size_t bytes, bool at_end) const { return at_end ? start_ + kBytes - bytes : start_; }

 private:
  char* start_;
};

// The arguments of one call, and the arrays' contents before it.
class Trial {
 public:
  Trial(const host::Method& method, int length, uint64_t seed) : random_(seed), length_(length) {
    int ints = 0;
    for (absl::string_view type : bytecode::Parameters(method.descriptor)) {
      const JavaKind kind = KindOfDescriptor(type.back());
      arguments_.push_back(type.front() == '['                  ? NewArray(kind)
                           : kind == JavaKind::kInt && ints < 2 ? Bound(ints++)
                                                                : NewValue(kind));
    }
  }

  // The outcome, and then every array.
  std::pair<bare::Outcome, std::vector<std::string>> Run(const bare::Function& function) const {
    for (const auto& [array, contents] : arrays_) std::memcpy(array.data, contents.data(), contents.size());
    bare::Outcome outcome = testing::OrDie(function.Call(arguments_));
    MergeNaNs(outcome.value.kind, &outcome.value.bits, 1);
    std::vector<std::string> after;
    for (const auto& [array, contents] : arrays_) {
      MergeNaNs(array.element, array.data, array.length);
      after.emplace_back(static_cast<const char*>(array.data), contents.size());
    }
    return {outcome, after};
  }

  std::string Describe() const {
    std::string text;
    for (const bare::Value& value : arguments_) {
      absl::StrAppend(&text, " ",
                      value.is_array() ? absl::StrCat("[", value.length, "]@", absl::Hex(value.data))
                                       : absl::StrCat(value.As<int32_t>()));
    }
    return text;
  }

 private:
  bool OneIn(int count) { return random_() % count == 0; }

  // Java does not say which NaN an operation yields.
  static void MergeNaNs(JavaKind kind, void* data, size_t count) {
    const auto merge = [&]<typename T>(T* values) {
      std::replace_if(
          values, values + count, [](T value) { return std::isnan(value); },
          std::numeric_limits<T>::quiet_NaN());
    };
    if (kind == JavaKind::kFloat) merge(static_cast<float*>(data));
    if (kind == JavaKind::kDouble) merge(static_cast<double*>(data));
  }

  bare::Value Bound(int which) {
    constexpr int32_t kExtremes[] = {INT32_MIN, -1, INT32_MAX};
    if (OneIn(40)) return kExtremes[random_() % 3];
    const int32_t slack = OneIn(2) ? 0 : static_cast<int32_t>(random_() % 5);
    return which == 0 ? slack : length_ - slack + OneIn(12);
  }

  bare::Value NewValue(JavaKind kind) {
    constexpr double kSpecials[] = {0.0, -0.0, NAN, INFINITY, -INFINITY, 3e9, -1e19};
    const uint64_t bits = has_small_values_ ? random_() % 7 - 2
                          : OneIn(30)       ? (uint64_t{1} << ((8 << random_() % 4) - 1)) - OneIn(2)
                                            : random_();
    const double real = has_special_values_ && OneIn(20) ? kSpecials[random_() % std::size(kSpecials)]
                        : has_small_values_              ? static_cast<double>(static_cast<int64_t>(bits)) / 2
                                            : std::uniform_real_distribution<double>(-2, 9)(random_);
    switch (kind) {
      case JavaKind::kLong: return static_cast<int64_t>(bits);
      case JavaKind::kFloat: return static_cast<float>(real);
      case JavaKind::kDouble: return real;
      default: return static_cast<int32_t>(bits);
    }
  }

  bare::Value NewArray(JavaKind element) {
    static const auto* const memory = new std::array<FencedMemory, kMaxArrays>;
    if (OneIn(60)) return nullptr;
    for (const auto& [array, contents] : arrays_) {
      if (array.element == element && OneIn(5)) return array;
    }
    bare::Value array(nullptr);
    array.element = element;
    array.length = OneIn(12) ? random_() % (length_ + 1) : OneIn(4) ? std::max(length_, 300) : length_;
    const size_t size = size_t{1} << PrimitiveSizeLog2(element);
    array.data = (*memory)[arrays_.size()].Place(array.length * size, !OneIn(4));
    std::string contents(array.length * size, 0);
    for (size_t i = 0; i < array.length; ++i) {
      const uint64_t bits = NewValue(element).bits;
      std::memcpy(&contents[i * size], &bits, size);
    }
    arrays_.emplace_back(array, contents);
    return array;
  }

  std::mt19937_64 random_;
  const int length_;
  const bool has_small_values_ = OneIn(3);
  const bool has_special_values_ = OneIn(3);
  std::vector<bare::Value> arguments_;
  std::vector<std::pair<bare::Value, std::string>> arrays_;
};

class VectorizationRemarks : public ir::Observer {
 public:
  void OnRemark(const ir::Graph&, const ir::Remark& remark) override {
    if (remark.topic != ir::Remark::Topic::kVectorization) return;
    is_vectorized |= remark.is_applied;
    absl::StrAppend(&text, remark.message,
                    remark.blocker != nullptr ? absl::StrCat(" (", remark.blocker->info().name, ")") : "",
                    "; ");
  }

  bool is_vectorized = false;
  std::string text;
};

struct Configuration {
  const char* name;
  void (*apply)(JavaRunner&);
};

constexpr Configuration kConfigurations[] = {
    {"default", [](JavaRunner&) {}},
    {"first_AVX512",
     [](JavaRunner& java) {
       using enum host::CpuFeature;
       for (const host::CpuFeature feature : {kAvx512Vbmi, kAvx512Vbmi2, kAvx512Popcount}) {
         java.Withhold(feature);
       }
     }},
    {"AVX2", [](JavaRunner& java) { java.options().use_avx = 2; }},
    {"scalar", [](JavaRunner& java) { java.options().vectorize = java.options().loop_idioms = false; }},
    {"peeled",
     [](JavaRunner& java) {
       java.options().loop_predication = java.options().range_check_elimination = false;
     }},
};

bool MustVectorize(absl::string_view kernel, const host::Options& options) {
  if (!options.vectorize || !options.loop_predication) return false;
  const bool has_avx512 = testing::OrDie(DetectTarget(options)).Has(host::CpuFeature::kAvx512);
  return absl::StrContains(kernel, "$Vector") || (absl::StrContains(kernel, "$WideVector") && has_avx512);
}

class KernelTest : public ::testing::TestWithParam<std::string> {
 protected:
  // A host keeps one compilation of a method, so each configuration has its own.
  static JavaRunner& RunnerFor(size_t configuration) {
    static auto* const runners = new std::array<std::optional<JavaRunner>, std::size(kConfigurations) + 1>;
    std::optional<JavaRunner>& runner = (*runners)[configuration];
    return runner ? *runner : runner.emplace(kJar);
  }
};

TEST_P(KernelTest, AgreesWithUnoptimizedCode) {
  const bare::Function reference =
      RunnerFor(std::size(kConfigurations)).Compile(GetParam(), host::Tier::kQuick);
  std::vector<bare::Function> optimized;
  for (const Configuration& configuration : kConfigurations) {
    JavaRunner& java = RunnerFor(optimized.size());
    configuration.apply(java);
    VectorizationRemarks remarks;
    const absl::StatusOr<bare::Function> function =
        java.TryCompile(GetParam(), host::Tier::kOptimizing, &remarks);
    ASSERT_TRUE(function.ok()) << configuration.name << ": " << function.status();
    EXPECT_TRUE(remarks.is_vectorized || !MustVectorize(GetParam(), java.options()))
        << configuration.name << ": " << remarks.text;
    RecordProperty(configuration.name, remarks.text);
    optimized.push_back(*function);
  }

  // Every length up to 300, and some that are longer. The random kernels make up in number.
  for (int i = 0; i < 320; i += absl::StartsWith(GetParam(), "Random") ? 3 : 1) {
    const Trial trial(reference.method(), i <= 300 ? i : 300 + (i - 300) * 89, i + 1000 * GetParam().size());
    const auto [expected, expected_arrays] = trial.Run(reference);
    for (size_t which = 0; which < optimized.size(); ++which) {
      const auto [outcome, arrays] = trial.Run(optimized[which]);
      ASSERT_EQ(outcome, expected) << kConfigurations[which].name << ":" << trial.Describe();
      ASSERT_TRUE(arrays == expected_arrays)
          << kConfigurations[which].name << ": the arrays differ after" << trial.Describe();
    }
  }
}

std::vector<std::string> KernelNames() {
  JavaRunner java(kJar);
  std::vector<std::string> names;
  for (const char* group : {"Kernels$Vector", "Kernels$WideVector", "Kernels$Other", "RandomKernels"}) {
    for (const bare::Method* method :
         static_cast<const bare::Class*>(java.host().FindClass(group, nullptr))->methods) {
      if (method->is_static) names.push_back(absl::StrCat(group, "::", method->name));
    }
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Loops, KernelTest, ::testing::ValuesIn(KernelNames()),
                         [](const auto& info) { return info.param.substr(info.param.rfind(':') + 1); });

}  // namespace
}  // namespace fathom
