// The heap of the graph interpreter. A reference is an object's number from 1, and null is 0.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "compiler/ir/graph.h"

namespace fathom::test {

class ModelHeap {
 public:
  struct Object {
    const host::Class* klass;
    int32_t length;
    // An instance's start at its header, and an array's at its first element.
    std::vector<uint8_t> bytes;
    int locks = 0;
  };

  explicit ModelHeap(const ir::Graph& graph) : graph_(graph) {}

  int64_t New(const host::Class& klass, int32_t length = 0);
  // The same object each time, with the values that the host knows.
  int64_t Constant(const host::Object& object);
  Object& operator[](int64_t reference) { return objects_[reference - 1]; }

  bool Contains(int64_t reference, int64_t offset, JavaKind kind);
  int64_t Read(int64_t reference, int64_t offset, JavaKind kind);
  void Write(int64_t reference, int64_t offset, JavaKind kind, int64_t bits);

  struct Slot {
    int64_t offset;
    JavaKind kind;
  };
  // Its fields or elements, in order.
  std::vector<Slot> SlotsOf(int64_t reference);

  // Spells values so that two heaps give the same text if they have the same shape. `numbers` holds the
  // objects that the text has met.
  std::string Describe(ir::Kind kind, int64_t bits, std::map<int64_t, size_t>& numbers);

 private:
  int64_t SizeOf(JavaKind kind) const { return 1 << graph_.layout().SizeLog2(kind); }

  const ir::Graph& graph_;
  std::deque<Object> objects_;
  std::map<const host::Object*, int64_t> constants_;
};

}  // namespace fathom::test
