#include "bench/engine/report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "compiler/support/version.h"

namespace fathom::bench {
namespace {

using Json = nlohmann::ordered_json;

std::string TimeText(const Samples& samples) {
  return absl::StrFormat("%11.2f +-%8.2f", samples.mean(), samples.error());
}

// How many times as fast the intrinsic is as another side.
std::string GainText(const Samples& on, const Samples& other) {
  const bool is_noise = std::abs(other.mean() - on.mean()) <= on.error() + other.error();
  return absl::StrFormat("%7.2fx %-7s", other.mean() / on.mean(), is_noise ? "(noise)" : "");
}

// Without the comments, which only say where an instruction came from.
std::vector<std::string> InstructionsOf(const std::string& listing) {
  std::vector<std::string> lines;
  for (const absl::string_view line : absl::StrSplit(listing, '\n', absl::SkipWhitespace())) {
    if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), ";")) continue;
    lines.emplace_back(line);
    absl::RemoveExtraAsciiWhitespace(&lines.back());
  }
  return lines;
}

bool Agrees(const Result& result) { return std::ranges::all_of(result.points, &Point::results_agree); }

const char* CodeVerdict(const Result& result) {
  if (result.listings[0].empty()) return "WARNING: no optimized code contains it";
  return InstructionsOf(result.listings[0]) == InstructionsOf(result.listings[1])
             ? "WARNING: the code is the same on and off"
             : "the code differs";
}

double Percentile(std::vector<double> values, double percent) {
  std::ranges::sort(values);
  return values[std::lround(percent / 100 * static_cast<double>(values.size() - 1))];
}

Json MetricOf(const Samples& samples) {
  Json percentiles;
  for (const char* key :
       {"0.0", "50.0", "90.0", "95.0", "99.0", "99.9", "99.99", "99.999", "99.9999", "100.0"}) {
    percentiles[key] = Percentile(samples.values, std::stod(key));
  }
  return {{"score", samples.mean()},
          {"scoreError", samples.error()},
          {"scoreConfidence", {samples.mean() - samples.error(), samples.mean() + samples.error()}},
          {"scorePercentiles", percentiles},
          {"scoreUnit", "ns/op"},
          {"rawData", Json::array({samples.values})}};
}

Json RecordOf(const Subject& subject, const Point& point, size_t side, const Settings& settings) {
  const bool is_hotspot = side == 2;
  std::vector<std::string> options = is_hotspot ? std::vector<std::string>() : settings.vm_options;
  if (side == 1) options.push_back(subject.off_option);
  Json parameters = {{"side", kSideNames[side]}};
  if (point.size != 0) parameters["size"] = std::to_string(point.size);
  return {{"jmhVersion", "1.37"},
          {"benchmark", subject.title() + "." + point.mode},
          {"mode", "avgt"},
          {"threads", 1},
          {"forks", 1},
          {"jvm", is_hotspot ? settings.hotspot : "fathom"},
          {"jvmArgs", options},
          {"jdkVersion", is_hotspot ? "" : "17"},
          {"vmName", is_hotspot ? "HotSpot" : "Fathom"},
          {"vmVersion", is_hotspot ? "" : std::string(kVersion)},
          {"warmupIterations", 1},
          {"warmupTime", absl::StrFormat("%g ms", kWarmUpSeconds * 1000)},
          {"warmupBatchSize", 1},
          {"measurementIterations", kSamples},
          {"measurementTime", absl::StrFormat("%g ms", kSampleSeconds * 1000)},
          {"measurementBatchSize", 1},
          {"params", parameters},
          {"primaryMetric", MetricOf(point.sides[side])},
          {"secondaryMetrics", Json::object()}};
}

constexpr int kChartWidth = 640;
constexpr int kChartHeight = 340;
constexpr const char* kSideColours[] = {"#1b6ca8", "#c0392b", "#777777"};

// Maps a range of values to one of coordinates, logarithmically.
struct Axis {
  double low;
  double high;
  double start;
  double end;

  double operator()(double value) const {
    return high == low ? (start + end) / 2
                       : start + (end - start) * std::log(value / low) / std::log(high / low);
  }
};

