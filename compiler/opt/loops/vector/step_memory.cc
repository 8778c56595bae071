// A step's loads and stores.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "compiler/opt/loops/front.h"
#include "compiler/opt/loops/vector/stage.h"

namespace fathom::opt::loops {
namespace {

using Pattern = MemoryAccess::Pattern;

// The widest stride, and one more for the chunk that overlaps.
constexpr size_t kMaxChunks = 9;

}  // namespace

// The last chunk overlaps the one before it, so that none reaches past the last element.
Step::Chunks Step::ChunksOf(const MemoryAccess& leader) const {
  const int travel = std::abs(leader.stride) * (plan_.lanes - 1);
  const int span = travel + leader.width;
  const int lanes = std::min(plan_.body.graph().target().vector_bytes() / leader.size(),
                             static_cast<int>(std::bit_floor<unsigned>(span)));
  return {(span + lanes - 1) / lanes, lanes, span, leader.stride < 0 ? travel : 0};
}

Node* Step::IndexOf(const MemoryAccess& access) {
  return ValueAt(plan_.body, builder_, at_, access.node->index());
}

// So many elements after the one that this step's first iteration accesses.
ir::Access Step::AccessOf(const MemoryAccess& access, int elements) const {
  ir::Access moved = access.node->access();
  moved.offset += (copy_ * plan_.lanes * access.stride + elements) * access.size();
  return moved;
}

Node* Step::ChunkMask(const MemoryAccess& leader, const Chunks& chunks, int chunk) {
  if (count_ == nullptr || leader.stride == 1) return Active(leader.lane());
  const Shape shape = {leader.lane(), chunks.lanes};
  const int magnitude = std::abs(leader.stride);
  const auto first_lanes = [&](Node* count) {
    Node* within = builder_.Add(count, builder_.Int(-chunks.StartOf(chunk)));
    return vectors_.FirstLanes(
        shape, builder_.Min(builder_.Max(within, builder_.Int(0)), builder_.Int(chunks.lanes)));
  };
  Node* touched =
      builder_.Add(builder_.Mul(count_, builder_.Int(magnitude)), builder_.Int(leader.width - magnitude));
  return leader.stride > 0 ? first_lanes(touched)
                           : vectors_.Not(first_lanes(builder_.Sub(builder_.Int(chunks.span), touched)));
}

Node* Step::Load(const MemoryAccess& access) {
  if (access.pattern == Pattern::kIndexed) return Gather(access);
  if (access.pattern == Pattern::kTable) {
    return vectors_.LookUp(stage_.TableOf(access.value->index),
                           Value(access.indices, Shape::IntegerLane(access.size())));
  }
  const MemoryAccess& leader = *access.leader;
  const Chunks chunks = ChunksOf(leader);
  std::array<Node*, kMaxChunks> loaded;
  for (int chunk = 0; chunk < chunks.count; ++chunk) {
    loaded[chunk] = vectors_.LoadAt(
        points_[access.slot / 2], {access.lane(), chunks.lanes}, leader.node->base(), IndexOf(leader),
        AccessOf(leader, chunks.StartOf(chunk) - chunks.origin), ChunkMask(leader, chunks, chunk));
  }
  std::array<int, ir::kMaxVectorBytes> indices;
  for (int lane = 0; lane < plan_.lanes; ++lane) {
    const int position = chunks.origin + lane * access.stride + access.member;
    const int chunk = position / chunks.lanes;
    indices[lane] = chunk * chunks.lanes + position - chunks.StartOf(chunk);
  }
  return vectors_.Shuffle(ir::Inputs(loaded.data(), chunks.count), std::span(indices).first(plan_.lanes));
}

// Whatever a lane's index is, the mask keeps it within the array. If it matters, that lane fails its check.
Node* Step::Gather(const MemoryAccess& access) {
  Node* indices = Value(access.indices, JavaKind::kInt);
  Node* length = vectors_.Replicate(stage_.ShapeOf(JavaKind::kInt), builder_.LoadRange(access.node->base()));
  Node* mask = vectors_.Compare(ir::Relation::kBelow, indices, length);
  return vectors_.Gather(stage_.ShapeOf(access.lane()), access.node->base(), indices, access.node->access(),
                         mask);
}

void Step::Store(const MemoryAccess& leader) {
  if (leader.pattern == Pattern::kCompressed) return StoreCompressed(leader);
  // For each element of an iteration, the source that has it.
  std::array<int, kMaxChunks> source_of;
  source_of.fill(-1);
  ArenaVector<Node*> sources(plan_.body.arena());
  for (const MemoryAccess* member : plan_.accesses) {
    if (member->leader != &leader) continue;
    source_of[member->member] = static_cast<int>(sources.size());
    sources.push_back(Value(member->value, leader.lane()));
  }
  const Chunks chunks = ChunksOf(leader);
  const int magnitude = std::abs(leader.stride);
  for (int chunk = 0; chunk < chunks.count; ++chunk) {
    std::array<int, ir::kMaxVectorBytes> indices;
    uint64_t stored = 0;
    for (int i = 0; i < chunks.lanes; ++i) {
      const int position = chunks.StartOf(chunk) + i;
      const int lane = leader.stride > 0 ? position / magnitude : plan_.lanes - 1 - position / magnitude;
      const int source = source_of[position % magnitude];
      indices[i] = source < 0 ? ir::VectorBuilder::kAnyLane : source * plan_.lanes + lane;
      stored |= static_cast<uint64_t>(source >= 0) << i;
    }
    Node* value =
        vectors_.Shuffle(ir::Inputs(sources.data(), sources.size()), std::span(indices).first(chunks.lanes));
    Node* mask = leader.has_gaps ? vectors_.ConstantMask(Shape::Of(value), stored) : Mask(leader.mask);
    vectors_.Store(leader.node->base(), IndexOf(leader), value,
                   AccessOf(leader, chunks.StartOf(chunk) - chunks.origin),
                   vectors_.And(mask, ChunkMask(leader, chunks, chunk)));
  }
}

void Step::StoreCompressed(const MemoryAccess& access) {
  Node* mask = vectors_.And(Mask(access.mask), Active(access.lane()));
  Node* value = vectors_.Instruction(Op::kCompressV, {Value(access.value, access.lane()), mask});
  Node* index = vectors_.FirstLane(at_.values[access.indices->index]);
  Node* count = CountLanes(mask);
  vectors_.Store(access.node->base(), index, value, access.node->access(),
                 vectors_.FirstLanes(Shape::Of(value), count));
}

}  // namespace fathom::opt::loops
