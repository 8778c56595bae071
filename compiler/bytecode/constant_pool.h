// A class file's constants, decoded on demand from its bytes.
//
// The parser has checked the references between entries. An accessor expects an entry of its own kind.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "compiler/bytecode/big_endian.h"

namespace fathom::bytecode {

enum class Tag : uint8_t {
  kInvalid = 0,  // Entry 0, the second half of a long or double, and any index out of range.
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldref = 9,
  kMethodref = 10,
  kInterfaceMethodref = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

// What a method handle does.
enum class ReferenceKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

struct NameAndType {
  absl::string_view name;
  absl::string_view descriptor;
};

struct MemberRef {
  int class_index;
  absl::string_view class_name;
  absl::string_view name;
  absl::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind;
  int member_index;
};

struct DynamicRef {
  // Into ClassFile::bootstrap_methods.
  int bootstrap_index;
  absl::string_view name;
  absl::string_view descriptor;
};

class ConstantPool {
 public:
  ConstantPool() = default;
  // `offsets` locates each entry's tag in `file`, and is 0 where there is no entry.
  ConstantPool(const uint8_t* file, std::vector<uint32_t> offsets)
      : file_(file), offsets_(std::move(offsets)) {}

  int size() const { return static_cast<int>(offsets_.size()); }

  Tag tag(int index) const {
    const bool exists = static_cast<size_t>(index) < offsets_.size() && offsets_[index] != 0;
    return exists ? Tag{file_[offsets_[index]]} : Tag::kInvalid;
  }

  absl::string_view Utf8At(int index) const {
    return {reinterpret_cast<const char*>(Payload(index) + 2), ReadU2(Payload(index))};
  }
  // The bits of an Integer or Float, and of a Long or Double.
  int32_t IntAt(int index) const { return ReadS4(Payload(index)); }
  int64_t LongAt(int index) const {
    return static_cast<int64_t>(uint64_t{ReadU4(Payload(index))} << 32 | ReadU4(Payload(index) + 4));
  }
  float FloatAt(int index) const { return std::bit_cast<float>(IntAt(index)); }
  double DoubleAt(int index) const { return std::bit_cast<double>(LongAt(index)); }

  absl::string_view ClassNameAt(int index) const { return Utf8At(FirstIndex(index)); }
  absl::string_view StringAt(int index) const { return Utf8At(FirstIndex(index)); }
  absl::string_view MethodTypeAt(int index) const { return Utf8At(FirstIndex(index)); }

  NameAndType NameAndTypeAt(int index) const {
    return {Utf8At(FirstIndex(index)), Utf8At(SecondIndex(index))};
  }

  // A Fieldref, Methodref or InterfaceMethodref.
  MemberRef MemberAt(int index) const {
    const auto [name, descriptor] = NameAndTypeAt(SecondIndex(index));
    return {FirstIndex(index), ClassNameAt(FirstIndex(index)), name, descriptor};
  }

  MethodHandleRef MethodHandleAt(int index) const {
    return {ReferenceKind{Payload(index)[0]}, ReadU2(Payload(index) + 1)};
  }

  // A Dynamic or InvokeDynamic.
  DynamicRef DynamicAt(int index) const {
    const auto [name, descriptor] = NameAndTypeAt(SecondIndex(index));
    return {FirstIndex(index), name, descriptor};
  }

  // Of a member reference or a dynamic entry alike.
  absl::string_view DescriptorAt(int index) const { return Utf8At(SecondIndex(SecondIndex(index))); }

  // The raw 16-bit operands of an entry that refers to others.
  int FirstIndex(int index) const { return ReadU2(Payload(index)); }
  int SecondIndex(int index) const { return ReadU2(Payload(index) + 2); }

 private:
  const uint8_t* Payload(int index) const { return file_ + offsets_[index] + 1; }

  const uint8_t* file_ = nullptr;
  std::vector<uint32_t> offsets_;
};

}  // namespace fathom::bytecode
