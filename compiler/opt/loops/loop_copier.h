// Copies iterations of an innermost loop. Peeling, unswitching, versioning, unrolling and rotation are all
// made of this.
//
// It first closes the loop: every way out gets a Region, and whatever is used after the loop goes through a
// phi there. A copy then only has to add a path to each of those.
#pragma once

#include <span>

#include "compiler/opt/loops/loop_body.h"
#include "compiler/opt/loops/paths.h"

namespace fathom::opt::loops {

class LoopCopier {
 public:
  // What a copy leaves out.
  struct Omissions {
    // A test that is known to pass.
    const Test* test = nullptr;
    bool safepoint = false;
  };

  // With `passing`, every copy must omit that test, and its way out is left as it is.
  explicit LoopCopier(LoopBody& body, const Test* passing = nullptr);

  // Returns where the next iteration would start.
  Point CopyIteration(Point start, Omissions omissions);
  // Copies the head's block as far as a test in it, and returns the path on which that passes.
  Point CopyUpTo(Point start, const Test& test);
  void CopyLoop(Point entry, uint32_t flags);

  // What a node of the loop became in the latest copy.
  Node* CopyOf(Node* node);

 private:
  void CopyFixed(Point start, std::span<Node* const> nodes, Omissions omissions);
  void CopyExits(Node* branch);
  Node* Map(Node* node);

  LoopBody& body_;
  ir::Graph& graph_;
  ScratchMap<Node*>& copies_;
  // Copies whose inputs are still those of the original.
  ArenaVector<Node*> unfinished_;
};

// Routes all that leaves the loop through a Region at each exit. Afterwards only those Regions and their phis
// depend on the loop.
void CloseLoop(LoopBody& body);

}  // namespace fathom::opt::loops
