// Multiplication of magnitudes. The operands are first turned into little-endian digits: of 64 bits for the
// integer multiplier or, when they are long enough and the processor has IFMA, of 52 bits for the vector one.
#include <bit>
#include <memory>

#include "intrinsics/bulk/simd.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {
namespace {

__extension__ using Uint128 = unsigned __int128;

// Room for digits, on the stack unless there are many.
class Scratch {
 public:
  explicit Scratch(size_t count) : large_(count > std::size(small_) ? new uint64_t[count] : nullptr) {}

  uint64_t* Take(size_t count) {
    return (large_ != nullptr ? large_.get() : small_) + std::exchange(used_, used_ + count);
  }

 private:
  alignas(kWidth) uint64_t small_[512];
  std::unique_ptr<uint64_t[]> large_;
  size_t used_ = 0;
};

size_t LimbsIn(size_t words) { return (words + 1) / 2; }

FATHOM_INLINE uint64_t LimbBefore(const uint32_t* end) { return std::rotl(LoadAs<uint64_t>(end - 2), 32); }

FATHOM_INLINE const uint64_t* ToLimbs(const uint32_t* words, size_t count, Scratch& scratch) {
  uint64_t* limbs = scratch.Take(LimbsIn(count));
  for (size_t i = 0; i < count / 2; ++i) limbs[i] = LimbBefore(words + count - 2 * i);
  if (count % 2 != 0) limbs[count / 2] = words[0];
  return limbs;
}

FATHOM_INLINE void ToWords(const uint64_t* limbs, size_t count, uint32_t* words) {
  for (size_t i = 0; i < count / 2; ++i) StoreAs(words + count - 2 * i - 2, std::rotl(limbs[i], 32));
  if (count % 2 != 0) words[0] = limbs[count / 2];
}

// The sum of the products in one column of a long multiplication.
class Column {
 public:
  // Compilers do not keep the carry in the flags, so that part is spelt out.
  FATHOM_INLINE void Add(uint64_t a, uint64_t b) {
    const Uint128 product = Uint128{a} * b;
    asm("add %3, %0; adc %4, %1; adc $0, %2"
        : "+&r"(low_), "+&r"(middle_), "+r"(high_)
        : "r"(static_cast<uint64_t>(product)), "r"(static_cast<uint64_t>(product >> 64))
        : "cc");
  }
  // a[i] * b[column - i], for i from `first` up to `end`.
  FATHOM_INLINE void Add(const uint64_t* a, const uint64_t* b, size_t column, size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) Add(a[i], b[column - i]);
  }
  uint64_t digit() const { return low_; }
  // Yields the digit, and keeps the carry for the next column.
  uint64_t Next() { return std::exchange(low_, std::exchange(middle_, std::exchange(high_, 0))); }

 private:
  uint64_t low_ = 0;
  uint64_t middle_ = 0;
  uint64_t high_ = 0;
};

void MultiplyLimbs(const uint32_t* x, size_t x_count, const uint32_t* y, size_t y_count, uint32_t* product) {
  const size_t n = LimbsIn(x_count);
  const size_t m = LimbsIn(y_count);
  Scratch scratch(2 * (n + m));
  const uint64_t* a = ToLimbs(x, x_count, scratch);
  const uint64_t* b = ToLimbs(y, y_count, scratch);
  uint64_t* result = scratch.Take(n + m);
  Column sum;
  for (size_t column = 0; column < n + m; ++column) {
    sum.Add(a, b, column, column < m ? 0 : column - m + 1, Lesser(column + 1, n));
    result[column] = sum.Next();
  }
  ToWords(result, x_count + y_count, product);
}

// Leaves a * b / 2^(64 n) in n + 1 limbs, after adding the multiple of the modulus that makes the division
// exact.
void MontgomeryLimbs(const uint64_t* a, const uint64_t* b, const uint64_t* modulus, size_t n,
                     uint64_t inverse, uint64_t* result) {
  // Each limb of the multiple is last needed just before the result's limb takes its place.
  uint64_t* multiple = result;
  Column sum;
  for (size_t column = 0; column < 2 * n; ++column) {
    const size_t first = column < n ? 0 : column - n + 1;
    for (size_t i = first; i < Lesser(column, n); ++i) {
      sum.Add(a[i], b[column - i]);
      sum.Add(multiple[i], modulus[column - i]);
    }
    if (column < n) {
      sum.Add(a[column], b[0]);
      multiple[column] = sum.digit() * inverse;
      sum.Add(multiple[column], modulus[0]);
      sum.Next();
    } else {
      result[column - n] = sum.Next();
    }
  }
  result[n] = sum.Next();
}

