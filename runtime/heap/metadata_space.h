// Memory below 2 GB for classes, methods and profiles, and the references that they hold. A space belongs to
// a class loader or to a hidden class, and is freed as a whole when that dies.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/heap/object.h"

namespace fathom::vm {

// Every member function is thread-safe, and none stops for the collector.
class MetadataSpace {
 public:
  // The space lives for ever, unless it is given an anchor. The collector deletes it.
  static MetadataSpace* Create();

  // From now on the space lives only while `anchor` (the ClassLoader, or a hidden class's mirror) is
  // reachable, an instance of one of its classes is, a frame runs one of its methods, or a live space
  // depends on it. The space keeps the anchor alive in turn.
  //
  // `on_unload` runs with the world stopped. It unlinks the classes from what survives, and must not touch
  // the heap. No space is freed until those of all the dead ones have run.
  void SetAnchor(Ref anchor, std::function<void()> on_unload);
  Ref anchor() const { return anchor_; }
  bool is_permanent() const { return anchor_.is_null(); }
  // For `on_unload`: whether this space dies in the present collection.
  bool is_dying() const { return is_dying_; }

  // Keeps `other` alive for as long as this space is.
  void DependOn(MetadataSpace& other);

  // Zeroed.
  void* Allocate(size_t bytes, size_t alignment = 8);

  // The destructor runs when the space is freed.
  template <typename T, typename... Arguments>
  T* New(Arguments&&... arguments) {
    T* object = new (Allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      AddDestructor(object, [](void* dead) { static_cast<T*>(dead)->~T(); });
    }
    return object;
  }

  // No destructor runs.
  template <typename T>
  std::span<T> NewArray(size_t count) {
    T* data = static_cast<T*>(Allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_value_construct_n(data, count);
    return {data, count};
  }

  void AddDestructor(void* object, void (*destroy)(void*));

  // Sets a slot that lives as long as the space, if it is still null, and makes it a root of the space.
  // Returns what the slot then holds. It is the only way to write such a slot.
  Ref SetRoot(Ref& slot, Ref value);

 private:
  friend class MetadataSpaces;

  struct Destructor {
    void* object;
    void (*destroy)(void*);
  };

  MetadataSpace() = default;
  ~MetadataSpace();

  std::mutex mutex_;
  char* top_ = nullptr;
  char* end_ = nullptr;
  std::vector<std::span<char>> chunks_;
  std::vector<Destructor> destructors_;
  std::vector<Ref*> roots_;
  std::vector<MetadataSpace*> dependencies_;
  Ref anchor_;
  std::function<void()> on_unload_;
  bool is_marked_ = false;
  bool is_dying_ = false;
};

// Zeroed memory below 2 GB that belongs to no space, aligned to 64 bytes.
void* AllocateLowMemory(size_t bytes);
void FreeLowMemory(void* memory, size_t bytes);
size_t LowMemoryInUse();

}  // namespace fathom::vm
