// AES in ECB, CBC and counter mode, and GHASH. No branch or address in them depends on a key or a message.
#include <cstddef>

#include "intrinsics/families/families.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {
namespace {

using bulk::Routines;

constexpr int kBlockSize = 16;
constexpr absl::string_view kOtherFields = "AES is not loaded, or has other fields in this JDK";

// Finds the key schedule of an AESCrypt, or of the one that a mode wraps.
class Aes {
 public:
  explicit Aes(LibraryCallKit& kit)
      : kit_(kit),
        schedule_(kit.FindField(kit.BootClass("com/sun/crypto/provider/AESCrypt"), "K", "[I")),
        embedded_(kit.FindField(kit.target().holder, "embeddedCipher",
                                "Lcom/sun/crypto/provider/SymmetricCipher;")) {}

  bool is_known() const {
    return schedule_ != nullptr && (embedded_ != nullptr || kit_.target().holder == schedule_->holder);
  }

  // The same modes serve DES and the others, which take the real method.
  Node* KeysOf(Node* engine) const {
    if (embedded_ != nullptr) {
      engine = kit_.NotNull(kit_.ReadField(engine, *embedded_));
      if (kit_.is_dead()) return engine;
      kit_.Prefer(kit_.IsSubtype(kit_.LoadKlass(engine), kit_.Class(*schedule_->holder)));
      engine = kit_.Known(engine, kit_.types().Instance(schedule_->holder, ir::Nullness::kNotNull));
    }
    return kit_.NotNull(kit_.ReadField(engine, *schedule_));
  }

