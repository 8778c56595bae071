// The direct way from compiled code into a native method.
//
// Methods of one shape share a stub. It builds on the machine stack the very records that the interpreter
// would link, so nothing that walks a stack can tell the two ways apart. Whatever is out of the ordinary (a
// stack at its limit, a method that was unbound or bound anew) it leaves to the interpreter.
#pragma once

namespace fathom::vm {

class Method;

// Makes a stub the method's entry, if the method is bound and not synchronized, and there is room for one.
void InstallNativeStub(Method* method);

}  // namespace fathom::vm