// Brings n + 1 limbs, which are below twice the modulus, below the modulus. No branch depends on them.
void Reduce(uint64_t* value, const uint64_t* modulus, size_t n, uint64_t* difference) {
  uint8_t borrow = 0;
  for (size_t i = 0; i < n; ++i) {
    unsigned long long limb;  // NOLINT(google-runtime-int)
    borrow = _subborrow_u64(borrow, value[i], modulus[i], &limb);
    difference[i] = limb;
  }
  const uint64_t keeps = -static_cast<uint64_t>(value[n] < borrow);
  for (size_t i = 0; i < n; ++i) value[i] = (value[i] & keeps) | (difference[i] & ~keeps);
}

#ifdef __AVX512IFMA__

constexpr size_t kDigitBits = 52;
constexpr uint64_t kDigitMask = (uint64_t{1} << kDigitBits) - 1;
constexpr size_t kDigits = kLanes<uint64_t>;
using Digits = Vector<uint64_t>;

size_t DigitsIn(size_t words) { return (32 * words + kDigitBits - 1) / kDigitBits; }
size_t VectorsFor(size_t digits) { return (digits + kDigits - 1) / kDigits; }

// The multiplier reads only the low 52 bits of a lane.
FATHOM_INLINE Digits AddLow(Digits sum, Digits a, Digits b) {
  return As<uint64_t>(_mm512_madd52lo_epu64(Raw(sum), Raw(a), Raw(b)));
}
FATHOM_INLINE Digits AddHigh(Digits sum, Digits a, Digits b) {
  return As<uint64_t>(_mm512_madd52hi_epu64(Raw(sum), Raw(a), Raw(b)));
}

// Cuts a magnitude, shifted left by less than a digit, into vectors of digits. Eight digits are thirteen
// words.
class DigitReader {
 public:
  DigitReader(const uint32_t* words, size_t count, size_t shift = 0)
      : words_(words), count_(count), lead_((shift + 31) / 32) {
    const Digits bits = Iota<uint64_t>() * kDigitBits + (32 * lead_ - shift);
    bytes_ = ((bits >> 3) * 0x0101010101010101 + 0x0706050403020100) ^ 0x3c3c3c3c3c3c3c3c;
    shifts_ = bits & 7;
  }

  FATHOM_INLINE Digits operator[](size_t vector) const {
    const auto first = static_cast<int32_t>(count_ + lead_ - 13 * vector - 16);
    const uint64_t inside =
        LaneBits(Iota<uint32_t>() + static_cast<uint32_t>(first) < static_cast<uint32_t>(count_));
    const Register window = _mm512_maskz_loadu_epi32(inside, words_ + first);
    return As<uint64_t>(_mm512_permutexvar_epi8(Raw(bytes_), window)) >> shifts_;
  }

  void Store(size_t vectors, uint64_t* digits) const {
    for (size_t i = 0; i < vectors; ++i) StoreAs(digits + i * kDigits, (*this)[i]);
  }

 private:
  const uint32_t* const words_;
  const size_t count_;
  const size_t lead_;
  Digits bytes_;
  Digits shifts_;
};

// Propagates the carries of columns, and packs them into limbs in place. It reads an even number of them.
void PackColumns(uint64_t* columns, size_t count) {
  auto* bytes = reinterpret_cast<uint8_t*>(columns);
  uint64_t carry = 0;
  for (size_t i = 0; i < count; i += 2, bytes += 13) {
    const uint64_t low = carry + columns[i];
    const uint64_t high = (low >> kDigitBits) + columns[i + 1];
    carry = high >> kDigitBits;
    StoreAs(bytes, (low & kDigitMask) | high << kDigitBits);
    StoreAs(bytes + 8, high >> (64 - kDigitBits));
  }
}

