// Checksums and Base64.
#include "intrinsics/families/families.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {
namespace {

using Checksum = bulk::Routine<uint32_t(uint32_t, const uint8_t*, uint32_t)> bulk::Routines::*;

// CRC32C passes where a run ends, and the others how long it is.
template <Checksum kChecksum>
Node* CountOf(LibraryCallKit& kit, Node* start, Node* extent) {
  return kChecksum == &bulk::Routines::Crc32c ? kit.Sub(extent, start) : extent;
}

template <Checksum kChecksum>
Node* UpdateBytes(LibraryCallKit& kit, Node* sum, Node* bytes, Node* start, Node* extent) {
  Node* count = CountOf<kChecksum>(kit, start, extent);
  bytes = kit.NotNull(bytes);
  kit.ExpectInBounds({{kit.LoadRange(bytes), start, count}});
  return kit.Call(kit.bulk().*kChecksum, sum, kit.Element(bytes, start, JavaKind::kByte), count);
}

template <Checksum kChecksum>
Node* UpdateBuffer(LibraryCallKit& kit, Node* sum, Node* address, Node* start, Node* extent) {
  return kit.Call(kit.bulk().*kChecksum, sum, kit.Add(address, kit.Convert(start, Kind::kLong)),
                  CountOf<kChecksum>(kit, start, extent));
}

constexpr host::Symbol kCrcSymbol = {"Crc32OfBytes", bulk::kCrc32OfBytes.data()};

Node* UpdateCrc32(LibraryCallKit& kit, Node* crc, Node* byte) {
  Node* state = kit.Xor(crc, kit.Int(-1));
  Place entry =
      LibraryCallKit::Immutable(kit.Pure(Op::kSymbol, Kind::kLong, {}, &kCrcSymbol), 0, JavaKind::kInt);
  entry.index = kit.And(kit.Xor(state, byte), kit.Int(0xff));
  entry.access.scale = 2;
  return kit.Xor(kit.Xor(kit.Read(entry), kit.URShift(state, 8)), kit.Int(-1));
}

// Unlike its sibling, the bytecode of CRC32C.update(int) is a lookup; this is one instruction.
Node* UpdateCrc32c(LibraryCallKit& kit, Node* checksum, Node* byte) {
  const host::Field* crc = kit.FindField(kit.target().holder, "crc", "I");
  if (crc == nullptr) return kit.Decline("CRC32C has other fields in this JDK");
  kit.WriteField(checksum, *crc,
                 kit.Pure(Op::kCrc32c, Kind::kInt, {byte, kit.ReadField(checksum, *crc)}, JavaKind::kByte));
  return nullptr;
}

// The operands of a Base64 routine. It checks the target's room itself.
struct Base64Job {
  Place source;
  Node* count;
  Written target;
  Node* room;
};

Base64Job ExpectJob(LibraryCallKit& kit, Node* source, Node* start, Node* end, Node* target,
                    Node* target_index) {
  source = kit.NotNull(source);
  target = kit.NotNull(target);
  Node* count = kit.Sub(end, start);
  Node* room = kit.Sub(kit.LoadRange(target), target_index);
  // Work in place could not be repeated by the real method.
  kit.Prefer(!kit.Equal(source, target), kAlmostAlways);
  kit.ExpectInBounds({{kit.LoadRange(source), start, count}, {kit.LoadRange(target), target_index, room}});
  return {kit.Element(source, start, JavaKind::kByte),
          count,
          {kit.Element(target, target_index, JavaKind::kByte)},
          room};
}

Node* Succeeding(LibraryCallKit& kit, Node* written) {
  kit.Prefer(!kit.Less(written, kit.Int(0)), kAlmostAlways);
  return written;
}

Node* EncodeBlock(LibraryCallKit& kit, Node* /*encoder*/, Node* source, Node* start, Node* end, Node* target,
                  Node* target_index, Node* is_url) {
  const Base64Job job = ExpectJob(kit, source, start, end, target, target_index);
  return Succeeding(kit, kit.Call(kit.bulk().EncodeBase64, job.source, job.count, job.target, job.room,
                                  is_url, kit.Int(0)));
}

Node* DecodeBlock(LibraryCallKit& kit, Node* /*decoder*/, Node* source, Node* start, Node* end, Node* target,
                  Node* target_index, Node* is_url, Node* /*is_mime*/) {
  const Base64Job job = ExpectJob(kit, source, start, end, target, target_index);
  return kit.Call(kit.bulk().DecodeBase64Groups, job.source, job.count, job.target, job.room, is_url);
}

// The whole of an encoding without line breaks, so that its tail and padding are vector code too.
Node* Encode(LibraryCallKit& kit, Node* encoder, Node* source, Node* start, Node* end, Node* target) {
  const host::Field* line_length = kit.FindField(kit.target().holder, "linemax", "I");
  const host::Field* is_url = kit.FindField(kit.target().holder, "isURL", "Z");
  const host::Field* pads = kit.FindField(kit.target().holder, "doPadding", "Z");
  if (line_length == nullptr || is_url == nullptr || pads == nullptr) {
    return kit.Decline("Encoder has other fields in this JDK");
  }
  kit.Prefer(kit.Less(kit.ReadField(encoder, *line_length), kit.Int(0)));
  const Base64Job job = ExpectJob(kit, source, start, end, target, kit.Int(0));
  return Succeeding(kit, kit.Call(kit.bulk().EncodeBase64, job.source, job.count, job.target, job.room,
                                  kit.ReadField(encoder, *is_url), kit.ReadField(encoder, *pads)));
}

// The real method deals with line breaks and with errors.
Node* Decode(LibraryCallKit& kit, Node* decoder, Node* source, Node* start, Node* end, Node* target) {
  const host::Field* is_mime = kit.FindField(kit.target().holder, "isMIME", "Z");
  const host::Field* is_url = kit.FindField(kit.target().holder, "isURL", "Z");
  if (is_mime == nullptr || is_url == nullptr) return kit.Decline("Decoder has other fields in this JDK");
  kit.Prefer(kit.Equal(kit.ReadField(decoder, *is_mime), kit.Int(0)));
  const Base64Job job = ExpectJob(kit, source, start, end, target, kit.Int(0));
  return Succeeding(kit, kit.Call(kit.bulk().DecodeBase64, job.source, job.count, job.target, job.room,
                                  kit.ReadField(decoder, *is_url)));
}

constexpr Holder kCrc32 = {"java/util/zip/CRC32", "checksum"};
constexpr Holder kCrc32c = {"java/util/zip/CRC32C", "checksum"};
constexpr Holder kAdler32 = {"java/util/zip/Adler32", "checksum"};
constexpr Holder kEncoder = {"java/util/Base64$Encoder", "base64"};
constexpr Holder kDecoder = {"java/util/Base64$Decoder", "base64"};
constexpr auto kClmul = host::CpuFeature::kCarrylessMultiply;

using bulk::Routines;

constexpr Intrinsic kRows[] = {
    kCrc32.Expand<UpdateCrc32>("_updateCRC32", "update", "(II)I", "LoadI XorI"),
    kCrc32.Expand<UpdateBytes<&Routines::Crc32>>("_updateBytesCRC32", "updateBytes0", "(I[BII)I", "CallLeaf")
        .Needs(kClmul),
    kCrc32
        .Expand<UpdateBuffer<&Routines::Crc32>>("_updateByteBufferCRC32", "updateByteBuffer0", "(IJII)I",
                                                "CallLeaf")
        .Needs(kClmul),
    kCrc32c.Expand<UpdateCrc32c>("_updateCRC32C", "update", "(I)V", "Crc32cI"),
    kCrc32c
        .Expand<UpdateBytes<&Routines::Crc32c>>("_updateBytesCRC32C", "updateBytes", "(I[BII)I", "CallLeaf")
        .Needs(kClmul),
    kCrc32c
        .Expand<UpdateBuffer<&Routines::Crc32c>>("_updateDirectByteBufferCRC32C", "updateDirectByteBuffer",
                                                 "(IJII)I", "CallLeaf")
        .Needs(kClmul),
    kAdler32.Expand<UpdateBytes<&Routines::Adler32>>("_updateBytesAdler32", "updateBytes", "(I[BII)I",
                                                     "CallLeaf"),
    kAdler32.Expand<UpdateBuffer<&Routines::Adler32>>("_updateByteBufferAdler32", "updateByteBuffer",
                                                      "(IJII)I", "CallLeaf"),
    kEncoder.Expand<EncodeBlock>("_base64_encodeBlock", "encodeBlock", "([BII[BIZ)V", "CallLeaf"),
    kDecoder.Expand<DecodeBlock>("_base64_decodeBlock", "decodeBlock", "([BII[BIZZ)I", "CallLeaf"),
    kEncoder.Expand<Encode>("_base64_encode", "encode0", "([BII[B)I", "CallLeaf")
        .FallsBackOn("_base64_encodeBlock"),
    kDecoder.Expand<Decode>("_base64_decode", "decode0", "([BII[B)I", "CallLeaf")
        .FallsBackOn("_base64_decodeBlock"),
};

}  // namespace

Rows EncodingRows() { return kRows; }

}  // namespace fathom::intrinsics
