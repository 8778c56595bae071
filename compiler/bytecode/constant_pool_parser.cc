// The constant pool, in three passes: find the entries, check their references, check their text.
#include <utility>

#include "absl/strings/match.h"
#include "compiler/bytecode/class_file_parser.h"
#include "compiler/bytecode/modified_utf8.h"

namespace fathom::bytecode {
namespace {

constexpr int kLastVersionWithOverlongUtf8 = 47;

int FirstVersionWith(Tag tag) {
  if (tag == Tag::kDynamic) return kJava11Version;
  if (tag >= Tag::kModule) return kJava9Version;
  return tag >= Tag::kMethodHandle ? kJava7Version : kOldestVersion;
}

}  // namespace

void ClassFileParser::ParseConstantPool() {
  const int size = in_.U2();
  if (size == 0) return Malformed("Illegal constant pool size 0");
  std::vector<uint32_t> offsets(size);
  for (int index = 1; index < size; ++index) {
    offsets[index] = static_cast<uint32_t>(in_.position() - file_.bytes.data());
    const Tag tag{in_.U1()};
    SkipConstant(tag);
    if ((tag == Tag::kLong || tag == Tag::kDouble) && ++index == size) {
      Malformed("Invalid constant pool entry ", index - 1);
    }
    if (failed()) return;
  }
  file_.pool = ConstantPool(file_.bytes.data(), std::move(offsets));
  attribute_cache_.resize(size);

  for (int index = 1; index < size; ++index) CheckReferences(index);
  if (!options_.check_format || failed()) return;
  for (int index = 1; index < size; ++index) CheckConstantFormat(index);
}

void ClassFileParser::SkipConstant(Tag tag) {
  if (version() < FirstVersionWith(tag)) {
    return Malformed("Version ", version(), " does not support constant tag ", static_cast<int>(tag));
  }
  switch (tag) {
    case Tag::kUtf8: in_.Skip(in_.U2()); break;
    case Tag::kModule:
    case Tag::kPackage: has_module_constant_ = true; [[fallthrough]];
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType: in_.Skip(2); break;
    case Tag::kMethodHandle: in_.Skip(3); break;
    case Tag::kInteger:
    case Tag::kFloat:
    case Tag::kFieldref:
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
    case Tag::kNameAndType:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: in_.Skip(4); break;
    case Tag::kLong:
    case Tag::kDouble: in_.Skip(8); break;
    default: Malformed("Unknown constant tag ", static_cast<int>(tag));
  }
}

void ClassFileParser::CheckReferences(int index) {
  switch (pool_.tag(index)) {
    case Tag::kNameAndType: Expect(pool_.SecondIndex(index), Tag::kUtf8, "a descriptor"); [[fallthrough]];
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType: Expect(pool_.FirstIndex(index), Tag::kUtf8, "the text of a constant"); break;
    case Tag::kFieldref:
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
      Expect(pool_.FirstIndex(index), Tag::kClass, "a member's class");
      Expect(pool_.SecondIndex(index), Tag::kNameAndType, "a member's name and type");
      break;
    case Tag::kDynamic:
    case Tag::kInvokeDynamic:
      bootstrap_methods_needed_ = std::max<size_t>(bootstrap_methods_needed_, pool_.FirstIndex(index) + 1);
      Expect(pool_.SecondIndex(index), Tag::kNameAndType, "a dynamic name and type");
      break;
    case Tag::kMethodHandle: CheckMethodHandleReference(index); break;
    default: break;
  }
}

void ClassFileParser::CheckMethodHandleReference(int index) {
  using enum ReferenceKind;
  const auto [kind, member] = pool_.MethodHandleAt(index);
  if (kind < kGetField || kind > kInvokeInterface) {
    return Malformed("Bad method handle kind at constant pool index ", index);
  }
  const bool may_name_interface =
      (kind == kInvokeStatic || kind == kInvokeSpecial) && version() >= kJava8Version;
  if (may_name_interface && pool_.tag(member) == Tag::kInterfaceMethodref) return;
  const Tag method_tag = kind == kInvokeInterface ? Tag::kInterfaceMethodref : Tag::kMethodref;
  Expect(member, kind <= kPutStatic ? Tag::kFieldref : method_tag, "a method handle");
}

void ClassFileParser::CheckConstantFormat(int index) {
  const Tag tag = pool_.tag(index);
  switch (tag) {
    case Tag::kUtf8:
      if (!IsValidModifiedUtf8(pool_.Utf8At(index), version() <= kLastVersionWithOverlongUtf8)) {
        Malformed("Illegal UTF8 string in constant pool");
      }
      break;
    case Tag::kClass: {
      // An array's name is a descriptor, which later stages take apart.
      const absl::string_view name = pool_.ClassNameAt(index);
      if ((checks_names() || name.empty() || name[0] == '[') && !rules().IsClassName(name)) {
        Malformed("Illegal class name \"", name, "\"");
      }
      break;
    }
    case Tag::kNameAndType: {
      const auto [name, descriptor] = pool_.NameAndTypeAt(index);
      if (name.empty()) return Malformed("Illegal empty name at constant pool index ", index);
      return absl::StartsWith(descriptor, "(") ? CheckMethodFormat(name, descriptor)
                                               : CheckFieldFormat(name, descriptor);
    }
    case Tag::kFieldref:
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: {
      const auto [name, descriptor] = pool_.NameAndTypeAt(pool_.SecondIndex(index));
      if (absl::StartsWith(descriptor, "(") == (tag == Tag::kFieldref || tag == Tag::kDynamic)) {
        Malformed("Member \"", name, "\" has illegal signature \"", descriptor, "\"");
      }
      if (tag == Tag::kMethodref && absl::StartsWith(name, "<") && name != "<init>") {
        Malformed("Bad method name at constant pool index ", index);
      }
      break;
    }
    case Tag::kMethodHandle: {
      const auto [kind, member] = pool_.MethodHandleAt(index);
      if (kind <= ReferenceKind::kPutStatic || kind == ReferenceKind::kInvokeInterface) break;
      if ((pool_.MemberAt(member).name == "<init>") != (kind == ReferenceKind::kNewInvokeSpecial)) {
        Malformed("Bad method name for the method handle at constant pool index ", index);
      }
      break;
    }
    case Tag::kMethodType:
      if (!rules().IsMethodDescriptor(pool_.MethodTypeAt(index))) {
        Malformed("Illegal method type \"", pool_.MethodTypeAt(index), "\"");
      }
      break;
    default: break;
  }
}

}  // namespace fathom::bytecode
