// The bulk routines: FATHOM_ROUTINE(name, result, parameters). Each touches only the memory that its arguments
// describe, neither throws nor stops, and takes at most six arguments. A search yields -1 for nothing.
// clang-format off

// memory.cc. Runs may overlap, and no element is ever seen half written.
FATHOM_ROUTINE(CopyBytes,            void,     (const uint8_t* from, uint8_t* to, size_t bytes))
// Also dirties the cards, unless the table is null.
FATHOM_ROUTINE(CopyReferences,       void,     (const uint8_t* from, uint8_t* to, size_t bytes, uint8_t* cards, int card_shift))
// Stops at a reference that is neither null nor an instance of the class, and yields how many it copied.
FATHOM_ROUTINE(CopyInstances,        uint32_t, (const uint32_t* from, uint32_t* to, uint32_t count, uint32_t klass, uint8_t* cards, HeapShape shape))
// The pattern is made of copies of an element.
FATHOM_ROUTINE(Fill,                 void,     (uint8_t* to, size_t bytes, uint64_t pattern))
FATHOM_ROUTINE(Mismatch,             int64_t,  (const uint8_t* first, const uint8_t* second, size_t bytes))
FATHOM_ROUTINE(AreEqual,             int32_t,  (const uint8_t* first, const uint8_t* second, size_t bytes))

// strings.cc
FATHOM_ROUTINE(MismatchLatin1Utf16,  int32_t,  (const uint8_t* first, const uint16_t* second, uint32_t count))
FATHOM_ROUTINE(FindByte,             int32_t,  (const uint8_t* text, uint32_t count, uint32_t wanted))
FATHOM_ROUTINE(FindChar,             int32_t,  (const uint16_t* text, uint32_t count, uint32_t wanted))
FATHOM_ROUTINE(HasNegatives,         int32_t,  (const int8_t* bytes, uint32_t count))
FATHOM_ROUTINE(SearchLatin1,         int32_t,  (const uint8_t* text, uint32_t count, const uint8_t* needle, uint32_t needle_count, uint32_t from))
FATHOM_ROUTINE(SearchUtf16,          int32_t,  (const uint16_t* text, uint32_t count, const uint16_t* needle, uint32_t needle_count, uint32_t from))
FATHOM_ROUTINE(SearchUtf16ForLatin1, int32_t,  (const uint16_t* text, uint32_t count, const uint8_t* needle, uint32_t needle_count, uint32_t from))
FATHOM_ROUTINE(Inflate,              void,     (const uint8_t* from, uint16_t* to, uint32_t count))
// Stops at a char above `largest`, and yields how many it wrote.
FATHOM_ROUTINE(Narrow,               uint32_t, (const uint16_t* from, uint8_t* to, uint32_t count, uint32_t largest))
// Writes '?' for each char above 0xff. Yields whether it met a surrogate, for which that is not the right answer.
FATHOM_ROUTINE(NarrowReplacing,      int32_t,  (const uint16_t* from, uint8_t* to, uint32_t count))
FATHOM_ROUTINE(HashLatin1,           uint32_t, (const uint8_t* values, uint32_t count, uint32_t initial))
FATHOM_ROUTINE(HashBytes,            uint32_t, (const int8_t* values, uint32_t count, uint32_t initial))
FATHOM_ROUTINE(HashChars,            uint32_t, (const uint16_t* values, uint32_t count, uint32_t initial))
FATHOM_ROUTINE(HashShorts,           uint32_t, (const int16_t* values, uint32_t count, uint32_t initial))
FATHOM_ROUTINE(HashInts,             uint32_t, (const uint32_t* values, uint32_t count, uint32_t initial))

// utf8.cc. Measuring and decoding yield -1 for a lone surrogate or a malformed sequence.
FATHOM_ROUTINE(MeasureUtf8,          int32_t,  (const uint16_t* chars, uint32_t count))
FATHOM_ROUTINE(EncodeUtf8,           void,     (const uint16_t* chars, uint32_t count, uint8_t* bytes))
FATHOM_ROUTINE(DecodeUtf8,           int32_t,  (const uint8_t* bytes, uint32_t count, uint16_t* chars))
// The size in bytes of the String that the bytes decode to, if they are well formed, times two, plus its coder.
FATHOM_ROUTINE(MeasureDecoded,       uint32_t, (const uint8_t* bytes, uint32_t count))
// Writes no more than `measure`, from MeasureDecoded, says. Yields -1 unless the text is well formed and fills that.
FATHOM_ROUTINE(DecodeUtf8ToString,   int32_t,  (const uint8_t* bytes, uint32_t count, uint8_t* value, uint32_t measure))

// sort.cc. There is no NaN.
FATHOM_ROUTINE(SortInts,             void,     (int32_t* values, uint32_t count))
FATHOM_ROUTINE(SortLongs,            void,     (int64_t* values, uint32_t count))
FATHOM_ROUTINE(SortFloats,           void,     (int32_t* bits, uint32_t count))
FATHOM_ROUTINE(SortDoubles,          void,     (int64_t* bits, uint32_t count))

