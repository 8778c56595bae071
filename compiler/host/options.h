// The compiler's options. options.inc lists them.
#pragma once

#include <string>

namespace fathom::host {

struct Options {
#define FATHOM_OPTION(type, member, name, initial, help) type member = initial;
#include "compiler/host/options.inc"
#undef FATHOM_OPTION
};

}  // namespace fathom::host
