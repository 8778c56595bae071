#include "runtime/heap/heap_verifier.h"

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/roots.h"
#include "runtime/heap/virtual_memory.h"
#include "runtime/threads/faults.h"
#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

class HeapVerifier final : public RootVisitor {
 public:
  explicit HeapVerifier(const char* when) : when_(when) {}

  void Run() {
    VisitAllOutsideReferences(*this);
    while (!pending_.empty()) {
      holder_ = pending_.back();
      pending_.pop_back();
      ForEachRun(holder_, holder_.klass()->shape, [&](std::span<Ref> run) {
        for (Ref& slot : run) VisitField(slot);
      });
    }
  }

  void Visit(Ref& slot) override {
    if (slot.is_null() || !seen_.insert(slot.bits()).second) return;
    if (!generations.old.Holds(slot) && !generations.eden.Holds(slot) && !generations.survivors.Holds(slot)) {
      Fail(slot, "lies outside the heap");
    }
    const uint32_t klass = LowAddress(slot.klass());
    if (klass < 128 * kMegabyte || klass > INT32_MAX || klass % alignof(Class) != 0) {
      Fail(slot, "has no class");
    }
    pending_.push_back(slot);
  }

  void VisitRunning(MetadataSpace&) override { place_ = "an interpreted frame, or a later root"; }
  void VisitRunning(CompiledMethod& code) override { place_ = code.Name(); }

 private:
  void VisitField(Ref& slot) {
    Visit(slot);
    if (generations.IsInOld(&slot) && generations.IsYoung(slot) && card_table[CardOf(&slot)] != 0) {
      Fail(slot, "is young, but its card is clean");
    }
  }

  [[noreturn]] void Fail(Ref& slot, const char* fault) const {
    const std::string place = holder_.is_null()
                                  ? place_
                                  : absl::StrFormat("a %s at offset %d", holder_.klass()->name,
                                                    reinterpret_cast<char*>(&slot) - holder_.address());
    Fatal(absl::StrFormat("%s, the object %p in %s %s", when_, static_cast<void*>(slot.address()), place,
                          fault));
  }

  const char* const when_;
  std::string place_ = "a root";
  Ref holder_;
  absl::flat_hash_set<uint32_t> seen_;
  std::vector<Ref> pending_;
};

}  // namespace

void VerifyHeap(const char* when) { HeapVerifier(when).Run(); }

}  // namespace fathom::vm
