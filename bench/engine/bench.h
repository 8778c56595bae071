// The engine of `fathom bench`: what an intrinsic buys, and what code it becomes.
//
// Each side (on, off, HotSpot) is a JVM of its own that runs java/Worker.java. They are warmed up together,
// and then Google Benchmark has them take turns in random order, so that drift of the machine hits all alike.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace fathom::bench {

// One thing to time.
struct Subject {
  // Empty for a user's method.
  std::string id;
  // With dots.
  std::string class_name;
  std::string name;
  std::string descriptor;
  // What turns it off, with all that would take over.
  std::string off_option;

  std::string title() const { return id.empty() ? class_name + "::" + name : id; }
};

struct Settings {
  std::vector<int> sizes = {8, 64, 1024, 65536};
  // The user's classes.
  std::string class_path;
  std::string jdk_home;
  // For both of Fathom's sides.
  std::vector<std::string> vm_options;
  // HotSpot's `java`, or empty to leave it out.
  std::string hotspot;
  std::function<void(const std::string&)> on_progress;
};

inline constexpr double kWarmUpSeconds = 0.7;
inline constexpr int kSamples = 10;
inline constexpr double kSampleSeconds = 0.01;

// Nanoseconds for one operation.
struct Samples {
  std::vector<double> values;

  double mean() const;
  // Half the width of the mean's 99.9% confidence interval.
  double error() const;
};

inline constexpr const char* kSideNames[] = {"on", "off", "hotspot"};

struct Point {
  // "throughput" or "latency".
  std::string mode;
  // 0 if the cost does not depend on it.
  int size = 0;
  // In the order of kSideNames.
  std::vector<Samples> sides;
  bool results_agree = true;
};

struct Result {
  Subject subject;
  std::vector<Point> points;
  // With it on and off, the optimized code that contains the call. Empty if there was none.
  std::string listings[2];
};

// A pattern is an id, a Java name or a family, any of them with `*`, or else a static method as Class::name.
absl::StatusOr<std::vector<Subject>> SubjectsOf(const std::string& pattern);

// The calling process must have no other thread, and no VM.
absl::StatusOr<Result> Measure(const Subject& subject, const Settings& settings);

}  // namespace fathom::bench
