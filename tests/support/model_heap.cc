#include "tests/support/model_heap.h"

#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/ir/evaluator.h"

namespace fathom::test {

int64_t ModelHeap::New(const host::Class& klass, int32_t length) {
  const size_t size = klass.is_array() ? length * SizeOf(klass.element_kind) : klass.instance_size;
  objects_.push_back({&klass, length, std::vector<uint8_t>(size)});
  return static_cast<int64_t>(objects_.size());
}

int64_t ModelHeap::Constant(const host::Object& object) {
  if (constants_.contains(&object)) return constants_[&object];
  const int64_t reference = constants_[&object] = New(*object.klass, object.length);
  const std::vector<Slot> slots = SlotsOf(reference);
  for (size_t i = 0; i < slots.size(); ++i) {
    const auto value = object.klass->is_array()
                           ? graph_.host().ReadElement(object, static_cast<int32_t>(i))
                           : graph_.host().ReadField(object, *object.klass->instance_fields[i]);
    if (value.has_value()) {
      Write(reference, slots[i].offset, slots[i].kind,
            value->object != nullptr ? Constant(*value->object) : value->bits);
    }
  }
  return reference;
}

bool ModelHeap::Contains(int64_t reference, int64_t offset, JavaKind kind) {
  return reference != 0 && offset >= 0 && offset + SizeOf(kind) <= std::ssize((*this)[reference].bytes);
}

int64_t ModelHeap::Read(int64_t reference, int64_t offset, JavaKind kind) {
  int64_t bits = 0;
  std::memcpy(&bits, &(*this)[reference].bytes[offset], SizeOf(kind));
  return ir::NarrowTo(kind, bits);
}

void ModelHeap::Write(int64_t reference, int64_t offset, JavaKind kind, int64_t bits) {
  std::memcpy(&(*this)[reference].bytes[offset], &bits, SizeOf(kind));
}

std::vector<ModelHeap::Slot> ModelHeap::SlotsOf(int64_t reference) {
  const Object& object = (*this)[reference];
  std::vector<Slot> slots;
  for (int64_t i = 0; i < object.length; ++i) {
    slots.push_back({i * SizeOf(object.klass->element_kind), object.klass->element_kind});
  }
  for (const host::Field* field : object.klass->instance_fields) {
    slots.push_back({field->offset, field->kind});
  }
  return slots;
}

std::string ModelHeap::Describe(ir::Kind kind, int64_t bits, std::map<int64_t, size_t>& numbers) {
  if (IsFloating(kind)) {
    const double value = FloatingValue(kind, bits);
    return std::isnan(value) ? "nan" : absl::StrFormat("%.17g", value);
  }
  if (kind == ir::Kind::kMeta) {
    return bits != 0 ? std::string(reinterpret_cast<const host::Class*>(bits)->name) : "noclass";
  }
  if (kind != ir::Kind::kRef) return absl::StrCat(bits);
  if (bits == 0) return "null";
  const auto [number, is_new] = numbers.emplace(bits, numbers.size());
  if (!is_new) return absl::StrCat("#", number->second);
  std::string text = absl::StrCat((*this)[bits].klass->name, std::string((*this)[bits].locks, '*'), "{");
  for (const auto [offset, held] : SlotsOf(bits)) {
    const char* separator = text.back() == '{' ? "" : ", ";
    absl::StrAppend(&text, separator, Describe(ir::KindOf(held), Read(bits, offset, held), numbers));
  }
  return text + "}";
}

}  // namespace fathom::test