// checksums.cc. As in the JDK, Crc32 inverts its state on the way in and out, and Crc32c leaves that to its caller.
FATHOM_ROUTINE(Crc32,                uint32_t, (uint32_t crc, const uint8_t* bytes, uint32_t count))
FATHOM_ROUTINE(Crc32c,               uint32_t, (uint32_t state, const uint8_t* bytes, uint32_t count))
FATHOM_ROUTINE(Adler32,              uint32_t, (uint32_t adler, const uint8_t* bytes, uint32_t count))

// base64.cc. Each yields how many bytes it wrote, or -1 if there is too little room.
FATHOM_ROUTINE(EncodeBase64,         int32_t,  (const uint8_t* from, uint32_t count, uint8_t* to, uint32_t room, int is_url, int pads))
// Yields -1 also for anything but a well-formed encoding.
FATHOM_ROUTINE(DecodeBase64,         int32_t,  (const uint8_t* from, uint32_t count, uint8_t* to, uint32_t room, int is_url))
// Stops at the first group of four that has a character outside the alphabet, or for which there is no room.
FATHOM_ROUTINE(DecodeBase64Groups,   int32_t,  (const uint8_t* from, uint32_t count, uint8_t* to, uint32_t room, int is_url))

// digests.cc. Compressing takes the whole blocks among `count` bytes, and yields how many bytes that were. Finishing
// pads the message's last bytes, which are in `block`, and writes the first `size` bytes of the digest. Absorbing
// adds bytes to a message of `total` so far; if that is negative, it starts a new one from the `initial` state.
#define FATHOM_DIGEST(Name)                                                                                          \
  FATHOM_ROUTINE(Compress##Name,     uint32_t, (void* state, const uint8_t* data, uint32_t count, uint32_t block_size)) \
  FATHOM_ROUTINE(Absorb##Name,       void,     (void* state, uint8_t* block, int64_t total, const uint8_t* data, uint32_t count, const void* initial)) \
  FATHOM_ROUTINE(Finish##Name,       void,     (void* state, uint8_t* block, uint64_t total, uint8_t* digest, uint32_t size))
FATHOM_DIGEST(Md5)
FATHOM_DIGEST(Sha1)
FATHOM_DIGEST(Sha256)
FATHOM_DIGEST(Sha512)
#undef FATHOM_DIGEST
FATHOM_ROUTINE(CompressSha3,         uint32_t, (void* state, const uint8_t* data, uint32_t count, uint32_t block_size))

// ciphers.cc and galois.cc. The keys are AESCrypt's: big-endian words, with the last round's first when they decrypt.
FATHOM_ROUTINE(EncryptCodeBook,      void,     (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job))
FATHOM_ROUTINE(DecryptCodeBook,      void,     (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job))
FATHOM_ROUTINE(EncryptChained,       void,     (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* previous))
FATHOM_ROUTINE(DecryptChained,       void,     (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* previous))
// Runs a mode over the whole blocks of the buffer's bytes and the input together, and leaves the rest in the buffer,
// which holds less than a block. The input and the output do not overlap.
FATHOM_ROUTINE(CryptBuffered,        void,     (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* previous, uint8_t* buffer))
// `pad` is the last encrypted counter. Yields how many of its bytes are now used.
FATHOM_ROUTINE(CryptCounter,         uint32_t, (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* counter, uint8_t* pad))
// GCM's counter mode, whose counter wraps at 32 bits and counts only whole blocks. Sealing also hashes the output.
FATHOM_ROUTINE(CryptGalois,          void,     (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* counter))
FATHOM_ROUTINE(SealGalois,           void,     (const uint8_t* in, uint8_t* out, const uint32_t* keys, CipherJob job, uint8_t* counter, GaloisHash* hash))
// Pads the last block with zeros.
FATHOM_ROUTINE(Ghash,                void,     (const uint8_t* data, uint32_t bytes, uint64_t* state, const uint64_t* subkey))

// big_integers.cc. Words come most significant first, and a result may lie over an operand.
FATHOM_ROUTINE(MultiplyMagnitudes,   void,     (const uint32_t* x, uint32_t x_count, const uint32_t* y, uint32_t y_count, uint32_t* product))
// a * b / 2^(32 * count), modulo the modulus. The count is even, and `inverse` is -1 / modulus modulo 2^64.
FATHOM_ROUTINE(MultiplyMontgomery,   void,     (const uint32_t* a, const uint32_t* b, const uint32_t* modulus, uint32_t count, uint64_t inverse, uint32_t* product))
// sum += in * factor. Yields the carry.
FATHOM_ROUTINE(MultiplyAdd,          uint32_t, (uint32_t* sum, const uint32_t* in, uint32_t count, uint32_t factor))
// out[i] = in[i] << distance | in[i + 1] >>> (32 - distance), for a distance from 1 to 31.
FATHOM_ROUTINE(ShiftWords,           void,     (uint32_t* out, const uint32_t* in, uint32_t count, uint32_t distance))
// clang-format on
