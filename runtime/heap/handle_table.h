// The slots of global handles, or of weak ones.
#pragma once

#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/heap/handles.h"

namespace fathom::vm {

class HandleTable {
 public:
  static HandleTable& Global();
  static HandleTable& Weak();

  Handle New(Ref value);
  void Delete(Handle handle);
  bool Contains(const Ref* slot) const { return slot >= slots_ && slot < slots_ + kCapacity; }

  // With the world stopped. They skip null slots, and the first skips most that refer to old objects.
  void ForEachYoung(absl::FunctionRef<void(Ref&)> visit);
  void ForEach(absl::FunctionRef<void(Ref&)> visit);

 private:
  static constexpr size_t kCapacity = size_t{1} << 27;
  static constexpr size_t kBlockSize = 64;

  HandleTable();

  std::mutex mutex_;
  Ref* const slots_;
  size_t used_ = 0;
  std::vector<Ref*> free_;
  // For each block of slots, whether one may refer to a young object.
  std::vector<uint8_t> has_young_;
};

}  // namespace fathom::vm
