// What your own graphs, passes, observers, intrinsics and hosts are written with. These are the compiler's
// own headers, so they may change between releases; CHANGELOG.md then gives the upgrade step.
#pragma once

#include "compiler/driver/compiler.h"
#include "compiler/driver/cpu.h"
#include "compiler/host/host.h"
#include "compiler/host/options.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/names.h"
#include "compiler/ir/observer.h"
#include "fathom/jit.h"
#include "intrinsics/library_call_kit.h"
#include "intrinsics/registry.h"