 private:
  LibraryCallKit& kit_;
  const host::Field* const schedule_;
  const host::Field* const embedded_;
};

// The operands that all the routines begin with.
struct Job {
  Place in;
  Written out;
  Place keys;
  // A bulk::CipherJob.
  Node* sizes;
};

Job ExpectJob(LibraryCallKit& kit, Node* keys, Node* in, Node* in_start, Node* count, Node* out,
              Node* out_start) {
  in = kit.NotNull(in);
  out = kit.NotNull(out);
  kit.ExpectInBounds({{kit.LoadRange(in), in_start, count}, {kit.LoadRange(out), out_start, count}});
  Node* key_words =
      kit.LShift(kit.Convert(kit.LoadRange(keys), Kind::kLong), 8 * offsetof(bulk::CipherJob, key_words));
  return {kit.Element(in, in_start, JavaKind::kByte),
          {kit.Element(out, out_start, JavaKind::kByte)},
          kit.Elements(keys, JavaKind::kInt),
          kit.Or(kit.Convert(count, Kind::kLong), key_words)};
}

// One of a mode's arrays, which its constructor made as long as a block.
Written BlockIn(LibraryCallKit& kit, Node* mode, const host::Field& field) {
  return {kit.Elements(kit.NotNull(kit.ReadField(mode, field)), JavaKind::kByte)};
}

template <auto kRoutine>
Node* CodeBook(LibraryCallKit& kit, Node* engine, Node* in, Node* in_start, Node* count, Node* out,
               Node* out_start) {
  const Aes aes(kit);
  if (!aes.is_known()) return kit.Decline(kOtherFields);
  const Job job = ExpectJob(kit, aes.KeysOf(engine), in, in_start, count, out, out_start);
  kit.Call(kit.bulk().*kRoutine, job.in, job.out, job.keys, job.sizes);
  return count;
}

template <auto kRoutine>
Node* OneBlock(LibraryCallKit& kit, Node* cipher, Node* in, Node* in_start, Node* out, Node* out_start) {
  return CodeBook<kRoutine>(kit, cipher, in, in_start, kit.Int(kBlockSize), out, out_start);
}

template <auto kRoutine>
Node* Chaining(LibraryCallKit& kit, Node* mode, Node* in, Node* in_start, Node* count, Node* out,
               Node* out_start) {
  const Aes aes(kit);
  const host::Field* previous = kit.FindField(kit.target().holder, "r", "[B");
  if (!aes.is_known() || previous == nullptr) return kit.Decline(kOtherFields);
  const Job job = ExpectJob(kit, aes.KeysOf(mode), in, in_start, count, out, out_start);
  kit.Call(kit.bulk().*kRoutine, job.in, job.out, job.keys, job.sizes, BlockIn(kit, mode, *previous));
  return count;
}

Node* Counter(LibraryCallKit& kit, Node* mode, Node* in, Node* in_start, Node* count, Node* out,
              Node* out_start) {
  const Aes aes(kit);
  const host::Field* counter = kit.FindField(kit.target().holder, "counter", "[B");
  const host::Field* pad = kit.FindField(kit.target().holder, "encryptedCounter", "[B");
  const host::Field* used = kit.FindField(kit.target().holder, "used", "I");
  if (!aes.is_known() || counter == nullptr || pad == nullptr || used == nullptr)
    return kit.Decline(kOtherFields);
  const Job job = ExpectJob(kit, aes.KeysOf(mode), in, in_start, count, out, out_start);
  const Written counter_block = BlockIn(kit, mode, *counter);
  const Written pad_block = BlockIn(kit, mode, *pad);
  Node* used_bits =
      kit.LShift(kit.Convert(kit.ReadField(mode, *used), Kind::kLong), 8 * offsetof(bulk::CipherJob, used));
  kit.WriteField(mode, *used,
                 kit.Call(kit.bulk().CryptCounter, job.in, job.out, job.keys, kit.Or(job.sizes, used_bits),
                          counter_block, pad_block));
  return count;
}

Node* Ghash(LibraryCallKit& kit, Node* data, Node* start, Node* blocks, Node* state, Node* subkey) {
  data = kit.NotNull(data);
  state = kit.NotNull(state);
  subkey = kit.NotNull(subkey);
  kit.ExpectInBounds({{kit.RShift(kit.Sub(kit.LoadRange(data), start), 4), kit.Int(0), blocks},
                      {kit.LoadRange(data), start, kit.Int(0)},
                      {kit.Min(kit.LoadRange(state), kit.LoadRange(subkey)), kit.Int(0), kit.Int(2)}});
  return kit.Call(kit.bulk().Ghash, kit.Element(data, start, JavaKind::kByte), blocks,
                  Written{kit.Elements(state, JavaKind::kLong)}, kit.Elements(subkey, JavaKind::kLong));
}

#define FATHOM_CIPHER(name) Holder{"com/sun/crypto/provider/" name, "cipher"}
#define FATHOM_MODE(name, function, id, method, block)        \
  FATHOM_CIPHER(name)                                         \
      .Expand<function>(id, method, "([BII[BI)I", "CallLeaf") \
      .Needs(host::CpuFeature::kAes)                          \
      .FallsBackOn(block)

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
                "_electronicCodeBook_encryptAESCrypt", "implECBEncrypt", "_aescrypt_encryptBlock"),
    FATHOM_MODE("ElectronicCodeBook", CodeBook<&Routines::DecryptCodeBook>,
                "_electronicCodeBook_decryptAESCrypt", "implECBDecrypt", "_aescrypt_decryptBlock"),
    FATHOM_MODE("CipherBlockChaining", Chaining<&Routines::EncryptChained>,
                "_cipherBlockChaining_encryptAESCrypt", "implEncrypt", "_aescrypt_encryptBlock"),
    FATHOM_MODE("CipherBlockChaining", Chaining<&Routines::DecryptChained>,
                "_cipherBlockChaining_decryptAESCrypt", "implDecrypt", "_aescrypt_decryptBlock"),
    FATHOM_MODE("CounterMode", Counter, "_counterMode_AESCrypt", "implCrypt", "_aescrypt_encryptBlock"),
    FATHOM_CIPHER("GHASH")
        .Expand<Ghash>("_ghash_processBlocks", "processBlocks", "([BII[J[J)V", "CallLeaf")
        .Needs(host::CpuFeature::kCarrylessMultiply),
};

}  // namespace

Rows CipherRows() { return kRows; }

}  // namespace fathom::intrinsics
