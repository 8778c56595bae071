#include "compiler/opt/merge_loads.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "compiler/host/options.h"
#include "compiler/ir/address.h"
#include "compiler/ir/conditions.h"
#include "compiler/opt/edits.h"

namespace fathom::opt {
namespace {

constexpr size_t kMostBytes = 8;
// A mask, a conversion, a shift and their casts.
constexpr int kMostStepsToLoad = 6;

// A loaded byte, extended with zeros or with its sign, and shifted left.
struct Byte {
  Node* load;
  ir::Address address;
  int shift = 0;
  bool is_signed = true;
};

// With bits that do not overlap, these all do the same.
bool Joins(const Node* node) {
  return (node->Is(Op::kOr) || node->Is(Op::kAdd) || node->Is(Op::kXor)) && IsInteger(node->kind());
}

// A value that is made of bytes and nothing else.
class Number {
 public:
  Number(Graph& graph, Node* root) : graph_(graph), root_(root) {}

  // Whether the bytes are adjacent, both in the array and in the value.
  bool Match() {
    if (!AddTerms(root_, 1) || !std::has_single_bit(bytes_.size())) return false;
    std::ranges::sort(bytes_, {}, &Byte::shift);
    const Byte& lowest = bytes_.front();
    const int64_t step = is_big_endian() ? -1 : 1;
    for (int i = 1; i < std::ssize(bytes_); ++i) {
      const Byte& byte = bytes_[i];
      if (bytes_[i - 1].is_signed || byte.shift != lowest.shift + 8 * i ||
          byte.load->memory() != lowest.load->memory() || byte.address.base != lowest.address.base ||
          !byte.address.HasSameIndex(lowest.address) ||
          byte.address.offset != lowest.address.offset + step * i) {
        return false;
      }
    }
    return true;
  }

  // Two reads of a byte might disagree, so no path may see both the old and the new one.
  void MergeUnlessShared(EarlyPoints& points) {
    Node* point = points.Of(root_);
    for (const Node* part : parts_) {
      for (const Edge& use : part->uses()) {
        const bool is_inside = use.user == root_ || std::ranges::find(parts_, use.user) != parts_.end();
        if (!is_inside && !IsStateOfEarlierGuards(use.user, point, points)) return;
      }
    }
    Note(graph_, root_, Applied(Topic::kOther), bytes_.size(), " adjacent loads become one");
    Builder builder(graph_, nullptr, root_->position());
    ReplaceValue(graph_, root_, builder.Cast(point, Build(builder, point), root_->type()));
  }

 private:
  bool is_big_endian() const { return bytes_.front().address.offset > bytes_.back().address.offset; }

  bool AddTerms(Node* node, size_t depth) {
    if (node != root_ && Joins(node)) parts_.push_back(node);
    if (Joins(node)) {
      return depth < kMostBytes && AddTerms(node->lhs(), depth + 1) && AddTerms(node->rhs(), depth + 1);
    }
    const std::optional<Byte> byte =
        bytes_.size() < kMostBytes ? AsByte(node, kMostStepsToLoad) : std::nullopt;
    if (byte.has_value()) bytes_.push_back(*byte);
    return byte.has_value();
  }

  std::optional<Byte> AsByte(Node* node, int steps) {
    parts_.push_back(node);
    if (ir::IsPlainElementLoad(graph_, *node)) {
      if (node->access().type != JavaKind::kByte || node->access().is_stable) return std::nullopt;
      return Byte{node, ir::Address::Of(graph_, node)};
    }
    if (steps == 0) return std::nullopt;
    if (node->Is(Op::kCast)) return AsByte(node->input(slot::kCastValue), steps - 1);
    const bool widens = node->Is(Op::kConv) && node->value()->kind() == Kind::kInt;
    const bool has_constant = (node->Is(Op::kAnd) || node->Is(Op::kLShift)) && node->rhs()->is_constant();
    if (!IsInteger(node->kind()) || (!widens && !has_constant)) return std::nullopt;
    std::optional<Byte> byte = AsByte(node->input(0), steps - 1);
    if (!byte.has_value()) return std::nullopt;

    const int width = BitWidth(node->kind());
    if (widens) {
      byte->is_signed |= byte->shift + 8 == BitWidth(Kind::kInt);
    } else if (node->Is(Op::kLShift)) {
      byte->shift += static_cast<int>(node->rhs()->bits() & (width - 1));
      if (byte->shift + 8 > width) return std::nullopt;
    } else {
      const uint64_t mask = static_cast<uint64_t>(node->rhs()->bits()) & (UINT64_MAX >> (64 - width));
      if (mask != uint64_t{0xFF} << byte->shift) return std::nullopt;
      byte->is_signed = false;
    }
    return byte;
  }

  static bool IsStateOfEarlierGuards(const Node* node, const Node* point, EarlyPoints& points) {
    if (!node->Is(Op::kFrameState)) return false;
    for (const Edge& use : node->uses()) {
      const bool is_earlier = use.user->Is(Op::kGuard) ? points.Dominates(use.user, point)
                                                       : IsStateOfEarlierGuards(use.user, point, points);
      if (!is_earlier) return false;
    }
    return true;
  }

  Node* Build(Builder& builder, Node* point) const {
    const int bits = 8 * static_cast<int>(bytes_.size());
    const bool is_signed = bytes_.back().is_signed;
    const Node* first = (is_big_endian() ? bytes_.back() : bytes_.front()).load;
    ir::Access access = first->access();
    access.type = bits == 64   ? JavaKind::kLong
                  : bits == 32 ? JavaKind::kInt
                  : is_signed  ? JavaKind::kShort
                               : JavaKind::kChar;
    Node* value = builder.Pure(Op::kLoad, builder.types().Declared(access.type),
                               {point, first->base(), first->index(), first->memory()}, access);
    if (is_big_endian()) {
      value = builder.Unary(Op::kReverseBytes, value);
      if (bits == 16) value = is_signed ? builder.RShift(value, 16) : builder.URShift(value, 16);
    }
    value = builder.Convert(value, root_->kind());
    if (bits == 32 && root_->kind() == Kind::kLong && !is_signed) {
      value = builder.And(value, builder.Long(UINT32_MAX));
    }
    return builder.LShift(value, bytes_.front().shift);
  }

  Graph& graph_;
  Node* const root_;
  // Once they match, the least significant first.
  absl::InlinedVector<Byte, kMostBytes> bytes_;
  // The nodes beneath the root, down to the loads.
  absl::InlinedVector<const Node*, 5 * kMostBytes> parts_;
};

}  // namespace

void MergeLoads(Graph& graph) {
  if (!graph.options().merge_loads) return;
  std::optional<ControlFlow> flow;
  std::optional<EarlyPoints> points;
  // The newest first, so that a whole number comes before its halves.
  for (uint32_t id = graph.id_limit(); id-- > 0;) {
    Node* node = graph.nodes()[id];
    if (node->is_dead() || !Joins(node) || !node->has_uses()) continue;
    Number number(graph, node);
    if (!number.Match()) continue;
    if (!points.has_value()) points.emplace(graph, flow.emplace(graph));
    number.MergeUnlessShared(*points);
  }
}

}  // namespace fathom::opt
