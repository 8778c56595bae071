// The tables that make a subtype test take constant time. host::Layout describes them.
#pragma once

#include <span>
#include <vector>

#include "runtime/classes/class.h"

namespace fathom::vm {

// Fills the display and the hash table, and chooses the class's hash. `supertypes` are all its proper ones.
void BuildSupertypeTables(Class* klass, std::span<Class* const> supertypes);

// The class itself included, in no particular order.
std::vector<Class*> SupertypesOf(const Class* klass);

}  // namespace fathom::vm
