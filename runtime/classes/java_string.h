// java.lang.String objects. A function that allocates returns null if it threw OutOfMemoryError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/string_view.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

class Thread;

// From modified UTF-8, as class files and JNI have it.
Ref NewString(Thread* thread, absl::string_view text);
Ref NewString(Thread* thread, std::u16string_view text);

// In modified UTF-8.
std::string TextOf(Ref string);
std::u16string CharsOf(Ref string);
int32_t StringLength(Ref string);

// The one String with this text. The table holds its strings weakly.
Ref InternString(Thread* thread, absl::string_view text);
Ref InternString(Ref string);
// Null if there is none yet.
Ref FindInternedString(absl::string_view text);

}  // namespace fathom::vm
