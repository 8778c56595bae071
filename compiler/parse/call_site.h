// What the parser knows of a call when it decides how to make it.
#pragma once

#include <cstdint>

#include "compiler/ir/node.h"

namespace fathom::parse {

struct CallSite {
  // The call that was inlined to get here, or null in the compiled method.
  const CallSite* outer = nullptr;
  // The method that makes the call.
  const host::Method* caller = nullptr;
  // Calls for each run of the caller and of the compiled method: from the profile, or guessed from the loops.
  float local_frequency = 1;
  float frequency = 1;
  bool is_profiled = false;
  // Without a profile: it is in a loop, or the compiled method reaches it often through methods that only
  // forward.
  bool seems_hot = false;

  // The one class that the profile saw for an argument. It stands in where the callee's own profile is
  // blurred by its other callers.
  const ir::Node* hinted_value = nullptr;
  const host::Class* hinted_class = nullptr;

  // The site of a call that takes only this share of the runs.
  CallSite Share(float share) const {
    CallSite site = *this;
    site.local_frequency *= share;
    site.frequency *= share;
    return site;
  }

  const host::Class* HintFor(ir::Node* value) const {
    const ir::Node* uncast = value->Uncast();
    for (const CallSite* site = this; site != nullptr; site = site->outer) {
      if (site->hinted_value == uncast) return site->hinted_class;
    }
    return nullptr;
  }
};

}  // namespace fathom::parse
