#include "compiler/bytecode/class_file.h"

#include <utility>

#include "compiler/bytecode/class_file_parser.h"

namespace fathom::bytecode {
namespace {

template <typename Member>
const Member* Find(const std::vector<Member>& members, absl::string_view name, absl::string_view descriptor) {
  for (const Member& member : members) {
    if (member.name == name && member.descriptor == descriptor) return &member;
  }
  return nullptr;
}

}  // namespace

int Code::LineAt(int bci) const {
  // The table is in no order. As in HotSpot, the first exact entry wins, and otherwise the last nearest.
  const LineNumber* nearest = nullptr;
  for (const LineNumber& entry : line_numbers) {
    if (entry.start_bci == bci) return entry.line;
    if (entry.start_bci < bci && (nearest == nullptr || entry.start_bci >= nearest->start_bci)) {
      nearest = &entry;
    }
  }
  return nearest == nullptr ? -1 : int{nearest->line};
}

absl::string_view Code::LocalNameAt(int slot, int bci) const {
  for (const LocalVariable& variable : local_variables) {
    if (variable.slot == slot && variable.start_bci <= bci && bci <= variable.start_bci + variable.length) {
      return pool->Utf8At(variable.name);
    }
  }
  return {};
}

absl::StatusOr<std::unique_ptr<ClassFile>> ClassFile::Parse(std::vector<uint8_t> bytes,
                                                            const ParseOptions& options) {
  absl::StatusOr<std::unique_ptr<ClassFile>> file = ParseInPlace(bytes, options);
  if (file.ok()) (*file)->storage.push_back(std::move(bytes));
  return file;
}

absl::StatusOr<std::unique_ptr<ClassFile>> ClassFile::ParseInPlace(Bytes bytes, const ParseOptions& options) {
  auto file = std::make_unique<ClassFile>();
  file->bytes = bytes;
  if (absl::Status status = ClassFileParser(*file, options).Parse(); !status.ok()) return status;
  return file;
}

const FieldInfo* ClassFile::FindField(absl::string_view field_name, absl::string_view descriptor) const {
  return Find(fields, field_name, descriptor);
}

const MethodInfo* ClassFile::FindMethod(absl::string_view method_name, absl::string_view descriptor) const {
  return Find(methods, method_name, descriptor);
}

}  // namespace fathom::bytecode
