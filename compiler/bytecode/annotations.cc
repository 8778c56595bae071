#include "compiler/bytecode/annotations.h"

#include <utility>

#include "compiler/bytecode/byte_reader.h"
#include "compiler/bytecode/class_file.h"

namespace fathom::bytecode {
namespace {

constexpr int kMaxNesting = 64;

constexpr std::pair<absl::string_view, VmAnnotation> kVmAnnotations[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", kForceInline},
    {"Ljdk/internal/vm/annotation/DontInline;", kDontInline},
    {"Ljdk/internal/vm/annotation/Stable;", kStable},
    {"Ljdk/internal/vm/annotation/Hidden;", kHidden},
    {"Ljdk/internal/reflect/CallerSensitive;", kCallerSensitive},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", kLambdaFormCompiled},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", kIntrinsicCandidate},
    {"Ljdk/internal/vm/annotation/Contended;", kContended},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", kReservedStackAccess},
    {"Ljava/lang/invoke/InjectedProfile;", kInjectedProfile},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", kScoped},
    {"Ljdk/internal/ValueBased;", kValueBased},
};

// Skips a counted list of element values, each after its name if they are `named`.
bool SkipValues(ByteReader& in, bool named, int depth) {
  if (depth > kMaxNesting) return false;
  for (int count = in.U2(); count > 0 && !in.overran(); --count) {
    if (named) in.Skip(2);
    const char tag = static_cast<char>(in.U1());
    if (tag != '[') in.Skip(tag == 'e' ? 4 : 2);
    if ((tag == '[' || tag == '@') && !SkipValues(in, tag == '@', depth + 1)) return false;
  }
  return !in.overran();
}

}  // namespace

uint16_t ScanVmAnnotations(Bytes annotations, const ConstantPool& pool) {
  ByteReader in(annotations);
  uint16_t found = 0;
  for (int count = in.U2(); count > 0; --count) {
    const int type_index = in.U2();
    if (pool.tag(type_index) != Tag::kUtf8 || !SkipValues(in, true, 0)) break;
    for (const auto& [type, annotation] : kVmAnnotations) {
      if (type == pool.Utf8At(type_index)) found |= annotation;
    }
  }
  return found;
}

}  // namespace fathom::bytecode
