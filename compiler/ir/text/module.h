// Loads text IR: declarations, then any number of graphs. docs/internals/ir.md has the grammar.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "compiler/ir/graph.h"

namespace fathom::ir {

class Declarations;
class Tokens;

struct TextGraph {
  std::unique_ptr<Graph> graph;
  // By node id, for PrintGraph.
  std::vector<std::string> names;
  // The line of the word `graph`.
  int line = 0;
};

// Owns the graphs, their arena and their host.
class Module {
 public:
  // Builds each graph exactly as it is written, and verifies it. An error starts with `file`, a line and a
  // column. The options and the observer must outlive the module.
  static absl::StatusOr<std::unique_ptr<Module>> Load(absl::string_view file, absl::string_view text,
                                                      const host::Options& options, host::Target target = {},
                                                      Observer* observer = nullptr);
  ~Module();

  const std::vector<TextGraph>& graphs() const { return graphs_; }

 private:
  Module(absl::string_view file, absl::string_view text);

  Arena arena_;
  std::unique_ptr<Tokens> tokens_;
  std::unique_ptr<Declarations> declarations_;
  std::vector<TextGraph> graphs_;
};

}  // namespace fathom::ir
