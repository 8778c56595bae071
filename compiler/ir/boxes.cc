#include "compiler/ir/boxes.h"

#include <optional>

#include "compiler/host/options.h"

namespace fathom::ir {
namespace {

struct BoxClass {
  absl::string_view name;
  absl::string_view value_of;
  absl::string_view cache_holder;
  int first_cached;
};

constexpr BoxClass kBoxClasses[] = {
    {"java/lang/Integer", "(I)Ljava/lang/Integer;", "java/lang/Integer$IntegerCache", -128},
    {"java/lang/Long", "(J)Ljava/lang/Long;", "java/lang/Long$LongCache", -128},
    {"java/lang/Short", "(S)Ljava/lang/Short;", "java/lang/Short$ShortCache", -128},
    {"java/lang/Character", "(C)Ljava/lang/Character;", "java/lang/Character$CharacterCache", 0},
};

const BoxClass* BoxClassOf(const host::Method& method) {
  if (method.name != "valueOf") return nullptr;
  for (const BoxClass& box : kBoxClasses) {
    if (method.holder->name == box.name && method.descriptor == box.value_of) return &box;
  }
  return nullptr;
}

}  // namespace

const host::Object* BoxCacheOf(Graph& graph, const host::Method& method) {
  const BoxClass* box = BoxClassOf(method);
  if (box == nullptr || !graph.options().eliminate_boxes) return nullptr;
  host::Host& host = graph.host();
  const host::Class* holder = host.FindClass(box->cache_holder, nullptr);
  if (holder == nullptr || !host.IsInitialized(*holder) || !host.IsInitialized(*method.holder)) {
    return nullptr;
  }
  const host::Field* field = host.FindField(*holder, "cache");
  const host::Object* mirror = host.MirrorOf(*holder);
  if (field == nullptr || mirror == nullptr) return nullptr;
  const std::optional<host::Constant> cache = host.ReadField(*mirror, *field);
  return cache.has_value() ? cache->object : nullptr;
}

Node* AppendBox(Builder& builder, const host::Method& method, const host::Object& cache, Node* value,
                Node* state) {
  const Type* type = builder.types().Instance(method.holder, Nullness::kNotNull, true);
  return builder.Append(Op::kBox, type, {state, value, builder.Object(cache)},
                        BoxClassOf(method)->first_cached);
}

}  // namespace fathom::ir
