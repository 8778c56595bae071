// Which names, descriptors and access flags a class file of some version may hold (JVMS 4.1 to 4.6).
//
// Where HotSpot is more lenient than the specification, so are these: such class files exist.
#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "compiler/bytecode/class_file.h"

namespace fathom::bytecode {

// The class file version that each release introduced.
inline constexpr int kJava5Version = 49;
inline constexpr int kJava6Version = 50;
inline constexpr int kJava7Version = 51;
inline constexpr int kJava8Version = 52;
inline constexpr int kJava9Version = 53;
inline constexpr int kJava11Version = 55;
inline constexpr int kJava12Version = 56;
inline constexpr int kJava16Version = 60;

inline constexpr int kMaxArrayDimensions = 255;
inline constexpr int kMaxParameterSlots = 255;

class FormatRules {
 public:
  explicit FormatRules(int version) : version_(version) {}

  bool IsClassName(absl::string_view name) const;
  bool IsFieldName(absl::string_view name) const;
  bool IsMethodName(absl::string_view name) const;
  bool IsFieldDescriptor(absl::string_view descriptor) const;
  bool IsMethodDescriptor(absl::string_view descriptor) const;
  // Whether an initializer may have this valid descriptor. Any other method may.
  bool SuitsMethodName(absl::string_view descriptor, absl::string_view name) const;

  bool AreClassFlags(uint16_t flags) const;
  bool AreFieldFlags(uint16_t flags, bool in_interface) const;
  bool AreMethodFlags(uint16_t flags, bool in_interface, bool is_constructor) const;

 private:
  bool IsQualifiedName(absl::string_view name) const;
  bool ConsumeType(absl::string_view& text) const;

  int version_;
};

}  // namespace fathom::bytecode
