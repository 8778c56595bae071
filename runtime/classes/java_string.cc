#include "runtime/classes/java_string.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

#include "absl/hash/hash.h"
#include "compiler/bytecode/modified_utf8.h"
#include "runtime/classes/loading.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

// A string as the JDK stores it. Equal strings have equal contents, since Latin-1 is used wherever it can be.
struct Contents {
  absl::string_view bytes;
  bool is_utf16 = false;

  bool operator==(const Contents& other) const { return is_utf16 == other.is_utf16 && bytes == other.bytes; }
};

// Good until the next safepoint.
Contents ContentsOf(Ref string) {
  const Ref value = string.GetRef(known_fields.string_value);
  return {{value.data<char>(), static_cast<size_t>(value.length())},
          string.Get<uint8_t>(known_fields.string_coder) != 0};
}

// The result may lie in `buffer`.
Contents Encode(std::u16string_view text, std::string& buffer) {
  if (std::all_of(text.begin(), text.end(), [](char16_t unit) { return unit <= 0xff; })) {
    buffer.assign(text.begin(), text.end());
    return {buffer, false};
  }
  buffer.assign(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  return {buffer, true};
}

Contents Encode(absl::string_view text, std::string& buffer) {
  return bytecode::IsAscii(text) ? Contents{text, false} : Encode(bytecode::DecodeModifiedUtf8(text), buffer);
}

Ref Allocate(Thread* thread, Contents contents) {
  const HandleScope scope(thread);
  const auto length = static_cast<int32_t>(contents.bytes.size());
  const Handle value = thread->NewHandle(AllocateArray(thread, PrimitiveArrayClass(JavaKind::kByte), length));
  if (value.is_null()) return nullptr;
  std::copy(contents.bytes.begin(), contents.bytes.end(), value->data<char>());
  const Ref string = AllocateInstance(thread, known_classes.string);
  if (!string) return nullptr;
  string.SetRef(known_fields.string_value, *value);
  string.Set<uint8_t>(known_fields.string_coder, contents.is_utf16);
  return string;
}

// Open addressing over weak handles. The entries of dead strings are dropped when the table fills.
class InternTable {
 public:
  // Adds `candidate`, unless it is null, if there is no such string yet.
  Ref FindOrAdd(Contents contents, Ref candidate) {
    const size_t hash = absl::Hash<absl::string_view>()(contents.bytes);
    const std::lock_guard lock(mutex_);
    size_t index = hash & mask();
    for (; entries_[index].is_used(); index = (index + 1) & mask()) {
      if (entries_[index].hash != hash) continue;
      const Ref string = *entries_[index].string;
      if (string && ContentsOf(string) == contents) return string;
    }
    if (!candidate) return nullptr;
    entries_[index] = {hash, NewWeakHandle(candidate)};
    if (++used_ > entries_.size() / 2) Rebuild();
    return candidate;
  }

 private:
  static constexpr size_t kLeastSize = 4096;

  struct Entry {
    bool is_used() const { return string.slot() != nullptr; }

    size_t hash = 0;
    Handle string;
  };

  size_t mask() const { return entries_.size() - 1; }

  void Rebuild() {
    std::vector<Entry> live;
    for (const Entry& entry : entries_) {
      if (!entry.is_used()) continue;
      if (entry.string.is_null()) {
        DeleteWeakHandle(entry.string);
      } else {
        live.push_back(entry);
      }
    }
    used_ = live.size();
    entries_.assign(std::max(kLeastSize, std::bit_ceil(3 * used_)), Entry());
    for (const Entry& entry : live) {
      size_t index = entry.hash & mask();
      while (entries_[index].is_used()) index = (index + 1) & mask();
      entries_[index] = entry;
    }
  }

  std::mutex mutex_;
  std::vector<Entry> entries_{kLeastSize};
  size_t used_ = 0;
};

InternTable& Interned() {
  static auto* const table = new InternTable;
  return *table;
}

}  // namespace

Ref NewString(Thread* thread, absl::string_view text) {
  std::string buffer;
  return Allocate(thread, Encode(text, buffer));
}

Ref NewString(Thread* thread, std::u16string_view text) {
  std::string buffer;
  return Allocate(thread, Encode(text, buffer));
}

std::u16string CharsOf(Ref string) {
  const auto [bytes, is_utf16] = ContentsOf(string);
  if (is_utf16) return {reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / 2};
  const auto* latin1 = reinterpret_cast<const uint8_t*>(bytes.data());
  return {latin1, latin1 + bytes.size()};
}

std::string TextOf(Ref string) {
  const auto [bytes, is_utf16] = ContentsOf(string);
  const auto is_one_byte = [](char letter) { return static_cast<int8_t>(letter) > 0; };
  if (!is_utf16 && std::all_of(bytes.begin(), bytes.end(), is_one_byte)) return std::string(bytes);
  return bytecode::EncodeModifiedUtf8(CharsOf(string));
}

int32_t StringLength(Ref string) {
  const auto [bytes, is_utf16] = ContentsOf(string);
  return static_cast<int32_t>(bytes.size() >> is_utf16);
}

Ref InternString(Thread* thread, absl::string_view text) {
  std::string buffer;
  const Contents contents = Encode(text, buffer);
  if (const Ref existing = Interned().FindOrAdd(contents, nullptr)) return existing;
  const Ref string = Allocate(thread, contents);
  return string ? Interned().FindOrAdd(contents, string) : nullptr;
}

Ref InternString(Ref string) { return Interned().FindOrAdd(ContentsOf(string), string); }

Ref FindInternedString(absl::string_view text) {
  std::string buffer;
  return Interned().FindOrAdd(Encode(text, buffer), nullptr);
}

}  // namespace fathom::vm