// Eight columns at a time: each digit of `a` meets the eight of `b` that put its products there.
void MultiplyDigits(const uint32_t* x, size_t x_count, const uint32_t* y, size_t y_count, uint32_t* product) {
  constexpr size_t kSums = 4;
  const size_t n = VectorsFor(DigitsIn(x_count));
  const size_t m = VectorsFor(DigitsIn(y_count));
  Scratch scratch(2 * (n + m + 1) * kDigits);
  uint64_t* a = scratch.Take(n * kDigits);
  uint64_t* b = scratch.Take((m + 2) * kDigits) + kDigits;
  uint64_t* columns = scratch.Take((n + m) * kDigits);
  DigitReader(x, x_count).Store(n, a);
  StoreAs(b - kDigits, Digits{});
  DigitReader(y, y_count).Store(m + 1, b);
  Digits previous_highs = {};
  for (size_t vector = 0; vector < n + m; ++vector) {
    Digits lows[kSums] = {};
    Digits highs[kSums] = {};
    for (size_t i = (vector < m ? 0 : vector - m) * kDigits; i < Lesser(vector + 1, n) * kDigits;
         i += kSums) {
      FATHOM_UNROLL
      for (size_t j = 0; j < kSums; ++j) {
        const auto window = LoadAs<Digits>(b + vector * kDigits - i - j);
        lows[j] = AddLow(lows[j], window, Digits{} + a[i + j]);
        highs[j] = AddHigh(highs[j], window, Digits{} + a[i + j]);
      }
    }
    const Digits high = highs[0] + highs[1] + highs[2] + highs[3];
    StoreAs(columns + vector * kDigits,
            lows[0] + lows[1] + lows[2] + lows[3] +
                __builtin_shufflevector(previous_highs, high, 7, 8, 9, 10, 11, 12, 13, 14));
    previous_highs = high;
  }
  PackColumns(columns, DigitsIn(x_count + y_count));
  ToWords(columns, x_count + y_count, product);
}

// As MontgomeryLimbs, a digit of `b` at a time. The digits hold a few more bits than the words, and `b` is
// shifted to make up for that.
template <size_t kVectors>
void MontgomeryDigits(const uint32_t* a_words, const uint32_t* b_words, const uint32_t* modulus_words,
                      size_t count, uint64_t inverse, uint64_t* result) {
  const size_t digits = DigitsIn(count);
  alignas(kWidth) uint64_t b[(kVectors + 1) * kDigits];
  DigitReader(b_words, count, digits * kDigitBits - 32 * count).Store(kVectors + 1, b);
  Digits a[kVectors];
  Digits modulus[kVectors];
  Digits sum[kVectors + 1] = {};
  FATHOM_UNROLL
  for (size_t v = 0; v < kVectors; ++v) {
    a[v] = DigitReader(a_words, count)[v];
    modulus[v] = DigitReader(modulus_words, count)[v];
    sum[v] = AddLow(sum[v], a[v], Digits{} + b[0]);
  }
  for (size_t i = 0; i < digits; ++i) {
    const Digits multiple = AddLow(Digits{}, Digits{} + sum[0][0], Digits{} + inverse);
    FATHOM_UNROLL
    for (size_t v = 0; v < kVectors; ++v) sum[v] = AddLow(sum[v], modulus[v], multiple);
    const Digits carry = (sum[0] >> kDigitBits) & Digits{~uint64_t{0}};
    FATHOM_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      const Digits of_b = AddLow(AddHigh(Digits{}, a[v], Digits{} + b[i]), a[v], Digits{} + b[i + 1]);
      const Digits above = AddHigh(of_b, modulus[v], multiple) + (v == 0 ? carry : Digits{});
      sum[v] = __builtin_shufflevector(sum[v], sum[v + 1], 1, 2, 3, 4, 5, 6, 7, 8) + above;
    }
  }
  FATHOM_UNROLL
  for (size_t v = 0; v <= kVectors; ++v) StoreAs(result + v * kDigits, sum[v]);
  PackColumns(result, digits + 3);
}

// Each yields false for sizes that the integer multiplier serves better, or whose columns could overflow.
bool MultiplyInVectors(const uint32_t* x, size_t x_count, const uint32_t* y, size_t y_count,
                       uint32_t* product) {
  const size_t shorter = Lesser(x_count, y_count);
  if (shorter < 8 || x_count * y_count < 18 * 18 || shorter > 2048) return false;
  MultiplyDigits(x, x_count, y, y_count, product);
  return true;
}

