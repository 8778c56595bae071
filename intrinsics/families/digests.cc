// MD5, SHA-1, SHA-2 and SHA-3: one block, many blocks, a piece of a message, and the padding that ends it.
#include "intrinsics/families/families.h"
#include "intrinsics/short_vector.h"

namespace fathom::intrinsics {
namespace {

using bulk::Routines;

struct Digest {
  absl::string_view class_name;
  absl::string_view state_descriptor;
  bool needs_sha;
  bulk::Routine<uint32_t(void*, const uint8_t*, uint32_t, uint32_t)> Routines::* compress;
  bulk::Routine<void(void*, uint8_t*, int64_t, const uint8_t*, uint32_t, const void*)> Routines::* absorb;
  bulk::Routine<void(void*, uint8_t*, uint64_t, uint8_t*, uint32_t)> Routines::* finish;

  constexpr Holder holder() const { return {class_name, "digest"}; }
};

constexpr Digest kMd5 = {
    "sun/security/provider/MD5", "[I", false, &Routines::CompressMd5, &Routines::AbsorbMd5,
    &Routines::FinishMd5};
constexpr Digest kSha1 = {
    "sun/security/provider/SHA", "[I", true, &Routines::CompressSha1, &Routines::AbsorbSha1,
    &Routines::FinishSha1};
constexpr Digest kSha256 = {
    "sun/security/provider/SHA2", "[I", true, &Routines::CompressSha256, &Routines::AbsorbSha256,
    &Routines::FinishSha256};
constexpr Digest kSha512 = {
    "sun/security/provider/SHA5", "[J", false, &Routines::CompressSha512, &Routines::AbsorbSha512,
    &Routines::FinishSha512};
constexpr Digest kSha3 = {"sun/security/provider/SHA3", "[B",    false,
                          &Routines::CompressSha3,      nullptr, nullptr};
// SHA-3 comes last, since it has no routine that absorbs.
constexpr const Digest* kDigests[] = {&kSha256, &kSha1, &kMd5, &kSha512, &kSha3};

constexpr absl::string_view kOtherFields = "the digest has other fields in this JDK";

const host::Field* StateField(LibraryCallKit& kit, const Digest& digest) {
  return kit.FindField(kit.BootClass(digest.class_name), "state", digest.state_descriptor);
}

// The constructors give these arrays their lengths, which the routines rely on.
Written ArrayIn(LibraryCallKit& kit, Node* engine, const host::Field& field) {
  return {kit.ElementsIn(engine, field)};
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

using DigestPath = absl::FunctionRef<Node*(const Digest&, Node* engine, const host::Field& state)>;

// Tests for each digest that is loaded. Any other takes the real method.
Node* ForAnyOf(LibraryCallKit& kit, std::span<const Digest* const> digests, Node* engine, DigestPath path) {
  if (digests.empty()) {
    kit.Prefer({kit.Int(0)});
    return nullptr;
  }
  const Digest& digest = *digests.front();
  const auto try_others = [&] { return ForAnyOf(kit, digests.subspan(1), engine, path); };
  const host::Field* state = StateField(kit, digest);
  if (state == nullptr || (digest.needs_sha && !kit.graph().target().Has(host::CpuFeature::kSha))) {
    return try_others();
  }
  const auto take_path = [&] {
    return path(digest, kit.Known(engine, kit.types().Instance(state->holder, ir::Nullness::kNotNull)),
                *state);
  };
  return kit.If(kit.IsSubtype(kit.LoadKlass(engine), kit.Class(*state->holder)), kLikely, take_path,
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
  return ForAnyOf(kit, kDigests, engine, [&](const Digest& digest, Node* typed, const host::Field& state) {
    return kit.Add(start, kit.Call(kit.bulk().*digest.compress, ArrayIn(kit, typed, state),
                                   kit.Element(bytes, start, JavaKind::kByte), count, size));
  });
}

// MD5 takes the first four words. The SHA-2 classes have a field for theirs.
constexpr uint32_t kInitialWords[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
constexpr host::Symbol kInitialSymbol = {"InitialWords", kInitialWords};

Place InitialState(LibraryCallKit& kit, Node* engine, const host::Field& state) {
  const host::Field* field = kit.FindField(state.holder, "initialHashes", state.descriptor);
  if (field != nullptr) return kit.ElementsIn(engine, *field);
  if (state.holder->name != kMd5.class_name && state.holder->name != kSha1.class_name) {
    kit.Prefer({kit.Int(0)});
  }
  return LibraryCallKit::Immutable(kit.Pure(Op::kSymbol, Kind::kLong, {}, &kInitialSymbol), 0,
                                   JavaKind::kInt);
}

// Only the JDK's own rounds leave a schedule behind, and only the real method wipes it for the next message.
void PreferWipedSchedule(LibraryCallKit& kit, Node* engine, const host::Field& state, Node* total) {
  const host::Field* schedule = kit.FindField(state.holder, "W", state.descriptor);
  if (schedule == nullptr) return;
  const JavaKind word = KindOfDescriptor(state.descriptor[1]);
  Node* is_used = kit.UnlessNull(kit.ReadField(engine, *schedule), kit.Int(0), [&](Node* words) {
    Node* last = kit.Read(kit.Element(words, kit.Sub(kit.LoadRange(words), kit.Int(1)), word));
    return kit.ToValue(!kit.Equal(last, kit.Zero(last->kind())));
  });
  kit.Prefer(kit.Equal(kit.And(is_used, kit.ToValue(kit.Less(total, kit.Long(0)))), kit.Int(0)),
             kAlmostAlways);
}

// The reset that a finished message has left pending, the buffering and the blocks, in one call.
Node* Update(LibraryCallKit& kit, Node* engine, Node* bytes, Node* start, Node* count) {
  const host::Class* klass = kit.target().holder;
  const host::Field* buffer = kit.FindField(klass, "buffer", "[B");
  const host::Field* buffered = kit.FindField(klass, "bufOfs", "I");
  const host::Field* block_size = kit.FindField(klass, "blockSize", "I");
  const host::Field* processed = kit.FindField(klass, "bytesProcessed", "J");
  if (buffer == nullptr || buffered == nullptr || block_size == nullptr || processed == nullptr) {
    return kit.Decline(kOtherFields);
  }
  const host::Class* sha3 = kit.BootClass(kSha3.class_name);
  const host::Class* known = engine->type()->klass;
  if (sha3 != nullptr && known != nullptr && known->IsSubtypeOf(*sha3)) {
    return kit.Decline("SHA-3 buffers in its own way");
  }
  bytes = kit.NotNull(bytes);
  kit.ExpectInBounds({{kit.LoadRange(bytes), start, count}});
  if (kit.is_dead()) return nullptr;
  Node* total = kit.ReadField(engine, *processed);
  ForAnyOf(kit, std::span(kDigests).first(std::size(kDigests) - 1), engine,
           [&](const Digest& digest, Node* typed, const host::Field& state) {
             PreferWipedSchedule(kit, typed, state, total);
             const Place initial = InitialState(kit, typed, state);
             const Written words = ArrayIn(kit, typed, state);
             return kit.Call(kit.bulk().*digest.absorb, words, ArrayIn(kit, typed, *buffer), total,
                             kit.Element(bytes, start, JavaKind::kByte), count, initial);
           });
  Node* new_total = kit.Add(kit.Max(total, kit.Long(0)), kit.Convert(count, Kind::kLong));
  kit.WriteField(engine, *processed, new_total);
  kit.WriteField(
      engine, *buffered,
      kit.And(kit.Convert(new_total, Kind::kInt), kit.Sub(kit.ReadField(engine, *block_size), kit.Int(1))));
  return nullptr;
}

// As the JDK promises, only the first array's length decides what runs.
Node* IsEqual(LibraryCallKit& kit, Node* first, Node* second) {
  const int lanes = ShortLanes(kit, JavaKind::kByte, Reach::kReadsArrays);
  if (lanes == 0) return kit.Decline("it has only an inline path");
  Node* is_same = kit.ToValue(kit.Equal(first, second));
  return kit.UnlessNull(first, is_same, [&](Node* lhs) {
    return kit.UnlessNull(second, kit.Int(0), [&](Node* rhs) {
      kit.Prefer(kit.Below(kit.LoadRange(lhs), kit.Int(lanes + 1)));
      if (kit.is_dead()) return is_same;
      ShortVector vector(kit, lanes, kit.Min(kit.LoadRange(lhs), kit.LoadRange(rhs)));
      Node* differences = vector.LanesThatDiffer(vector.Read(kit.Elements(lhs, JavaKind::kByte)),
                                                 vector.Read(kit.Elements(rhs, JavaKind::kByte)));
      Node* lengths = kit.Convert(kit.Xor(kit.LoadRange(lhs), kit.LoadRange(rhs)), Kind::kLong);
      return kit.ToValue(kit.Equal(kit.Or(differences, lengths), kit.Long(0)));
    });
  });
}

// The caller then marks the engine for a reset, so its counters need no update.
template <const Digest& kDigest>
Node* Finish(LibraryCallKit& kit, Node* engine, Node* out, Node* start) {
  const host::Class* klass = kit.target().holder;
  const host::Field* state = StateField(kit, kDigest);
  const host::Field* buffer = kit.FindField(klass, "buffer", "[B");
  const host::Field* total = kit.FindField(klass, "bytesProcessed", "J");
  const host::Field* digest_length = kit.FindField(klass, "digestLength", "I");
  if (state == nullptr || buffer == nullptr || total == nullptr || digest_length == nullptr) {
    return kit.Decline(kOtherFields);
  }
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
          .FallsBackOn("_digestBase_implCompressMB,_digestBase_engineUpdate," prefix "_implDigest"))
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
    Holder{"sun/security/provider/DigestBase", "digest"}
        .Expand<Update>("_digestBase_engineUpdate", "engineUpdate", "([BII)V", "SubTypeCheck CallLeaf")
        .FallsBackOn("_digestBase_implCompressMB"),
    Holder{"java/security/MessageDigest", "digest"}
        .Expand<IsEqual>("_digest_isEqual", "isEqual", "([B[B)Z", "VectorMaskCmp")
        .OptimizingOnly(),
};

}  // namespace

Rows DigestRows() { return kRows; }

}  // namespace fathom::intrinsics
