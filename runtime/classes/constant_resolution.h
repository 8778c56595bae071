// Resolution of what a class's constant pool and instructions name. Results and linkage errors are
// remembered.
//
// As in resolution.h, a null Thread asks quietly. That form serves the compiler: it takes only classes that
// are already loaded, and does not stop at a safepoint. None of these initializes the class that it returns.
#pragma once

#include <optional>

#include "runtime/classes/class.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/value.h"

namespace fathom::vm {

Class* ResolveClassAt(Thread* thread, Class* context, int pool_index);

// Any loadable constant: a number, String, Class, MethodType, MethodHandle or dynamic constant.
std::optional<Value> ResolveConstantAt(Thread* thread, Class* context, int pool_index);
JavaKind KindOfConstant(const bytecode::ConstantPool& pool, int pool_index);

// What a Fieldref, Methodref or InterfaceMethodref asks for. Its class is null if that failed to resolve.
MemberQuery QueryAt(Thread* thread, Class* context, int pool_index);

// The Object[] of a bootstrap method's static arguments, boxed. Null if there are none, or if it threw.
Ref ResolveBootstrapArguments(Thread* thread, Class* context, const bytecode::BootstrapMethod& bootstrap);

// The field of the getfield, putfield, getstatic or putstatic at `bci`.
Field* ResolveFieldSite(Thread* thread, Method* method, int bci);

// See host::CallLink. A method that is neither statically bound nor in a vtable has a selector, even at an
// invokevirtual.
struct CallSiteLink {
  Method* method = nullptr;
  Class* named_class = nullptr;
  // Where an adapter's extra last argument lies; null if it has none.
  const Ref* appendix = nullptr;
  uint32_t selector = 0;
};

// Links the invoke instruction at `bci`, of any of the five kinds.
std::optional<CallSiteLink> ResolveCallSite(Thread* thread, Method* method, int bci);

}  // namespace fathom::vm
