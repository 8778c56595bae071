// The forms in which `fathom bench` gives its results.
#pragma once

#include <span>
#include <string>

#include "bench/engine/bench.h"

namespace fathom::bench {

// A row for each point, then what the checks found.
std::string TableOf(std::span<const Result> results);

// Each result's two listings, side by side.
std::string ListingsOf(std::span<const Result> results);

// As JMH writes with `-rf json`. The side is a parameter.
std::string JmhJsonOf(std::span<const Result> results, const Settings& settings);

// Time against size, on logarithmic axes, with a chart for each result.
std::string PlotOf(std::span<const Result> results);

bool AllAgree(std::span<const Result> results);

}  // namespace fathom::bench
