// What the user asked for on the command line.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace fathom::cli {

struct Invocation;

// Yields the exit status. An error is the user's, and exits with 2.
using Command = absl::StatusOr<int> (*)(const Invocation&);

struct Invocation {
  Command command = nullptr;

  // Where classes come from. `files` are sources, class files, jars and folders.
  std::string jdk_home;
  std::string class_path;
  std::vector<std::string> files;
  std::string source_path;
  std::string module;
  // As `java` takes them: -XX:, -X, -D and so on.
  std::vector<std::string> vm_options;

  // What to compile, and how.
  std::string method;
  std::vector<std::string> arguments;
  int tier = 4;
  int osr_bci = -1;
  std::string warm_up;
  // The second of two compilations: further -XX: options, or another version of the class.
  std::optional<std::string> against;

  // What to write.
  std::string output;
  std::string format;
  std::string phase;
  std::string view;
  bool lists_phases = false;
  bool with_states = false;
  bool with_bytes = false;
  bool as_json = false;

  // For `opt`.
  std::vector<std::string> passes;
  bool traces_rules = false;
  bool lists_passes = false;

  // For `bench`, whose JSON goes to `output`.
  std::vector<int> sizes;
  bool with_hotspot = false;
  std::string java;
  bool with_listings = false;
  std::string plot;
};

// For every command but `run`, which has the syntax of `java`. After it has printed the help or the version,
// the result has no command.
absl::StatusOr<Invocation> ParseInvocation(std::span<const std::string> arguments);

}  // namespace fathom::cli
