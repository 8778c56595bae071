// Everything that the compiler asks of a runtime. An instance serves one compilation, on one thread.
//
// No question runs the user's code. A null or empty answer means "not known yet", and the compiler then
// leaves the bytecode to the interpreter or, on a host without one, refuses the method.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "compiler/host/layout.h"
#include "compiler/host/metadata.h"
#include "compiler/host/profile.h"
#include "compiler/host/runtime_call.h"

namespace fathom::host {

struct Capabilities {
  // There is an interpreter to fall back on. Without one, no frame state is built.
  bool deoptimization = false;
  // Objects move, so loops poll and calls have stack maps. It also means that threads have allocation
  // buffers.
  bool safepoints = false;
  // A fault on the null page resumes at CompiledCode::null_traps.
  bool implicit_null_checks = false;
};

// A linked invoke instruction.
struct CallLink {
  // What the reference resolved to. For invokespecial, the selected method. For invokedynamic and for the
  // invokers of method and var handles, the static adapter, which takes the site's receiver as an argument.
  const Method* method = nullptr;
  // The class that the instruction names.
  const Class* named_class = nullptr;
  // An adapter's extra last argument.
  const Object* appendix = nullptr;
  // For an invokeinterface that is neither statically bound nor in the vtable. Never 0 then.
  uint32_t selector = 0;
};

// A fact that code relies on and that may stop holding. The host rechecks it when it installs the code, and
// invalidates the code, running frames included, before it breaks.
struct Assumption {
  enum class Kind : uint8_t {
    kUniqueTarget,    // Host::UniqueTarget(*klass, *method) stays `target`.
    kUniqueSubclass,  // Host::UniqueConcreteSubclass(*klass) stays `subclass`.
    kCallSiteTarget,  // The CallSite `call_site` keeps the target `handle`.
  };

  Kind kind;
  const Class* klass = nullptr;
  const Method* method = nullptr;
  const Method* target = nullptr;
  const Class* subclass = nullptr;
  const Object* call_site = nullptr;
  const Object* handle = nullptr;
};

// What the user asked for a method, through CompileCommand.
enum class InlineDirective : uint8_t { kNone, kAlways, kNever };

class Host {
 public:
  virtual ~Host() = default;

  virtual const Layout& layout() const = 0;
  virtual Capabilities capabilities() const = 0;

  // Resolution of the operand of the instruction at `bci`, with all its access and linkage checks.
  virtual const Class* ResolveClass(const Method& method, int bci) = 0;
  virtual const Field* ResolveField(const Method& method, int bci) = 0;
  virtual std::optional<CallLink> ResolveCall(const Method& method, int bci) = 0;
  virtual std::optional<Constant> ResolveConstant(const Method& method, int bci) = 0;
  virtual const Class* ResolveCatchType(const Method& method, int constant_pool_index) = 0;

  // The class of that name as `context` sees it, if it is loaded. A null context means the boot loader.
  virtual const Class* FindClass(absl::string_view name, const Class* context) = 0;
  // Declared or inherited members.
  virtual const Field* FindField(const Class& klass, absl::string_view name) = 0;
  virtual const Method* FindMethod(const Class& klass, absl::string_view name,
                                   absl::string_view descriptor) = 0;
  virtual const Class* ArrayOf(const Class& component) = 0;
  virtual const Class* PrimitiveArrayOf(JavaKind element) = 0;
  // The method that a call of `resolved` reaches on an instance of exactly `receiver`; null if it would
  // throw.
  virtual const Method* SelectMethod(const Class& receiver, const Method& resolved) = 0;

  virtual bool IsInitialized(const Class& klass) = 0;

  // The rest has answers that suit a host with no heap, no hierarchy and no profiles.

  virtual const Object* MirrorOf(const Class&) { return nullptr; }
  // The current value of a field (of the mirror, for a static one) or of an element.
  virtual std::optional<Constant> ReadField(const Object&, const Field&) { return std::nullopt; }
  virtual std::optional<Constant> ReadElement(const Object&, int32_t /*index*/) { return std::nullopt; }
  // The method that a MemberName stands for, with its selector if it is called through an interface.
  virtual std::optional<CallLink> MemberNameTarget(const Object&) { return std::nullopt; }

  // The one method that `resolved` selects in all loaded concrete subtypes of `klass`, if there is just one.
  virtual const Method* UniqueTarget(const Class&, const Method& /*resolved*/) { return nullptr; }
  // The only loaded concrete subtype of a class or interface, which may be the class itself.
  virtual const Class* UniqueConcreteSubclass(const Class&) { return nullptr; }

  // A profile is made on demand only for code that fills it.
  virtual const Profile* ProfileOf(const Method&, bool /*create*/) { return nullptr; }
  // The class at a profile's 32-bit address, or null if it is gone.
  virtual const Class* ClassAt(uint32_t /*address*/) { return nullptr; }
  // Whether this bet was already lost here, or too often in the whole method, so that it must not be made
  // again.
  virtual bool HasFailed(const Method&, int /*bci*/, Failure) { return false; }
  // The bytes of optimized code that the method now has, which tells what inlining it would cost.
  virtual uint32_t OptimizedCodeSize(const Method&) { return 0; }
  virtual InlineDirective InlineDirectiveFor(const Method&) { return InlineDirective::kNone; }
};

}  // namespace fathom::host
