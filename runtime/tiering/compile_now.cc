#include "runtime/tiering/compile_now.h"

namespace fathom::vm {

absl::Status CompileNow(Thread*, const CompileNowRequest&) {
  return absl::UnimplementedError("CompileNow is not implemented");
}

void SetObserverFactory(ObserverFactory) {}

}  // namespace fathom::vm
