// MD5, SHA-1, SHA-2 and SHA-3: one block, many blocks, and the padding that ends a message.
#include "intrinsics/families/families.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {
namespace {

using bulk::Routines;

struct Digest {
  absl::string_view class_name;
  absl::string_view state_descriptor;
  bool needs_sha;
  bulk::Routine<uint32_t(void*, const uint8_t*, uint32_t, uint32_t)> Routines::* compress;
  bulk::Routine<void(void*, uint8_t*, uint64_t, uint8_t*, uint32_t)> Routines::* finish;

  constexpr Holder holder() const { return {class_name, "digest"}; }
};

constexpr Digest kMd5 = {"sun/security/provider/MD5", "[I", false, &Routines::CompressMd5,
                         &Routines::FinishMd5};
constexpr Digest kSha1 = {"sun/security/provider/SHA", "[I", true, &Routines::CompressSha1,
                          &Routines::FinishSha1};
constexpr Digest kSha256 = {"sun/security/provider/SHA2", "[I", true, &Routines::CompressSha256,
                            &Routines::FinishSha256};
constexpr Digest kSha512 = {"sun/security/provider/SHA5", "[J", false, &Routines::CompressSha512,
                            &Routines::FinishSha512};
constexpr Digest kSha3 = {"sun/security/provider/SHA3", "[B", false, &Routines::CompressSha3, nullptr};
constexpr const Digest* kDigests[] = {&kSha256, &kSha1, &kMd5, &kSha512, &kSha3};

constexpr absl::string_view kOtherFields = "the digest has other fields in this JDK";

const host::Field* StateField(LibraryCallKit& kit, const Digest& digest) {
  return kit.FindField(kit.BootClass(digest.class_name), "state", digest.state_descriptor);
}

// The constructors give these arrays their lengths, which the routines rely on.
Written ArrayIn(LibraryCallKit& kit, Node* engine, const host::Field& field) {
  return {kit.Elements(kit.NotNull(kit.ReadField(engine, field)), KindOfDescriptor(field.descriptor[1]))};
}

template <const Digest& kDigest>
Node* Compress(LibraryCallKit& kit, Node* engine, Node* bytes, Node* start) {
  const host::Field* state = StateField(kit, kDigest);
  const host::Field* block_size = kit.FindField(kit.target().holder, "blockSize", "I");
  if (state == nullptr || block_size == nullptr) return kit.Decline(kOtherFields);
  Node* size = kit.ReadField(engine, *block_size);
  bytes = kit.NotNull(bytes);
  kit.ExpectInBounds({{kit.LoadRange(bytes), start, size}});
  return kit.Call(kit.bulk().*kDigest.compress, ArrayIn(kit, engine, *state),
                  kit.Element(bytes, start, JavaKind::kByte), size, size);
}

// Tests for each digest that is loaded. Any other takes the real method, which compresses block by block.
Node* CompressAnyOf(LibraryCallKit& kit, std::span<const Digest* const> digests, Node* engine,
                    const Place& data, Node* count, Node* block_size) {
  if (digests.empty()) {
    kit.Prefer({kit.Int(0)});
    return kit.Int(0);
  }
  const Digest& digest = *digests.front();
  const auto try_others = [&] {
    return CompressAnyOf(kit, digests.subspan(1), engine, data, count, block_size);
  };
  const host::Field* state = StateField(kit, digest);
  if (state == nullptr || (digest.needs_sha && !kit.graph().target().Has(host::CpuFeature::kSha)))
    return try_others();
  const auto compress = [&] {
    Node* typed = kit.Known(engine, kit.types().Instance(state->holder, ir::Nullness::kNotNull));
    return kit.Call(kit.bulk().*digest.compress, ArrayIn(kit, typed, *state), data, count, block_size);
  };
  return kit.If(kit.IsSubtype(kit.LoadKlass(engine), kit.Class(*state->holder)), kLikely, compress,
                try_others);
}

// `last` is where the last block may start.
Node* CompressBlocks(LibraryCallKit& kit, Node* engine, Node* bytes, Node* start, Node* last) {
  const host::Field* block_size = kit.FindField(kit.target().holder, "blockSize", "I");
  if (block_size == nullptr) return kit.Decline(kOtherFields);
  Node* size = kit.ReadField(engine, *block_size);
  Node* count = kit.Sub(kit.Add(last, size), start);
  bytes = kit.NotNull(bytes);
  kit.ExpectInBounds({{kit.LoadRange(bytes), start, count}});
  return kit.Add(
      start, CompressAnyOf(kit, kDigests, engine, kit.Element(bytes, start, JavaKind::kByte), count, size));
}

// The caller then marks the engine for a reset, so its counters need no update.
template <const Digest& kDigest>
Node* Finish(LibraryCallKit& kit, Node* engine, Node* out, Node* start) {
  const host::Class* klass = kit.target().holder;
  const host::Field* state = StateField(kit, kDigest);
  const host::Field* buffer = kit.FindField(klass, "buffer", "[B");
  const host::Field* total = kit.FindField(klass, "bytesProcessed", "J");
  const host::Field* digest_length = kit.FindField(klass, "digestLength", "I");
  if (state == nullptr || buffer == nullptr || total == nullptr || digest_length == nullptr)
    return kit.Decline(kOtherFields);
  Node* length = kit.ReadField(engine, *digest_length);
  out = kit.NotNull(out);
  kit.ExpectInBounds({{kit.LoadRange(out), start, length}});
  const Written words = ArrayIn(kit, engine, *state);
  const Written block = ArrayIn(kit, engine, *buffer);
  return kit.Call(kit.bulk().*kDigest.finish, words, block, kit.ReadField(engine, *total),
                  Written{kit.Element(out, start, JavaKind::kByte)}, length);
}

template <const Digest& kDigest>
consteval Intrinsic OnItsProcessors(Intrinsic row) {
  return kDigest.needs_sha ? row.Needs(host::CpuFeature::kSha) : row;
}

#define FATHOM_COMPRESS(digest, prefix)                                                            \
  OnItsProcessors<digest>(                                                                         \
      digest.holder()                                                                              \
          .Expand<Compress<digest>>(prefix "_implCompress", "implCompress0", "([BI)V", "CallLeaf") \
          .FallsBackOn("_digestBase_implCompressMB," prefix "_implDigest"))
#define FATHOM_FINISH(digest, prefix)                                                       \
  OnItsProcessors<digest>(                                                                  \
      digest.holder()                                                                       \
          .Expand<Finish<digest>>(prefix "_implDigest", "implDigest", "([BI)V", "CallLeaf") \
          .FallsBackOn(prefix "_implCompress"))

constexpr Intrinsic kRows[] = {
    FATHOM_COMPRESS(kMd5, "_md5"),
    FATHOM_FINISH(kMd5, "_md5"),
    FATHOM_COMPRESS(kSha1, "_sha"),
    FATHOM_FINISH(kSha1, "_sha"),
    FATHOM_COMPRESS(kSha256, "_sha2"),
    FATHOM_FINISH(kSha256, "_sha2"),
    FATHOM_COMPRESS(kSha512, "_sha5"),
    FATHOM_FINISH(kSha512, "_sha5"),
    kSha3.holder()
        .Expand<Compress<kSha3>>("_sha3_implCompress", "implCompress0", "([BI)V", "CallLeaf")
        .FallsBackOn("_digestBase_implCompressMB"),
    Holder{"sun/security/provider/DigestBase", "digest"}
        .Expand<CompressBlocks>("_digestBase_implCompressMB", "implCompressMultiBlock0", "([BII)I",
                                "SubTypeCheck CallLeaf")
        .FallsBackOn(
            "_md5_implCompress,_sha_implCompress,_sha2_implCompress,_sha5_implCompress,_sha3_implCompress"),
};

}  // namespace

Rows DigestRows() { return kRows; }

}  // namespace fathom::intrinsics