bool MontgomeryInVectors(const uint32_t* a, const uint32_t* b, const uint32_t* modulus, size_t count,
                         uint64_t inverse, uint64_t* result) {
  constexpr decltype(&MontgomeryDigits<3>) kByVectors[] = {nullptr,
                                                           nullptr,
                                                           nullptr,
                                                           MontgomeryDigits<3>,
                                                           MontgomeryDigits<4>,
                                                           MontgomeryDigits<5>,
                                                           MontgomeryDigits<8>,
                                                           MontgomeryDigits<8>,
                                                           MontgomeryDigits<8>,
                                                           MontgomeryDigits<10>,
                                                           MontgomeryDigits<10>};
  const size_t vectors = VectorsFor(DigitsIn(count));
  if (vectors >= std::size(kByVectors) || kByVectors[vectors] == nullptr) return false;
  kByVectors[vectors](a, b, modulus, count, inverse, result);
  return true;
}

#else

bool MultiplyInVectors(const uint32_t*, size_t, const uint32_t*, size_t, uint32_t*) { return false; }
bool MontgomeryInVectors(const uint32_t*, const uint32_t*, const uint32_t*, size_t, uint64_t, uint64_t*) {
  return false;
}

#endif

// Both operands fit in two limbs, as most that programs meet do.
FATHOM_INLINE void MultiplySmall(const uint32_t* x, size_t x_count, const uint32_t* y, size_t y_count,
                                 uint32_t* product) {
  const auto limb = [](const uint32_t* words, size_t count) FATHOM_INLINE_LAMBDA -> uint64_t {
    return count >= 2 ? LimbBefore(words + count) : count == 1 ? words[0] : 0;
  };
  const uint64_t a[] = {limb(x, x_count), limb(x, x_count - Lesser(x_count, 2))};
  const uint64_t b[] = {limb(y, y_count), limb(y, y_count - Lesser(y_count, 2))};
  const Uint128 low = Uint128{a[0]} * b[0];
  const Uint128 cross = Uint128{a[1]} * b[0] + static_cast<uint64_t>(low >> 64);
  const Uint128 middle = Uint128{a[0]} * b[1] + static_cast<uint64_t>(cross);
  const Uint128 high =
      Uint128{a[1]} * b[1] + static_cast<uint64_t>(cross >> 64) + static_cast<uint64_t>(middle >> 64);
  const uint64_t limbs[] = {static_cast<uint64_t>(low), static_cast<uint64_t>(middle),
                            static_cast<uint64_t>(high), static_cast<uint64_t>(high >> 64)};
  size_t left = x_count + y_count;
  FATHOM_UNROLL
  for (size_t i = 0; i < 4; ++i, left -= 2) {
    if (left == 1) product[0] = limbs[i];
    if (left <= 1) return;
    StoreAs(product + left - 2, std::rotl(limbs[i], 32));
  }
}

[[gnu::noinline]] void MultiplyLarge(const uint32_t* x, size_t x_count, const uint32_t* y, size_t y_count,
                                     uint32_t* product) {
  if (!MultiplyInVectors(x, x_count, y, y_count, product)) MultiplyLimbs(x, x_count, y, y_count, product);
}

// The same steps as MontgomeryLimbs and Reduce, in registers.
template <size_t kLimbs>
[[gnu::noinline]] void MontgomerySmall(const uint32_t* a, const uint32_t* b, const uint32_t* modulus,
                                       uint64_t inverse, uint32_t* product) {
  const auto limb = [](const uint32_t* words, size_t i)
                        FATHOM_INLINE_LAMBDA { return LimbBefore(words + 2 * (kLimbs - i)); };
  uint64_t multiple[kLimbs];
  uint64_t digits[2 * kLimbs];
  Column sum;
  Repeat<2 * kLimbs>([&](auto column) FATHOM_INLINE_LAMBDA {
    Repeat<kLimbs>([&](auto i) FATHOM_INLINE_LAMBDA {
      if (i > column || column - i >= kLimbs) return;
      sum.Add(limb(a, i), limb(b, column - i));
      if (i == column) multiple[i] = sum.digit() * inverse;
      sum.Add(multiple[i], limb(modulus, column - i));
    });
    digits[column] = sum.Next();
  });
  const uint64_t* value = digits + kLimbs;
  unsigned long long difference[kLimbs];  // NOLINT(google-runtime-int)
  uint8_t borrow = 0;
  Repeat<kLimbs>([&](auto i) FATHOM_INLINE_LAMBDA {
    borrow = _subborrow_u64(borrow, value[i], limb(modulus, i), &difference[i]);
  });
  uint64_t keeps = sum.digit() < borrow ? ~uint64_t{0} : 0;
  asm("" : "+r"(keeps));  // So that it cannot become a branch.
  Repeat<kLimbs>([&](auto i) FATHOM_INLINE_LAMBDA {
    StoreAs(product + 2 * (kLimbs - 1 - i),
            std::rotl(static_cast<uint64_t>(difference[i] ^ ((difference[i] ^ value[i]) & keeps)), 32));
  });
}

