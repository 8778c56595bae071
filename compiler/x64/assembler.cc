#include "compiler/x64/assembler.h"

#include <algorithm>
#include <cstring>

#include "compiler/support/check.h"

namespace fathom::x64 {
namespace {

constexpr size_t kExpectedInstructionBytes = 12;
constexpr int kLineBytes = 64;
constexpr int kFetchBytes = 16;
constexpr uint8_t kShortJumpBytes = 2;
constexpr uint8_t kBreakpoint = 0xCC;

size_t InitialSize(size_t instructions) { return instructions * kExpectedInstructionBytes + 2048; }

void Put32(uint8_t* field, int32_t value) { std::memcpy(field, &value, sizeof(value)); }

int Lines(int start, int length) { return (start % kLineBytes + length + kLineBytes - 1) / kLineBytes; }

// The no-operation of each length up to 8 that processors decode fastest.
void WritePadding(uint8_t* bytes, int count) {
  constexpr const char* kNops[] = {"\x90",
                                   "\x66\x90",
                                   "\x0F\x1F\x00",
                                   "\x0F\x1F\x40\x00",
                                   "\x0F\x1F\x44\x00\x00",
                                   "\x66\x0F\x1F\x44\x00\x00",
                                   "\x0F\x1F\x80\x00\x00\x00\x00",
                                   "\x0F\x1F\x84\x00\x00\x00\x00\x00"};
  for (int size; count > 0; count -= size, bytes += size) {
    size = std::min<int>(count, std::size(kNops));
    std::memcpy(bytes, kNops[size - 1], size);
  }
}

}  // namespace

Assembler::Assembler(Arena& arena, size_t expected_instructions, host::CompiledCode& out)
    : CodeGenerator(InitialSize(expected_instructions), arena.Allocate(InitialSize(expected_instructions))),
      arena_(arena),
      out_(out),
      labels_(arena),
      gaps_(arena),
      pool_(arena),
      references_(arena),
      table_entries_(arena) {
  labels_.reserve(expected_instructions);
  gaps_.reserve(expected_instructions);
  out.relocations.reserve(expected_instructions / 2);
}

void Assembler::Grow() {
  maxSize_ *= 2;
  top_ = static_cast<uint8_t*>(std::memcpy(arena_.Allocate(maxSize_), top_, size_));
}

Label Assembler::NewLabel() {
  labels_.push_back({UINT32_MAX, 0});
  return static_cast<Label>(labels_.size() - 1);
}

void Assembler::Bind(Label label) {
  labels_[static_cast<size_t>(label)] = {offset(), static_cast<uint32_t>(gaps_.size())};
}

// A gap takes one byte for now, so that an offset alone says which side of it something is on.
void Assembler::AddGap(Gap::Kind kind, Condition condition, Label target) {
  const uint8_t longest = kind == Gap::Kind::kJump ? 5 : kind == Gap::Kind::kJumpIf ? 6 : kLineBytes - 1;
  gaps_.push_back({offset(), target, kind, condition, longest, 0});
  db(0);
}

uint32_t Assembler::ExtendPool(uint32_t size, uint32_t alignment) {
  const auto start = static_cast<uint32_t>((pool_.size() + alignment - 1) / alignment * alignment);
  pool_.resize(start + size);
  pool_alignment_ = std::max(pool_alignment_, alignment);
  return start;
}

uint32_t Assembler::AddConstant(const void* bytes, uint32_t size) {
  const uint32_t start = ExtendPool(size, size);
  std::memcpy(&pool_[start], bytes, size);
  return start;
}

uint32_t Assembler::AddJumpTable(std::span<const Label> targets) {
  // Copies of one jump tend to be emitted one after another.
  if (table_entries_.size() >= targets.size()) {
    const std::span<const TableEntry> last(table_entries_.end() - targets.size(), targets.size());
    if (last[0].offset == last[0].table && last[0].table == last.back().table &&
        std::ranges::equal(last, targets, {}, &TableEntry::target)) {
      return last[0].table;
    }
  }
  const uint32_t table = ExtendPool(static_cast<uint32_t>(targets.size()) * 4, 4);
  for (uint32_t i = 0; i < targets.size(); ++i) table_entries_.push_back({table, table + 4 * i, targets[i]});
  return table;
}

uint32_t Assembler::FindPlaceholder() const {
  const uint32_t last = offset() - sizeof(kPlaceholder);
  if (std::memcmp(top_ + last, &kPlaceholder, sizeof(kPlaceholder)) == 0) return last;
  FATHOM_CHECK(std::memcmp(top_ + last - 1, &kPlaceholder, sizeof(kPlaceholder)) == 0);
  return last - 1;
}

void Assembler::ReferToPool(uint32_t pool_offset) {
  const uint32_t field = FindPlaceholder();
  references_.push_back({field, static_cast<int32_t>(pool_offset - (offset() - field)), true});
}

void Assembler::ReferToStart() {
  const uint32_t field = FindPlaceholder();
  references_.push_back({field, static_cast<int32_t>(field - offset()), false});
}

void Assembler::Relocate(host::Relocation::Kind kind, const void* target, int32_t addend) {
  const uint32_t field = FindPlaceholder();
  // The processor counts from the end of the instruction, and the host from the end of the field.
  if (kind == host::Relocation::Kind::kObjectCell) addend -= static_cast<int32_t>(offset() - field) - 4;
  Put32(top_ + field, addend);
  out_.relocations.push_back({field, kind, target});
}

void Assembler::AddNullTrap(Label continuation) {
  out_.null_traps.push_back({offset(), static_cast<uint32_t>(continuation)});
}

int32_t Assembler::FinalOffset(Label label) const {
  const Binding binding = labels_[static_cast<size_t>(label)];
  return static_cast<int32_t>(binding.offset) + gaps_[binding.gaps_before].shift;
}

void Assembler::ComputeShifts() {
  int32_t shift = 0;
  for (Gap& gap : gaps_) gap.shift = std::exchange(shift, shift + gap.size - 1);
}

// Gaps start at their largest and only shrink, so a jump that reaches once always will.
void Assembler::ShortenJumps() {
  for (Gap& gap : gaps_) {
    if (gap.kind == Gap::Kind::kPadding || gap.size == kShortJumpBytes) continue;
    const int32_t distance = FinalOffset(gap.target) - (static_cast<int32_t>(gap.offset) + gap.shift);
    if (distance > 0 ? distance - gap.size <= INT8_MAX : distance - kShortJumpBytes >= INT8_MIN) {
      gap.size = kShortJumpBytes;
    }
  }
  ComputeShifts();
}

void Assembler::ChoosePadding() {
  int32_t saved = 0;
  for (Gap& gap : gaps_) {
    if (gap.kind != Gap::Kind::kPadding || gap.target == Label::kNone) continue;
    const int32_t longest_start = static_cast<int32_t>(gap.offset) + gap.shift;
    const int length = FinalOffset(gap.target) - longest_start - gap.size;
    const int start = longest_start - saved;
    int padding = -start & (kFetchBytes - 1);
    if (Lines(start + padding, length) > Lines(0, length)) padding = -start & (kLineBytes - 1);
    saved += gap.size - padding;
    gap.size = static_cast<uint8_t>(padding);
  }
  ComputeShifts();
}

void Assembler::CopyCode(uint8_t* bytes) const {
  uint32_t from = 0;
  for (const Gap& gap : gaps_) {
    std::memcpy(bytes + from + gap.shift, top_ + from, gap.offset - from);
    from = gap.offset + 1;
    uint8_t* at = bytes + gap.offset + gap.shift;
    if (gap.kind == Gap::Kind::kPadding) {
      WritePadding(at, gap.size);
      continue;
    }
    FATHOM_CHECK(labels_[static_cast<size_t>(gap.target)].offset != UINT32_MAX);
    const int32_t distance = FinalOffset(gap.target) - static_cast<int32_t>(at + gap.size - bytes);
    const auto condition = static_cast<uint8_t>(gap.condition);
    if (gap.size == kShortJumpBytes) {
      at[0] = gap.kind == Gap::Kind::kJump ? 0xEB : 0x70 | condition;
      at[1] = static_cast<uint8_t>(distance);
    } else {
      at[0] = gap.kind == Gap::Kind::kJump ? 0xE9 : 0x0F;
      at[1] = 0x80 | condition;
      Put32(at + gap.size - 4, distance);
    }
  }
}

template <typename Records>
void Assembler::CorrectOffsets(Records& records) const {
  const Gap* gap = gaps_.begin();
  for (auto& record : records) {
    while (gap->offset < record.offset) ++gap;
    record.offset += gap->shift;
  }
}

void Assembler::Finish() {
  gaps_.push_back({offset(), Label::kNone, Gap::Kind::kPadding, Condition::kEqual, 0, 0});  // Marks the end.
  ComputeShifts();
  ShortenJumps();
  ShortenJumps();
  ChoosePadding();

  out_.instruction_bytes = offset() + gaps_.back().shift;
  const uint32_t pool = (out_.instruction_bytes + pool_alignment_ - 1) / pool_alignment_ * pool_alignment_;
  out_.bytes.assign(pool + pool_.size(), kBreakpoint);
  uint8_t* bytes = out_.bytes.data();
  CopyCode(bytes);
  std::copy(pool_.begin(), pool_.end(), bytes + pool);

  CorrectOffsets(references_);
  for (const Reference& reference : references_) {
    Put32(bytes + reference.offset,
          static_cast<int32_t>((reference.is_to_pool ? pool : 0) - reference.offset) + reference.addend);
  }
  for (const TableEntry& entry : table_entries_) {
    Put32(bytes + pool + entry.offset, FinalOffset(entry.target) - static_cast<int32_t>(pool + entry.table));
  }
  CorrectOffsets(out_.sites);
  CorrectOffsets(out_.relocations);
  CorrectOffsets(out_.notes);
  CorrectOffsets(out_.null_traps);
  for (host::NullTrap& trap : out_.null_traps) {
    trap.continuation = FinalOffset(static_cast<Label>(trap.continuation));
  }
}

}  // namespace fathom::x64
