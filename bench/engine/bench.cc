#include "bench/engine/bench.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "bench/engine/worker.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/support/status_macros.h"
#include "intrinsics/switches.h"

namespace fathom::bench {
namespace {

// Short calls get a loop compiled as a whole, and not only entered halfway.
constexpr double kWarmUpCallSeconds = 50e-6;
constexpr int kCheckCount = 16;

using Workers = std::vector<std::unique_ptr<Worker>>;

std::vector<Point> PointsFor(absl::string_view kind, const Settings& settings, size_t sides) {
  std::vector<Point> points;
  const auto add = [&](const char* mode, int size) {
    points.push_back({mode, size, std::vector<Samples>(sides)});
  };
  if (kind == "SIZED") {
    for (const int size : settings.sizes) add("throughput", size);
  } else {
    add("throughput", 0);
    if (kind == "SCALAR") add("latency", 0);
  }
  return points;
}

// How many operations take that long. It is even, for operations that alternate.
int CountFor(double seconds, double seconds_each) {
  return 2 * static_cast<int>(std::clamp(seconds / seconds_each / 2, 1.0, 1e8));
}

// Yields the seconds that one operation of each point takes at the end.
absl::StatusOr<std::vector<double>> WarmUp(Worker& worker, const std::vector<Point>& points) {
  std::vector<double> seconds_each(points.size(), 1);
  // The first calls load classes and make the inputs.
  for (const Point& point : points) RETURN_IF_ERROR(worker.Run(point.mode, point.size, 2).status());
  for (const absl::Time end = absl::Now() + absl::Seconds(kWarmUpSeconds); absl::Now() < end;) {
    for (size_t i = 0; i < points.size(); ++i) {
      const int count = CountFor(kWarmUpCallSeconds, seconds_each[i]);
      ASSIGN_OR_RETURN(const Reply reply, worker.Run(points[i].mode, points[i].size, count));
      seconds_each[i] = std::max(reply.seconds, 1e-9) / count;
    }
  }
  return seconds_each;
}

// The benchmarks record their own samples.
class SilentReporter : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>&) override {}
};

void Register(Worker& worker, const Point& point, int count, Samples& samples, absl::Status& status) {
  const auto sample = [&worker, &point, count, &samples, &status](benchmark::State& state) {
    while (state.KeepRunningBatch(count)) {
      const absl::StatusOr<Reply> reply = worker.Run(point.mode, point.size, count);
      status.Update(reply.status());
      const double seconds = reply.ok() ? reply->seconds : 0;
      state.SetIterationTime(seconds);
      samples.values.push_back(seconds * 1e9 / count);
    }
  };
  benchmark::RegisterBenchmark(point.mode.c_str(), sample)
      ->UseManualTime()
      ->Iterations(count)
      ->Repetitions(kSamples);
}

void RunRegistered() {
  char program[] = "fathom";
  char interleave[] = "--benchmark_enable_random_interleaving=true";
  char* arguments[] = {program, interleave};
  int count = std::size(arguments);
  benchmark::Initialize(&count, arguments);
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
}

absl::Status CheckAgreement(const Workers& workers, Point& point) {
  ASSIGN_OR_RETURN(const Reply first, workers[0]->Run("check", point.size, kCheckCount));
  for (size_t side = 1; side < workers.size(); ++side) {
    ASSIGN_OR_RETURN(const Reply other, workers[side]->Run("check", point.size, kCheckCount));
    point.results_agree &= other.checksum == first.checksum;
  }
  return absl::OkStatus();
}

Subject UserMethod(const std::string& pattern) {
  const size_t colons = pattern.find("::");
  const size_t end = std::min(pattern.find('('), pattern.size());
  return {"", pattern.substr(0, colons), pattern.substr(colons + 2, end - colons - 2), pattern.substr(end),
          "-XX:-InlineNatives"};
}

}  // namespace

double Samples::mean() const {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double Samples::error() const {
  static_assert(kSamples == 10);
  constexpr double kStudentT = 4.781;
  double squares = 0;
  for (const double value : values) squares += (value - mean()) * (value - mean());
  return kStudentT * std::sqrt(squares / (kSamples - 1) / kSamples);
}

absl::StatusOr<std::vector<Subject>> SubjectsOf(const std::string& pattern) {
  const std::vector<const intrinsics::Intrinsic*> rows = intrinsics::RowsMatching(pattern);
  if (rows.empty()) {
    const bool is_users = absl::StrContains(pattern, "::") && !absl::StartsWith(pattern, "java.");
    if (is_users) return std::vector{UserMethod(pattern)};
    return intrinsics::UnknownIntrinsic(pattern, intrinsics::BuiltInIntrinsics());
  }
  std::vector<Subject> subjects;
  for (const intrinsics::Intrinsic* row : rows) {
    const bool is_new =
        std::ranges::none_of(subjects, [&](const Subject& subject) { return subject.id == row->id; });
    if (row->how != intrinsics::How::kExpanded || !is_new) continue;
    subjects.push_back({std::string(row->id), bytecode::ExternalName(row->class_name), std::string(row->name),
                        std::string(row->descriptor),
                        "-XX:DisableIntrinsic=" + absl::StrJoin(intrinsics::WithFallbacks({&row, 1}), ",")});
  }
  if (subjects.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(pattern, " has no expansion to turn off: ", rows.front()->note));
  }
  return subjects;
}

absl::StatusOr<Result> Measure(const Subject& subject, const Settings& settings) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Workspace> workspace, Workspace::Create());
  Workers workers;
  Result result = {subject, {}, {}};
  const auto progress = [&](absl::string_view step) {
    settings.on_progress(absl::StrCat(subject.title(), ": ", step));
  };
  std::vector<std::vector<double>> seconds_each;
  const size_t sides = settings.hotspot.empty() ? 2 : 3;
  for (size_t side = 0; side < sides; ++side) {
    progress(absl::StrCat("warming up (", kSideNames[side], ")"));
    ASSIGN_OR_RETURN(workers.emplace_back(),
                     Worker::Start(static_cast<Side>(side), subject, settings, *workspace));
    if (side == 0) result.points = PointsFor(workers[0]->kind(), settings, sides);
    ASSIGN_OR_RETURN(seconds_each.emplace_back(), WarmUp(*workers[side], result.points));
  }

  progress("measuring");
  absl::Status status;
  for (size_t side = 0; side < sides; ++side) {
    for (size_t i = 0; Point & point : result.points) {
      Register(*workers[side], point, CountFor(kSampleSeconds, seconds_each[side][i++]), point.sides[side],
               status);
    }
  }
  RunRegistered();
  RETURN_IF_ERROR(status);
  for (Point& point : result.points) RETURN_IF_ERROR(CheckAgreement(workers, point));
  workers.clear();
  for (const Side side : {Side::kOn, Side::kOff}) {
    result.listings[static_cast<int>(side)] = workspace->ReadListing(side);
  }
  return result;
}

}  // namespace fathom::bench