[[gnu::noinline]] void MontgomeryLarge(const uint32_t* a, const uint32_t* b, const uint32_t* modulus,
                                       size_t count, uint64_t inverse, uint32_t* product) {
  const size_t n = LimbsIn(count);
  // The result's room also holds the columns of the vector form.
  const size_t room = 2 * n + 16;
  Scratch scratch(room + 4 * n);
  uint64_t* result = scratch.Take(room);
  const uint64_t* limbs = ToLimbs(modulus, count, scratch);
  if (!MontgomeryInVectors(a, b, modulus, count, inverse, result)) {
    MontgomeryLimbs(ToLimbs(a, count, scratch), ToLimbs(b, count, scratch), limbs, n, inverse, result);
  }
  Reduce(result, limbs, n, scratch.Take(n));
  ToWords(result, count, product);
}

}  // namespace

void MultiplyMagnitudes(const uint32_t* x, uint32_t x_count, const uint32_t* y, uint32_t y_count,
                        uint32_t* product) {
  if (x_count > 4 || y_count > 4) return MultiplyLarge(x, x_count, y, y_count, product);
  MultiplySmall(x, x_count, y, y_count, product);
}

void MultiplyMontgomery(const uint32_t* a, const uint32_t* b, const uint32_t* modulus, uint32_t count,
                        uint64_t inverse, uint32_t* product) {
  switch (count) {
    case 2: return MontgomerySmall<1>(a, b, modulus, inverse, product);
    case 4: return MontgomerySmall<2>(a, b, modulus, inverse, product);
    case 6: return MontgomerySmall<3>(a, b, modulus, inverse, product);
    case 8: return MontgomerySmall<4>(a, b, modulus, inverse, product);
    default: return MontgomeryLarge(a, b, modulus, count, inverse, product);
  }
}

uint32_t MultiplyAdd(uint32_t* sum, const uint32_t* in, uint32_t count, uint32_t factor) {
  uint64_t carry = 0;
  for (; count >= 2; count -= 2) {
    const Uint128 total = Uint128{LimbBefore(in + count)} * factor + LimbBefore(sum + count) + carry;
    StoreAs(sum + count - 2, std::rotl(static_cast<uint64_t>(total), 32));
    carry = total >> 64;
  }
  if (count == 0) return carry;
  carry += uint64_t{in[0]} * factor + sum[0];
  sum[0] = carry;
  return carry >> 32;
}

void ShiftWords(uint32_t* out, const uint32_t* in, uint32_t count, uint32_t distance) {
  const auto shift = [&](auto chunk) FATHOM_INLINE_LAMBDA {
    chunk.Store(out, chunk.Load(in) << distance | chunk.Load(in + 1) >> (32 - distance));
  };
  // A short magnitude has just been written word by word, and is about to be read so.
  if (count < 8 && (out <= in + 1 || out > in + count)) {
    uint64_t window = in[0];
    for (size_t i = 0; i < count; ++i) {
      window = window << 32 | in[i + 1];
      out[i] = window >> (32 - distance);
    }
    return;
  }
  if (out <= in) return ForEachChunk<uint32_t>(count, shift);
  size_t left = count;
  for (; left > kLanes<uint32_t>; left -= kLanes<uint32_t>) shift(Whole<uint32_t>{left - kLanes<uint32_t>});
  shift(Partial<uint32_t>{0, left});
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