std::string Label(double x, double y, const char* anchor, const char* colour, const std::string& text) {
  return absl::StrFormat("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" fill=\"%s\">%s</text>\n", x, y,
                         anchor, colour,
                         absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
}

// An operation without a size has its modes where the sizes would be.
std::string ChartOf(const Result& result) {
  const auto position = [&](const Point& point) {
    return point.size != 0 ? point.size : &point - result.points.data() + 1.0;
  };
  Axis across = {position(result.points.front()), position(result.points.back()), 90, kChartWidth - 100};
  Axis up = {1e12, 0, kChartHeight - 50, 40};
  for (const Point& point : result.points) {
    for (const Samples& samples : point.sides) {
      const double decades = std::log10(std::max(samples.mean(), 1e-3));
      up.low = std::min(up.low, std::pow(10, std::floor(decades)));
      up.high = std::max(up.high, std::pow(10, std::floor(decades) + 1));
    }
  }
  std::string svg = Label(kChartWidth / 2.0, 22, "middle", "black",
                          result.subject.title() + ": nanoseconds for one operation");
  for (int decade = 0; up.low * std::pow(10, decade) < 2 * up.high; ++decade) {
    const double time = up.low * std::pow(10, decade);
    absl::StrAppendFormat(&svg, "<path d=\"M%g %.1fH%g\" stroke=\"#ddd\"/>\n", across.start, up(time),
                          across.end);
    svg += Label(across.start - 8, up(time) + 4, "end", "black", absl::StrFormat("%g", time));
  }
  for (const Point& point : result.points) {
    svg += Label(across(position(point)), up.start + 20, "middle", "black",
                 point.size != 0 ? std::to_string(point.size) : point.mode);
  }
  for (size_t side = 0; side < result.points.front().sides.size(); ++side) {
    std::string line;
    for (const Point& point : result.points) {
      const double x = across(position(point));
      const double y = up(std::max(point.sides[side].mean(), up.low));
      absl::StrAppendFormat(&line, "%.1f,%.1f ", x, y);
      absl::StrAppendFormat(&svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n", x, y,
                            kSideColours[side]);
    }
    absl::StrAppendFormat(&svg, "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\"/>\n", line,
                          kSideColours[side]);
    svg += Label(across.end + 20, 60 + 18 * static_cast<double>(side), "start", kSideColours[side],
                 kSideNames[side]);
  }
  return svg;
}

}  // namespace

std::string TableOf(std::span<const Result> results) {
  int width = 0;
  for (const Result& result : results) {
    width = std::max(width, static_cast<int>(result.subject.title().size()));
  }
  const size_t sides = results.front().points.front().sides.size();
  std::string table = absl::StrFormat("%-*s  %-10s %8s %22s", width, "", "mode", "size", "on, ns");
  for (size_t side = 1; side < sides; ++side) {
    absl::StrAppendFormat(&table, "%18s, ns%8s%8s", kSideNames[side], "gain", "");
  }
  std::string verdicts = "\n";
  for (const Result& result : results) {
    for (const Point& point : result.points) {
      absl::StripTrailingAsciiWhitespace(&table);
      absl::StrAppendFormat(&table, "\n%-*s  %-10s %8s %s", width, result.subject.title(), point.mode,
                            point.size != 0 ? std::to_string(point.size) : "", TimeText(point.sides[0]));
      for (size_t side = 1; side < sides; ++side) {
        table += TimeText(point.sides[side]) + GainText(point.sides[0], point.sides[side]);
      }
    }
    absl::StrAppendFormat(&verdicts, "\n%s: %s; %s. Off is %s", result.subject.title(),
                          Agrees(result) ? "the results agree" : "THE RESULTS DISAGREE", CodeVerdict(result),
                          result.subject.off_option);
  }
  absl::StripTrailingAsciiWhitespace(&table);
  return table + verdicts + "\n";
}

std::string ListingsOf(std::span<const Result> results) {
  constexpr int kColumn = 64;
  std::string text;
  for (const Result& result : results) {
    std::vector<std::string> on = InstructionsOf(result.listings[0]);
    std::vector<std::string> off = InstructionsOf(result.listings[1]);
    on.resize(std::max(on.size(), off.size()));
    off.resize(on.size());
    absl::StrAppendFormat(&text, "\n%-*s | off\n", kColumn, result.subject.title() + " on");
    for (size_t i = 0; i < on.size(); ++i) {
      absl::StrAppendFormat(&text, "%-*.*s | %s\n", kColumn, kColumn, on[i], off[i]);
    }
  }
  return text;
}

std::string JmhJsonOf(std::span<const Result> results, const Settings& settings) {
  Json records = Json::array();
  for (const Result& result : results) {
    for (const Point& point : result.points) {
      for (size_t side = 0; side < point.sides.size(); ++side) {
        records.push_back(RecordOf(result.subject, point, side, settings));
      }
    }
  }
  return records.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string PlotOf(std::span<const Result> results) {
  std::string svg = absl::StrFormat(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" "
      "font-size=\"13\">\n"
      "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
      kChartWidth, kChartHeight * results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    absl::StrAppendFormat(&svg, "<g transform=\"translate(0 %d)\">\n%s</g>\n", kChartHeight * i,
                          ChartOf(results[i]));
  }
  return svg + "</svg>\n";
}

bool AllAgree(std::span<const Result> results) { return std::ranges::all_of(results, Agrees); }

}  // namespace fathom::bench
