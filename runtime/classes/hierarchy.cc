#include "runtime/classes/hierarchy.h"

#include <mutex>

#include "absl/container/inlined_vector.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/dispatch.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {

// A class's place in the list of one of its direct supertypes.
struct SubtypeLink {
  Class* subtype;
  SubtypeLink* next;
  // What points to this link.
  SubtypeLink** from;
};

namespace {

// A larger hierarchy is taken to have no single answer.
constexpr int kMaxVisitedClasses = 1000;

// The one answer that all concrete subtypes give; null if there are several, or if any is null.
template <typename Answer>
Answer* UnanimousAnswer(Class* root, absl::FunctionRef<Answer*(Class*)> ask) {
  // Arrays are in no list.
  if (root->is_array() || root == known_classes.cloneable || root == known_classes.serializable) {
    return nullptr;
  }
  const std::lock_guard lock(MetadataLock());
  Answer* common = nullptr;
  absl::InlinedVector<const SubtypeLink*, 16> pending;
  const SubtypeLink start = {root, nullptr, nullptr};
  pending.push_back(&start);
  for (int visited = 0; !pending.empty(); ++visited) {
    if (visited == kMaxVisitedClasses) return nullptr;
    const SubtypeLink* link = pending.back();
    pending.pop_back();
    Class* klass = link->subtype;
    if (link->next != nullptr) pending.push_back(link->next);
    if (klass->subtypes != nullptr) pending.push_back(klass->subtypes);
    if (klass->is_abstract || klass->is_interface) continue;
    Answer* answer = ask(klass);
    if (answer == nullptr || (common != nullptr && answer != common)) return nullptr;
    common = answer;
  }
  return common;
}

}  // namespace

Method* TargetIn(Class* receiver, Method* resolved) {
  if (!receiver->IsSubtypeOf(resolved->owner())) return nullptr;
  const Selection selection = Select(receiver, resolved);
  return selection.error == SelectionError::kNone ? selection.method : nullptr;
}

Method* UniqueTarget(Class* klass, Method* resolved) {
  return UnanimousAnswer<Method>(klass, [&](Class* receiver) { return TargetIn(receiver, resolved); });
}

Class* UniqueConcreteSubclass(Class* klass) {
  if (klass == known_classes.object) return nullptr;
  return UnanimousAnswer<Class>(klass, [](Class* concrete) { return concrete; });
}

void AddToHierarchy(Class* klass) {
  const std::lock_guard lock(MetadataLock());
  if (klass->super == nullptr || !klass->supertype_links.empty()) return;
  klass->supertype_links = klass->space().NewArray<SubtypeLink>(1 + klass->direct_interfaces.size());
  for (size_t i = 0; i < klass->supertype_links.size(); ++i) {
    Class* supertype = i == 0 ? klass->superclass() : klass->direct_interfaces[i - 1];
    SubtypeLink& link = klass->supertype_links[i];
    link = {klass, supertype->subtypes, &supertype->subtypes};
    if (link.next != nullptr) link.next->from = &link.next;
    supertype->subtypes = &link;
  }
}

void RemoveFromHierarchy(Class* klass) {
  const std::lock_guard lock(MetadataLock());
  for (const SubtypeLink& link : klass->supertype_links) {
    *link.from = link.next;
    if (link.next != nullptr) link.next->from = link.from;
  }
  klass->supertype_links = {};
}

}  // namespace fathom::vm
