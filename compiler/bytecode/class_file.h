// A parsed class file. Every view points into memory that the ClassFile owns, and it never changes or moves.
//
// Text is modified UTF-8. An absent attribute is an empty view whose data() is null. A member that ends in
// `_index`, or is a U2 that names something, is an index into the constant pool, with 0 for none.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "compiler/bytecode/big_endian.h"
#include "compiler/bytecode/constant_pool.h"
#include "compiler/bytecode/errors.h"

namespace fathom::bytecode {

inline constexpr int kOldestVersion = 45;
inline constexpr int kJava17Version = 61;
inline constexpr int kNewestVersion = 69;

enum AccessFlag : uint16_t {
  kAccPublic = 0x0001,
  kAccPrivate = 0x0002,
  kAccProtected = 0x0004,
  kAccStatic = 0x0008,
  kAccFinal = 0x0010,
  kAccSuper = 0x0020,
  kAccSynchronized = 0x0020,
  kAccVolatile = 0x0040,
  kAccBridge = 0x0040,
  kAccTransient = 0x0080,
  kAccVarargs = 0x0080,
  kAccNative = 0x0100,
  kAccInterface = 0x0200,
  kAccAbstract = 0x0400,
  kAccStrict = 0x0800,
  kAccSynthetic = 0x1000,
  kAccAnnotation = 0x2000,
  kAccEnum = 0x4000,
  kAccModule = 0x8000,
};

// The JDK's annotations that address the VM. They count only in classes that the runtime trusts.
enum VmAnnotation : uint16_t {
  kForceInline = 1 << 0,
  kDontInline = 1 << 1,
  kStable = 1 << 2,
  kHidden = 1 << 3,
  kCallerSensitive = 1 << 4,
  kLambdaFormCompiled = 1 << 5,
  kIntrinsicCandidate = 1 << 6,
  kContended = 1 << 7,
  kReservedStackAccess = 1 << 8,
  kInjectedProfile = 1 << 9,
  kScoped = 1 << 10,
  kValueBased = 1 << 11,
};

struct ExceptionHandler {
  U2 start_bci;
  U2 end_bci;  // Exclusive.
  U2 handler_bci;
  U2 catch_type;  // 0 catches everything.

  bool Covers(int bci) const { return start_bci <= bci && bci < end_bci; }
};

struct LineNumber {
  U2 start_bci;
  U2 line;
};

struct LocalVariable {
  U2 start_bci;
  U2 length;
  U2 name;
  U2 descriptor;
  U2 slot;
};

struct Code {
  Bytes bytes;
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
  const ConstantPool* pool = nullptr;
  std::span<const ExceptionHandler> handlers;
  std::span<const LineNumber> line_numbers;
  std::span<const LocalVariable> local_variables;
  // The attribute's contents, which the verifier decodes.
  Bytes stack_map_table;

  // -1 if unknown.
  int LineAt(int bci) const;
  // Empty if unknown.
  absl::string_view LocalNameAt(int slot, int bci) const;
};

// What classes, fields, methods and record components have in common.
struct Declaration {
  absl::string_view name;
  absl::string_view generic_signature;
  // The contents of RuntimeVisibleAnnotations and RuntimeVisibleTypeAnnotations.
  Bytes annotations;
  Bytes type_annotations;
  // Without the bits that mean nothing here. A Synthetic attribute sets kAccSynthetic.
  uint16_t access_flags = 0;
  uint16_t vm_annotations = 0;

  bool Is(AccessFlag flag) const { return (access_flags & flag) != 0; }
  bool Has(VmAnnotation annotation) const { return (vm_annotations & annotation) != 0; }
};

struct FieldInfo : Declaration {
  absl::string_view descriptor;
  // Only ever set for a static field.
  uint16_t constant_value_index = 0;
};

struct MethodParameter {
  U2 name;
  U2 access_flags;
};

struct MethodInfo : Declaration {
  absl::string_view descriptor;
  // Its bytes are empty for a native or abstract method.
  Code code;
  std::span<const U2> exceptions;
  // Unchecked, as in HotSpot: reflection reports a bad index.
  std::span<const MethodParameter> parameters;
  Bytes parameter_annotations;
  Bytes annotation_default;

  bool has_code() const { return !code.bytes.empty(); }
};

struct RecordComponent : Declaration {
  absl::string_view descriptor;
};

struct InnerClass {
  U2 inner_class;
  U2 outer_class;
  U2 inner_name;
  U2 access_flags;
};

struct BootstrapMethod {
  uint16_t method_handle_index;
  std::span<const U2> arguments;
};

struct ParseOptions {
  // Whether to check names, descriptors, encodings, flags, duplicates and debug tables. Bounds and constant
  // pool references are always checked.
  bool check_format = true;
  // False leaves names out of those checks, as HotSpot does for the platform and application loaders.
  bool check_names = true;
  int newest_version = kNewestVersion;
  // Accept the preview features of `newest_version`.
  bool enable_preview = false;
  // Names the class in errors that come before its own name is known. It is not compared with that name.
  absl::string_view name_for_errors = "<Unknown>";
};

struct ClassFile : Declaration {
  // Fails with one of errors.h.
  static absl::StatusOr<std::unique_ptr<ClassFile>> Parse(std::vector<uint8_t> bytes,
                                                          const ParseOptions& options = {});
  // The same without a copy, for bytes that outlive the result, such as a mapped JDK image.
  static absl::StatusOr<std::unique_ptr<ClassFile>> ParseInPlace(Bytes bytes,
                                                                 const ParseOptions& options = {});

  ClassFile() = default;
  ClassFile(const ClassFile&) = delete;
  ClassFile& operator=(const ClassFile&) = delete;

  const FieldInfo* FindField(absl::string_view field_name, absl::string_view descriptor) const;
  const MethodInfo* FindMethod(absl::string_view method_name, absl::string_view descriptor) const;

  Bytes bytes;
  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  ConstantPool pool;
  uint16_t this_class_index = 0;
  uint16_t super_class_index = 0;
  // Empty for Object.
  absl::string_view super_name;
  std::span<const U2> interfaces;
  std::vector<FieldInfo> fields;
  std::vector<MethodInfo> methods;

  absl::string_view source_file;
  Bytes source_debug_extension;
  std::span<const InnerClass> inner_classes;
  uint16_t enclosing_class_index = 0;
  // A NameAndType.
  uint16_t enclosing_method_index = 0;
  uint16_t nest_host_index = 0;
  std::span<const U2> nest_members;
  std::span<const U2> permitted_subclasses;
  bool is_sealed = false;
  bool has_record_attribute = false;
  std::vector<RecordComponent> record_components;
  std::vector<BootstrapMethod> bootstrap_methods;

  // What the views point into: the file, and tables that it spread over several attributes.
  std::vector<std::vector<uint8_t>> storage;
};

}  // namespace fathom::bytecode
