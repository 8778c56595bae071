#include "runtime/classes/field_layout.h"

#include <algorithm>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "runtime/heap/metadata_space.h"

namespace fathom::vm {
namespace {

using Fields = absl::InlinedVector<Field*, 32>;

// What keeps the fields of a @Contended class off its neighbour's cache lines.
constexpr uint32_t kContentionPadding = 128;

uint32_t SizeOfField(const Field* field) { return 1U << SizeLog2(field->kind); }
bool IsReference(const host::Field* field) { return field->kind == JavaKind::kReference; }
uint32_t AlignToObject(uint32_t offset) { return (offset + kObjectAlignment - 1) & ~(kObjectAlignment - 1); }

// Widest first, with the references together.
Fields FieldsToPlace(Class* klass, bool is_static) {
  Fields fields;
  for (Field& field : klass->fields) {
    if (field.is_static == is_static) fields.push_back(&field);
  }
  const auto rank = [](const Field* field) { return 2 * SizeOfField(field) - IsReference(field); };
  std::sort(fields.begin(), fields.end(),
            [&](const Field* a, const Field* b) { return rank(a) != rank(b) ? rank(a) > rank(b) : a < b; });
  return fields;
}

// Each place goes to the widest field that is aligned there, so narrow fields fill the gaps. Leaves `fields`
// by ascending offset, and returns where they end.
uint32_t Place(std::span<Field*> fields, uint32_t offset) {
  for (auto next = fields.begin(); next != fields.end();) {
    const auto fitting = std::find_if(next, fields.end(),
                                      [&](const Field* field) { return offset % SizeOfField(field) == 0; });
    if (fitting == fields.end()) {
      ++offset;
      continue;
    }
    std::rotate(next, fitting, fitting + 1);
    (*next)->offset = static_cast<int32_t>(offset);
    offset += SizeOfField(*next++);
  }
  return offset;
}

std::span<const ReferenceRun> FindReferenceRuns(Class* klass) {
  absl::InlinedVector<ReferenceRun, 8> runs;
  for (const host::Field* field : klass->instance_fields) {
    if (!IsReference(field)) continue;
    const auto offset = static_cast<uint32_t>(field->offset);
    if (!runs.empty() && runs.back().offset + runs.back().count * sizeof(Ref) == offset) {
      ++runs.back().count;
    } else {
      runs.push_back({offset, 1});
    }
  }
  const std::span<ReferenceRun> kept = klass->space().NewArray<ReferenceRun>(runs.size());
  std::copy(runs.begin(), runs.end(), kept.begin());
  return kept;
}

}  // namespace

void LayOutInstanceFields(Class* klass) {
  const Class* super = klass->superclass();
  uint32_t start = super == nullptr ? kHeaderSize : super->fields_end;
  if (klass->shape.kind == Shape::Kind::kMirror) start = kMirrorFieldsOffset;

  Fields own = FieldsToPlace(klass, /*is_static=*/false);
  klass->fields_end = Place(own, start);
  if (klass->is_trusted && klass->file->Has(bytecode::kContended)) klass->fields_end += kContentionPadding;
  klass->instance_size = klass->shape.instance_size = AlignToObject(klass->fields_end);
  if (super == nullptr) return klass->shape.SetReferences({});

  klass->instance_fields = super->instance_fields;
  klass->shape.SetReferences(super->shape.references);
  if (own.empty()) return;
  const auto all = klass->space().NewArray<const host::Field*>(super->instance_fields.size() + own.size());
  std::copy(own.begin(), own.end(),
            std::copy(super->instance_fields.begin(), super->instance_fields.end(), all.begin()));
  klass->instance_fields = all;
  klass->shape.SetReferences(FindReferenceRuns(klass));
}

StaticFieldsSize LayOutStaticFields(Class* klass, uint32_t start) {
  Fields fields = FieldsToPlace(klass, /*is_static=*/true);
  const auto references = std::find_if(fields.begin(), fields.end(), IsReference);
  const auto count = std::count_if(references, fields.end(), IsReference);
  std::rotate(fields.begin(), references, references + count);
  const auto primitives = fields.begin() + count;
  const uint32_t end = Place({primitives, fields.end()}, Place({fields.begin(), primitives}, start));
  return {AlignToObject(end) - start, static_cast<uint32_t>(count)};
}

}  // namespace fathom::vm
