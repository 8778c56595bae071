// One installed compilation of a method.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/host/compiled_code.h"
#include "compiler/host/tier.h"
#include "runtime/classes/method.h"
#include "runtime/code/gdb_entry.h"
#include "runtime/code/install.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

class MetadataSpace;

// What is compiled, and how.
struct CompileTask {
  bool is_osr() const { return entry_bci != host::kMethodEntry; }

  Method* method;
  host::Tier tier;
  int32_t entry_bci = host::kMethodEntry;
  // Counts compilations from 1, as they begin.
  int32_t id = 0;
  bool is_blocking = false;
  // It is left out of the statistics.
  bool is_trial = false;
};

// A host::Assumption that outlives its compilation: objects are indices of cells.
struct Dependency {
  host::Assumption::Kind kind;
  Class* klass;
  Method* method;
  const void* answer;
  uint32_t call_site;
  uint32_t handle;
};

class CompiledMethod {
 public:
  enum class State : uint8_t {
    kInUse,
    kRetired,  // No call enters it, but its frames run on.
    kInvalid,  // Its frames are deoptimized as they are returned to.
  };

  CompiledMethod(const CompileTask& task, code::InstalledCode installed, host::CompiledCode tables,
                 std::vector<Dependency> dependencies, std::vector<MetadataSpace*> spaces);

  const CompileTask& task() const { return task_; }
  Method* method() const { return task_.method; }
  host::Tier tier() const { return task_.tier; }
  const uint8_t* entry() const { return block_.data(); }
  std::span<const uint8_t> block() const { return block_; }
  // Without its bytes, relocations, objects and assumptions.
  const host::CompiledCode& tables() const { return tables_; }
  std::span<const Dependency> dependencies() const { return dependencies_; }
  // Those that may die, among the spaces of all the classes that the code may know.
  std::span<MetadataSpace* const> spaces() const { return spaces_; }
  // Parallel to CompiledCode::objects.
  std::span<const Ref> cells() const { return cells_; }

  // "java.lang.String::hashCode [level 4]", with " @ 12" for on-stack replacement.
  std::string Name() const;
  const host::Site& SiteAt(const uint8_t* return_address) const;
  // Null unless the instruction at `pc` is an implicit null check.
  const uint8_t* NullContinuation(const uint8_t* pc) const;
  bool Holds(const Dependency& dependency) const;
  void VisitReferences(ReferenceVisitor& visitor);

  State state = State::kInUse;
  // While the stacks are searched for code that cannot be freed.
  bool is_on_stack = false;
  // How often it has left for the interpreter.
  uint32_t traps = 0;
  std::unique_ptr<code::GdbEntry> gdb_entry;

 private:
  const CompileTask task_;
  const std::span<const uint8_t> block_;
  // At their executable address, which is resident anyway.
  const std::span<const Ref> cells_;
  host::CompiledCode tables_;
  const std::vector<Dependency> dependencies_;
  const std::vector<MetadataSpace*> spaces_;
};

// "java.lang.String::hashCode".
std::string QualifiedName(const host::Method& method);

}  // namespace fathom::vm
