#include "runtime/classes/loader_constraints.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"

namespace fathom::vm {
namespace {

// Loaders that must all give one class for a name, and that class once any of them has.
struct Agreement {
  absl::flat_hash_set<ClassLoader*> loaders;
  Class* klass = nullptr;
};

// A loader's agreements, by name.
using Agreements = absl::flat_hash_map<std::string, std::shared_ptr<Agreement>>;

absl::flat_hash_map<ClassLoader*, Agreements>& AllAgreements() {
  static auto* const all = new absl::flat_hash_map<ClassLoader*, Agreements>;
  return *all;
}

std::shared_ptr<Agreement> AgreementOf(ClassLoader* loader, absl::string_view name) {
  std::shared_ptr<Agreement>& agreement = AllAgreements()[loader][name];
  if (agreement == nullptr) {
    agreement = std::make_shared<Agreement>();
    agreement->loaders.insert(loader);
    if (const auto found = loader->classes.find(name); found != loader->classes.end()) {
      agreement->klass = found->second;
    }
  }
  return agreement;
}

bool Constrain(absl::string_view name, ClassLoader* first, ClassLoader* second) {
  const std::lock_guard lock(MetadataLock());
  std::shared_ptr<Agreement> kept = AgreementOf(first, name);
  std::shared_ptr<Agreement> merged = AgreementOf(second, name);
  if (kept == merged) return true;
  if (kept->klass != nullptr && merged->klass != nullptr && kept->klass != merged->klass) return false;
  if (kept->loaders.size() < merged->loaders.size()) std::swap(kept, merged);
  if (kept->klass == nullptr) kept->klass = merged->klass;
  for (ClassLoader* loader : merged->loaders) {
    kept->loaders.insert(loader);
    AllAgreements()[loader][name] = kept;
  }
  return true;
}

// The first class name that `is_wanted`, among those of a descriptor that loaders could disagree on.
template <typename Predicate>
absl::string_view FindDisputableName(absl::string_view descriptor, Predicate is_wanted) {
  for (size_t at = descriptor.find('L'); at != absl::string_view::npos; at = descriptor.find('L', at)) {
    const size_t end = descriptor.find(';', at);
    const absl::string_view name = descriptor.substr(at + 1, end - at - 1);
    // Only the JDK defines classes in java.*, and it defines each once.
    if (!absl::StartsWith(name, "java/") && is_wanted(name)) return name;
    at = end;
  }
  return {};
}

}  // namespace

absl::string_view ImposeConstraints(absl::string_view descriptor, ClassLoader* first, ClassLoader* second) {
  if (first == second) return {};
  return FindDisputableName(descriptor,
                            [&](absl::string_view name) { return !Constrain(name, first, second); });
}

bool NeedsConstraints(absl::string_view descriptor) {
  return !FindDisputableName(descriptor, [](absl::string_view) { return true; }).empty();
}

Class* SatisfyConstraints(ClassLoader* loader, Class* klass) {
  const auto of_loader = AllAgreements().find(loader);
  if (of_loader == AllAgreements().end()) return nullptr;
  const auto found = of_loader->second.find(klass->name);
  if (found == of_loader->second.end()) return nullptr;
  Agreement& agreement = *found->second;
  if (agreement.klass == nullptr) agreement.klass = klass;
  return agreement.klass == klass ? nullptr : agreement.klass;
}

void ForgetConstraintsOf(ClassLoader* dying) {
  const auto of_loader = AllAgreements().extract(dying);
  if (of_loader.empty()) return;
  for (const auto& [name, agreement] : of_loader.mapped()) {
    agreement->loaders.erase(dying);
    // The class binds the others only while one of them has it: nothing else keeps it alive.
    if (agreement->klass == nullptr || agreement->klass->space().is_permanent()) continue;
    const auto was_given = [&name = name](ClassLoader* loader) { return loader->classes.contains(name); };
    if (std::none_of(agreement->loaders.begin(), agreement->loaders.end(), was_given)) {
      agreement->klass = nullptr;
    }
  }
}

}  // namespace fathom::vm
