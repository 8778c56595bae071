// Appends values to a buffer, in the machine's byte order.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "absl/strings/string_view.h"

namespace fathom::code {

class ByteWriter {
 public:
  template <typename... Values>
  void Add(const Values&... values) {
    (bytes_.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  }
  void AddBytes(absl::string_view bytes) { bytes_.append(bytes.data(), bytes.size()); }
  // With a zero after it.
  void AddText(absl::string_view text) {
    AddBytes(text);
    bytes_.push_back(0);
  }
  void Align(size_t alignment) { bytes_.resize((size() + alignment - 1) / alignment * alignment); }

  template <typename Value>
  void Overwrite(size_t offset, const Value& value) {
    std::memcpy(&bytes_[offset], &value, sizeof(value));
  }

  size_t size() const { return bytes_.size(); }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace fathom::code
