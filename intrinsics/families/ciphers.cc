// AES in ECB, CBC, counter and Galois/counter mode. No branch or address in them depends on a key or a
// message.
#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "intrinsics/families/families.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {
namespace {

using bulk::CipherJob;
using bulk::Routines;

constexpr int kBlockSize = 16;
constexpr absl::string_view kOtherFields = "AES is not loaded, or has other fields in this JDK";

// Finds the private fields of the JDK's provider, and remembers whether it has them all.
class Provider {
 public:
  explicit Provider(LibraryCallKit& kit) : kit_(kit) {}

  bool is_known() const { return is_known_; }
  const host::Class* Class(absl::string_view name) const {
    return kit_.BootClass(absl::StrCat("com/sun/crypto/provider/", name));
  }
  const host::Field* Field(absl::string_view class_name, absl::string_view name,
                           absl::string_view descriptor) {
    const host::Field* field = kit_.FindField(Class(class_name), name, descriptor);
    is_known_ &= field != nullptr;
    return field;
  }

  // The key schedule of an AESCrypt.
  Node* KeysOf(Node* cipher) const { return kit_.NotNull(kit_.ReadField(cipher, *schedule_)); }
  // That of the cipher in a mode. The same modes serve DES and the others, which take the real method.
  Node* KeysIn(Node* mode) const {
    Node* cipher = kit_.NotNull(kit_.ReadField(mode, *embedded_));
    if (kit_.is_dead()) return cipher;
    kit_.Prefer(kit_.IsSubtype(kit_.LoadKlass(cipher), kit_.Class(*schedule_->holder)));
    return KeysOf(kit_.Known(cipher, kit_.types().Instance(schedule_->holder, ir::Nullness::kNotNull)));
  }

