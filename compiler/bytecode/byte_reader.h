// Reads untrusted bytes in order. Past the end it yields zeros and empty views, and remembers the overrun.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "compiler/bytecode/big_endian.h"

namespace fathom::bytecode {

class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool overran() const { return overran_; }
  bool at_end() const { return at_ == end_; }
  const uint8_t* position() const { return at_; }

  uint8_t U1() { return Skip(1) ? at_[-1] : 0; }
  uint16_t U2() { return Skip(2) ? ReadU2(at_ - 2) : 0; }
  uint32_t U4() { return Skip(4) ? ReadU4(at_ - 4) : 0; }
  Bytes Take(size_t count) { return Skip(count) ? Bytes(at_ - count, count) : Bytes(); }
  Bytes TakeRest() { return Take(end_ - at_); }

  template <typename Row>
  std::span<const Row> Table(size_t rows) {
    static_assert(alignof(Row) == 1);
    const Bytes bytes = Take(rows * sizeof(Row));
    return {reinterpret_cast<const Row*>(bytes.data()), bytes.size() / sizeof(Row)};
  }

  // A table that its 16-bit length precedes.
  template <typename Row>
  std::span<const Row> Table() {
    return Table<Row>(U2());
  }

  bool Skip(size_t count) {
    if (count > static_cast<size_t>(end_ - at_)) [[unlikely]] {
      at_ = end_;
      overran_ = true;
      return false;
    }
    at_ += count;
    return true;
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
  bool overran_ = false;
};

}  // namespace fathom::bytecode
