// The names by which one run's profile file can speak of classes to another run.
//
// A class of a built-in loader has its own. A lambda's class is called after the invokedynamic that made it,
// as in "Demo.main([Ljava/lang/String;)V@12". No other hidden class has one, nor a class of the program's
// loaders.
#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"

namespace fathom::vm {

class LastingNames {
 public:
  // Of the classes that exist now.
  LastingNames();

  // Empty if it has none.
  absl::string_view Of(Class* klass) const;

 private:
  absl::flat_hash_map<const Class*, std::string> lambdas_;
};

// Runs none of the program. Null, perhaps with an exception pending, if there is no such class.
Class* LoadByLastingName(Thread* thread, ClassLoader* loader, absl::string_view name);

}  // namespace fathom::vm
