#include "runtime/tiering/compiled_method.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "compiler/support/check.h"
#include "runtime/classes/class.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/jdk/well_known.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

// Stack walks spend their time here, and the branches of an ordinary binary search are unpredictable.
template <typename Entry>
const Entry* FindByOffset(const std::vector<Entry>& entries, ptrdiff_t offset) {
  if (entries.empty()) return nullptr;
  const Entry* first = entries.data();
  for (size_t count = entries.size(); count > 1; count -= count / 2) {
    first += (first[count / 2].offset <= offset) * (count / 2);
  }
  return first->offset == offset ? first : nullptr;
}

template <typename T>
void Discard(std::vector<T>& vector) {
  std::vector<T>().swap(vector);
}

// The compiler has a position for every bytecode that it parsed, but only those of sites are asked for.
void KeepPositionsOfSites(host::CompiledCode& tables) {
  std::vector<host::Position>& positions = tables.positions;
  std::vector<int32_t> new_index(positions.size(), host::kNoIndex);
  for (const host::Site& site : tables.sites) {
    for (int32_t i = site.position; i != host::kNoIndex && new_index[i] != 0; i = positions[i].caller) {
      new_index[i] = 0;
    }
  }
  const auto renumber = [&](int32_t& index) { index = index == host::kNoIndex ? index : new_index[index]; };
  int32_t kept = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (new_index[i] == host::kNoIndex) continue;
    new_index[i] = kept;
    positions[kept++] = positions[i];
  }
  positions.resize(kept);
  for (host::Position& position : positions) renumber(position.caller);
  for (host::Site& site : tables.sites) renumber(site.position);
}

template <typename... Vectors>
void ShrinkToFit(Vectors&... vectors) {
  (vectors.shrink_to_fit(), ...);
}

}  // namespace

CompiledMethod::CompiledMethod(const CompileTask& task, code::InstalledCode installed,
                               host::CompiledCode tables, std::vector<Dependency> dependencies,
                               std::vector<MetadataSpace*> spaces)
    : task_(task),
      block_(installed.block),
      cells_(reinterpret_cast<const Ref*>(CodeCache::Get().memory().Executable(installed.cells.data())),
             installed.cells.size() / sizeof(Ref)),
      tables_(std::move(tables)),
      dependencies_(std::move(dependencies)),
      spaces_(std::move(spaces)) {
  Discard(tables_.bytes);
  Discard(tables_.relocations);
  Discard(tables_.objects);
  Discard(tables_.assumptions);
  Discard(tables_.notes);
  KeepPositionsOfSites(tables_);
  ShrinkToFit(tables_.sites, tables_.null_traps, tables_.positions, tables_.frames, tables_.virtual_objects);
}

std::string CompiledMethod::Name() const {
  return absl::StrCat(QualifiedName(*method()), task_.is_osr() ? absl::StrCat(" @ ", task_.entry_bci) : "",
                      " [level ", static_cast<int>(tier()), "]");
}

const host::Site& CompiledMethod::SiteAt(const uint8_t* return_address) const {
  const host::Site* site = FindByOffset(tables_.sites, return_address - entry());
  FATHOM_CHECK(site != nullptr);
  return *site;
}

const uint8_t* CompiledMethod::NullContinuation(const uint8_t* pc) const {
  const host::NullTrap* trap = FindByOffset(tables_.null_traps, pc - entry());
  return trap == nullptr ? nullptr : entry() + trap->continuation;
}

bool CompiledMethod::Holds(const Dependency& dependency) const {
  switch (dependency.kind) {
    case host::Assumption::Kind::kUniqueTarget:
      return UniqueTarget(dependency.klass, dependency.method) == dependency.answer;
    case host::Assumption::Kind::kUniqueSubclass:
      return UniqueConcreteSubclass(dependency.klass) == dependency.answer;
    case host::Assumption::Kind::kCallSiteTarget:
      return cells_[dependency.call_site].GetRef(known_fields.call_site_target) == cells_[dependency.handle];
  }
  FATHOM_UNREACHABLE();
}

void CompiledMethod::VisitReferences(ReferenceVisitor& visitor) {
  for (const Ref& cell : cells_) {
    // A store so near to code flushes it from the processor, so none is made in vain.
    Ref object = cell;
    visitor.Visit(object);
    if (object != cell) CodeCache::Get().memory().Overwrite(&cell, object.bits());
  }
}

std::string QualifiedName(const host::Method& method) {
  return absl::StrCat(Class::From(method.holder)->ExternalName(), "::", method.name);
}

}  // namespace fathom::vm
