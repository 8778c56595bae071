// A method of a loaded class, or one that the VM made up. It lies below 2 GB and lives as long as its class.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "compiler/bytecode/class_file.h"
#include "compiler/host/metadata.h"
#include "runtime/heap/object.h"
#include "runtime/tiering/method_state.h"

namespace fathom::vm {

class Class;
struct DynamicSite;

// How the interpreter runs a method. Only kBytecode and kNative have frames.
enum class MethodKind : uint8_t {
  kBytecode,
  kNative,
  kAbstract,    // Throws AbstractMethodError.
  kLinker,      // See host::Linker.
  kDispatcher,  // See DispatcherOf.
  kMath,        // Runs a function of compiler/math in place of its bytecode.
};

class Method : public host::Method {
 public:
  static Method* From(const host::Method* method) {
    return static_cast<Method*>(const_cast<host::Method*>(method));
  }
  static Method* At(uint32_t address) { return FromLowAddress<Method>(address); }
  uint32_t address() const { return LowAddress(this); }

  // Defined in class.h.
  inline Class* owner() const;

  bool Is(bytecode::AccessFlag flag) const { return (access_flags & flag) != 0; }
  bool Has(bytecode::VmAnnotation annotation) const { return (vm_annotations & annotation) != 0; }
  bool is_constructor() const { return name == "<init>"; }
  bool is_class_initializer() const { return name == "<clinit>"; }

  // As Java source spells it: "int Demo.sum(int[], int)".
  std::string PrettyName() const;

  MethodState tiering;
  // The interpreter's form of the bytecode, made when it is first needed.
  std::atomic<uint8_t*> quick_code = nullptr;
  // A list of its invokedynamic instructions that were tried.
  std::atomic<DynamicSite*> dynamic_sites = nullptr;
  std::atomic<const void*> native_binding = nullptr;

  // Null if the VM made it up.
  const bytecode::MethodInfo* info = nullptr;
  // An overridable method and its dispatcher name each other here.
  std::atomic<Method*> counterpart = nullptr;
  // Of the name and the descriptor.
  uint32_t signature_hash = 0;
  uint16_t access_flags = 0;
  // Zero unless the class is trusted.
  uint16_t vm_annotations = 0;
  // With the receiver.
  uint16_t parameter_slots = 0;
  MethodKind kind = MethodKind::kBytecode;
};

uint32_t HashSignature(absl::string_view name, absl::string_view descriptor);

}  // namespace fathom::vm