 private:
  LibraryCallKit& kit_;
  bool is_known_ = true;
  const host::Field* const schedule_ = Field("AESCrypt", "K", "[I");
  const host::Field* const embedded_ =
      Field("FeedbackCipher", "embeddedCipher", "Lcom/sun/crypto/provider/SymmetricCipher;");
};

// Puts a value in its member of a bulk::CipherJob.
Node* InJob(LibraryCallKit& kit, Node* value, int offset) {
  return kit.LShift(kit.Convert(value, Kind::kLong), 8 * offset);
}

// The operands that all the routines begin with.
struct Job {
  Place in;
  Written out;
  Place keys;
  // A bulk::CipherJob.
  Node* sizes;
};

// `out_count` is how much of the output it writes.
Job ExpectJob(LibraryCallKit& kit, Node* keys, Node* in, Node* in_start, Node* count, Node* out,
              Node* out_start, Node* out_count) {
  in = kit.NotNull(in);
  out = kit.NotNull(out);
  kit.ExpectInBounds({{kit.LoadRange(in), in_start, count}, {kit.LoadRange(out), out_start, out_count}});
  return {kit.Element(in, in_start, JavaKind::kByte),
          {kit.Element(out, out_start, JavaKind::kByte)},
          kit.Elements(keys, JavaKind::kInt),
          kit.Or(kit.Convert(count, Kind::kLong),
                 InJob(kit, kit.LoadRange(keys), offsetof(CipherJob, key_words)))};
}

Job ExpectJob(LibraryCallKit& kit, Node* keys, Node* in, Node* in_start, Node* count, Node* out,
              Node* out_start) {
  return ExpectJob(kit, keys, in, in_start, count, out, out_start, count);
}

Node* WholeBlocks(LibraryCallKit& kit, Node* count) { return kit.And(count, kit.Int(-kBlockSize)); }

template <auto kRoutine>
Node* OneBlock(LibraryCallKit& kit, Node* cipher, Node* in, Node* in_start, Node* out, Node* out_start) {
  const Provider provider(kit);
  if (!provider.is_known()) return kit.Decline(kOtherFields);
  const Job job = ExpectJob(kit, provider.KeysOf(cipher), in, in_start, kit.Int(kBlockSize), out, out_start);
  return kit.Call(kit.bulk().*kRoutine, job.in, job.out, job.keys, job.sizes);
}

template <auto kRoutine>
Node* CodeBook(LibraryCallKit& kit, Node* mode, Node* in, Node* in_start, Node* count, Node* out,
               Node* out_start) {
  const Provider provider(kit);
  if (!provider.is_known()) return kit.Decline(kOtherFields);
  const Job job = ExpectJob(kit, provider.KeysIn(mode), in, in_start, count, out, out_start);
  kit.Call(kit.bulk().*kRoutine, job.in, job.out, job.keys, job.sizes);
  return count;
}

// Here and below, the constructor of a mode has made each of its arrays as long as a block.
template <auto kRoutine>
Node* Chaining(LibraryCallKit& kit, Node* mode, Node* in, Node* in_start, Node* count, Node* out,
               Node* out_start) {
  Provider provider(kit);
  const host::Field* previous = provider.Field("CipherBlockChaining", "r", "[B");
  if (!provider.is_known()) return kit.Decline(kOtherFields);
  const Job job = ExpectJob(kit, provider.KeysIn(mode), in, in_start, count, out, out_start);
  kit.Call(kit.bulk().*kRoutine, job.in, job.out, job.keys, job.sizes,
           Written{kit.ElementsIn(mode, *previous)});
  return count;
}

struct CounterFields {
  Provider provider;
  const host::Field* counter = provider.Field("CounterMode", "counter", "[B");
  const host::Field* pad = provider.Field("CounterMode", "encryptedCounter", "[B");
  const host::Field* used = provider.Field("CounterMode", "used", "I");
};

void CryptCounter(LibraryCallKit& kit, const CounterFields& fields, Node* mode, Node* in, Node* in_start,
                  Node* count, Node* out, Node* out_start) {
  const Job job = ExpectJob(kit, fields.provider.KeysIn(mode), in, in_start, count, out, out_start);
  const Written counter = {kit.ElementsIn(mode, *fields.counter)};
  const Written pad = {kit.ElementsIn(mode, *fields.pad)};
  Node* sizes = kit.Or(job.sizes, InJob(kit, kit.ReadField(mode, *fields.used), offsetof(CipherJob, used)));
  kit.WriteField(mode, *fields.used,
                 kit.Call(kit.bulk().CryptCounter, job.in, job.out, job.keys, sizes, counter, pad));
}

Node* Counter(LibraryCallKit& kit, Node* mode, Node* in, Node* in_start, Node* count, Node* out,
              Node* out_start) {
  const CounterFields fields = {Provider(kit)};
  if (!fields.provider.is_known()) return kit.Decline(kOtherFields);
  CryptCounter(kit, fields, mode, in, in_start, count, out, out_start);
  return count;
}

// The fields of CipherCore, which does the buffering and padding for every mode but GCM.
struct Core {
  // Values of `mode_number`. ECB is 0.
  static constexpr int kChained = 1;
  static constexpr int kCounter = 5;

  Provider provider;
  const host::Field* buffer = provider.Field("CipherCore", "buffer", "[B");
  const host::Field* buffered = provider.Field("CipherCore", "buffered", "I");
  const host::Field* to_block_end = provider.Field("CipherCore", "diffBlocksize", "I");
  const host::Field* mode_number = provider.Field("CipherCore", "cipherMode", "I");
  const host::Field* decrypts = provider.Field("CipherCore", "decrypting", "Z");
  const host::Field* padding = provider.Field("CipherCore", "padding", "Lcom/sun/crypto/provider/Padding;");
  const host::Field* mode =
      provider.Field("CipherCore", "cipher", "Lcom/sun/crypto/provider/FeedbackCipher;");
};

// The arguments of CipherCore.update.
struct Piece {
  Node* core;
  Node* in;
  Node* in_start;
  Node* count;
  Node* out;
  Node* out_start;
};

// The block that CBC chains to. While its class is not loaded, no mode has one.
Node* PreviousBlock(LibraryCallKit& kit, const Core& fields, Node* mode) {
  const host::Field* field = kit.FindField(fields.provider.Class("CipherBlockChaining"), "r", "[B");
  if (field != nullptr) return kit.NotNull(kit.ReadField(kit.ExpectInstance(mode, *field->holder), *field));
  kit.Prefer({kit.Int(0)});
  return nullptr;
}

// The real method keeps decryption with padding, which holds a block back.
Node* UpdateBlocks(LibraryCallKit& kit, const Core& fields, const Piece& piece, Node* mode, Node* number) {
  static_assert(static_cast<int>(bulk::BlockMode::kDecryptChained) == 2 * Core::kChained + 1);
  Node* decrypts = kit.ReadField(piece.core, *fields.decrypts);
  Node* pads = kit.ToValue(!kit.IsNull(kit.ReadField(piece.core, *fields.padding)));
  kit.Prefer(kit.Equal(kit.And(decrypts, pads), kit.Int(0)));
  Node* used = kit.ReadField(piece.core, *fields.buffered);
  kit.Prefer(kit.Below(used, kit.Int(kBlockSize)), kAlmostAlways);
  Node* total = kit.Add(used, piece.count);
  const Job job = ExpectJob(kit, fields.provider.KeysIn(mode), piece.in, piece.in_start, piece.count,
                            piece.out, piece.out_start, WholeBlocks(kit, total));
  Node* buffer = kit.NotNull(kit.ReadField(piece.core, *fields.buffer));
  Node* previous = kit.If(
      kit.Equal(number, kit.Int(Core::kChained)), kEven, [&] { return PreviousBlock(kit, fields, mode); },
      [&] { return buffer; });
  Node* sizes = kit.Or(kit.Or(job.sizes, InJob(kit, used, offsetof(CipherJob, used))),
                       InJob(kit, kit.Add(kit.LShift(number, 1), decrypts), offsetof(CipherJob, mode)));
  kit.Call(kit.bulk().CryptBuffered, job.in, job.out, job.keys, sizes,
           Written{kit.Elements(previous, JavaKind::kByte)}, Written{kit.Elements(buffer, JavaKind::kByte)});
  kit.WriteField(piece.core, *fields.buffered, kit.And(total, kit.Int(kBlockSize - 1)));
  return WholeBlocks(kit, total);
}

// Counter mode buffers nothing.
Node* UpdateCounter(LibraryCallKit& kit, const Core& fields, const Piece& piece, Node* mode, Node* number) {
  const CounterFields counter = {Provider(kit)};
  kit.Prefer(counter.provider.is_known() ? kit.Equal(number, kit.Int(Core::kCounter))
                                         : Condition{kit.Int(0)});
  if (kit.is_dead()) return nullptr;
  CryptCounter(kit, counter, kit.ExpectInstance(mode, *counter.used->holder), piece.in, piece.in_start,
               piece.count, piece.out, piece.out_start);
  Node* beyond = kit.Sub(piece.count, kit.ReadField(piece.core, *fields.to_block_end));
  kit.WriteField(piece.core, *fields.to_block_end,
                 kit.Sub(kit.Int(kBlockSize), kit.And(beyond, kit.Int(kBlockSize - 1))));
  return piece.count;
}

// Cipher.update, with its buffering. The real method keeps the other modes, and work in place.
Node* Update(LibraryCallKit& kit, Node* core, Node* in, Node* in_start, Node* count, Node* out,
             Node* out_start) {
  const Core fields = {Provider(kit)};
  if (!fields.provider.is_known()) return kit.Decline(kOtherFields);
  const Piece piece = {core, in, in_start, count, out, out_start};
  kit.Prefer(!kit.Equal(in, out));
  Node* mode = kit.NotNull(kit.ReadField(core, *fields.mode));
  Node* number = kit.ReadField(core, *fields.mode_number);
  return kit.If(
      kit.Below(number, kit.Int(Core::kChained + 1)), kEven,
      [&] { return UpdateBlocks(kit, fields, piece, mode, number); },
      [&] { return UpdateCounter(kit, fields, piece, mode, number); });
}

Node* HashBytes(LibraryCallKit& kit, Node* data, Node* start, Node* count, Node* state, Node* subkey) {
  data = kit.NotNull(data);
  state = kit.NotNull(state);
  subkey = kit.NotNull(subkey);
  kit.ExpectInBounds({{kit.Min(kit.LoadRange(state), kit.LoadRange(subkey)), kit.Int(0), kit.Int(2)},
                      {kit.LoadRange(data), start, count}});
  return kit.Call(kit.bulk().Ghash, kit.Element(data, start, JavaKind::kByte), count,
                  Written{kit.Elements(state, JavaKind::kLong)}, kit.Elements(subkey, JavaKind::kLong));
}

Node* HashBlocks(LibraryCallKit& kit, Node* data, Node* start, Node* blocks, Node* state, Node* subkey) {
  kit.Expect(kit.Below(blocks, kit.Int(INT32_MAX / kBlockSize + 1)));
  return HashBytes(kit, data, start, kit.LShift(blocks, 4), state, subkey);
}

Node* HashLast(LibraryCallKit& kit, Node* hash, Node* data, Node* start, Node* count) {
  Provider provider(kit);
  const host::Field* state = provider.Field("GHASH", "state", "[J");
  const host::Field* subkey = provider.Field("GHASH", "subkeyHtbl", "[J");
  if (!provider.is_known()) return kit.Decline(kOtherFields);
  Node* words = kit.ReadField(hash, *state);
  HashBytes(kit, data, start, count, words, kit.ReadField(hash, *subkey));
  return count;
}

// Until the last piece of a message, GCM takes only whole blocks.
template <bool kIsLast>
Node* CountForGalois(LibraryCallKit& kit, Node* count) {
  return kIsLast ? count : WholeBlocks(kit, count);
}

template <bool kIsLast>
Node* GaloisCounter(LibraryCallKit& kit, Node* mode, Node* in, Node* in_start, Node* count, Node* out,
                    Node* out_start) {
  Provider provider(kit);
  const host::Field* counter = provider.Field("CounterMode", "counter", "[B");
  if (!provider.is_known()) return kit.Decline(kOtherFields);
  count = CountForGalois<kIsLast>(kit, count);
  const Job job = ExpectJob(kit, provider.KeysIn(mode), in, in_start, count, out, out_start);
  kit.Call(kit.bulk().CryptGalois, job.in, job.out, job.keys, job.sizes,
           Written{kit.ElementsIn(mode, *counter)});
  return count;
}

// Encrypts and hashes in one pass. The JDK's table for the subkey has room that only HotSpot's code uses, and
// the state goes there for the call, to make a bulk::GaloisHash.
template <bool kIsLast>
Node* Seal(LibraryCallKit& kit, Node* sealer, Node* in, Node* in_start, Node* count, Node* out,
           Node* out_start) {
  Provider provider(kit);
  const host::Field* mode_field =
      provider.Field("GaloisCounterMode$GCTRGHASH", "gctr", "Lcom/sun/crypto/provider/GCTR;");
  const host::Field* hash_field =
      provider.Field("GaloisCounterMode$GCTRGHASH", "ghash", "Lcom/sun/crypto/provider/GHASH;");
  const host::Field* counter = provider.Field("CounterMode", "counter", "[B");
  const host::Field* state_field = provider.Field("GHASH", "state", "[J");
  const host::Field* table_field = provider.Field("GHASH", "subkeyHtbl", "[J");
  if (!provider.is_known()) return kit.Decline(kOtherFields);
  count = CountForGalois<kIsLast>(kit, count);
  Node* mode = kit.NotNull(kit.ReadField(sealer, *mode_field));
  Node* hash = kit.NotNull(kit.ReadField(sealer, *hash_field));
  const Job job = ExpectJob(kit, provider.KeysIn(mode), in, in_start, count, out, out_start);
  const Written counter_block = {kit.ElementsIn(mode, *counter)};
  Node* state = kit.NotNull(kit.ReadField(hash, *state_field));
  Node* table = kit.NotNull(kit.ReadField(hash, *table_field));
  kit.ExpectInBounds(
      {{kit.LoadRange(state), kit.Int(0), kit.Int(2)}, {kit.LoadRange(table), kit.Int(2), kit.Int(2)}});
  const auto word = [&](Node* array, int index) {
    return kit.Element(array, kit.Int(index), JavaKind::kLong);
  };
  for (const int i : {0, 1}) kit.Write(word(table, 2 + i), kit.Read(word(state, i)));
  kit.Call(kit.bulk().SealGalois, job.in, job.out, job.keys, job.sizes, counter_block,
           Written{word(table, 0)});
  for (const int i : {0, 1}) kit.Write(word(state, i), kit.Read(word(table, 2 + i)));
  return count;
}

#define FATHOM_CIPHER(name) Holder{"com/sun/crypto/provider/" name, "cipher"}
#define FATHOM_MODE(name, function, id, method, block)        \
  FATHOM_CIPHER(name)                                         \
      .Expand<function>(id, method, "([BII[BI)I", "CallLeaf") \
      .Needs(host::CpuFeature::kAes)                          \
      .FallsBackOn(block)
#define FATHOM_SEAL(is_last, method)                                                               \
  FATHOM_MODE("GaloisCounterMode$GCTRGHASH", Seal<is_last>, "_galoisCounterMode_AESCrypt", method, \
              "_gctr_AESCrypt,_ghash_doFinal")                                                     \
      .Needs(host::CpuFeature::kCarrylessMultiply)

constexpr Intrinsic kRows[] = {
    FATHOM_CIPHER("AESCrypt")
        .Expand<OneBlock<&Routines::EncryptCodeBook>>("_aescrypt_encryptBlock", "implEncryptBlock",
                                                      "([BI[BI)V", "CallLeaf")
        .Needs(host::CpuFeature::kAes),
    FATHOM_CIPHER("AESCrypt")
        .Expand<OneBlock<&Routines::DecryptCodeBook>>("_aescrypt_decryptBlock", "implDecryptBlock",
                                                      "([BI[BI)V", "CallLeaf")
        .Needs(host::CpuFeature::kAes),
    FATHOM_MODE("ElectronicCodeBook", CodeBook<&Routines::EncryptCodeBook>,
                "_electronicCodeBook_encryptAESCrypt", "implECBEncrypt",
                "_aescrypt_encryptBlock,_cipherCore_update"),
    FATHOM_MODE("ElectronicCodeBook", CodeBook<&Routines::DecryptCodeBook>,
                "_electronicCodeBook_decryptAESCrypt", "implECBDecrypt",
                "_aescrypt_decryptBlock,_cipherCore_update"),
    FATHOM_MODE("CipherBlockChaining", Chaining<&Routines::EncryptChained>,
                "_cipherBlockChaining_encryptAESCrypt", "implEncrypt",
                "_aescrypt_encryptBlock,_cipherCore_update"),
    FATHOM_MODE("CipherBlockChaining", Chaining<&Routines::DecryptChained>,
                "_cipherBlockChaining_decryptAESCrypt", "implDecrypt",
                "_aescrypt_decryptBlock,_cipherCore_update"),
    FATHOM_MODE("CounterMode", Counter, "_counterMode_AESCrypt", "implCrypt",
                "_aescrypt_encryptBlock,_cipherCore_update"),
    FATHOM_MODE(
        "CipherCore", Update, "_cipherCore_update", "update",
        "_electronicCodeBook_encryptAESCrypt,_electronicCodeBook_decryptAESCrypt,_cipherBlockChaining_"
        "encryptAESCrypt,_cipherBlockChaining_decryptAESCrypt,_counterMode_AESCrypt"),
    FATHOM_MODE("GCTR", GaloisCounter<false>, "_gctr_AESCrypt", "update", "_counterMode_AESCrypt"),
    FATHOM_MODE("GCTR", GaloisCounter<true>, "_gctr_AESCrypt", "doFinal", "_counterMode_AESCrypt"),
    FATHOM_SEAL(false, "update"),
    FATHOM_SEAL(true, "doFinal"),
    FATHOM_CIPHER("GHASH")
        .Expand<HashBlocks>("_ghash_processBlocks", "processBlocks", "([BII[J[J)V", "CallLeaf")
        .Needs(host::CpuFeature::kCarrylessMultiply)
        .FallsBackOn("_ghash_doFinal,_galoisCounterMode_AESCrypt"),
    FATHOM_CIPHER("GHASH")
        .Expand<HashLast>("_ghash_doFinal", "doFinal", "([BII)I", "CallLeaf")
        .Needs(host::CpuFeature::kCarrylessMultiply)
        .FallsBackOn("_ghash_processBlocks"),
};

}  // namespace

Rows CipherRows() { return kRows; }

}  // namespace fathom::intrinsics
