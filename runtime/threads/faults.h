// Hardware faults: those that stand for a null check or for a mapped file that has shrunk, and crashes.
#pragma once

#include <cstddef>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace fathom::vm {

class Thread;

// A fault that is not the VM's goes to the handler that was there before. If there was none, it is a crash.
void InstallFaultHandlers();

// The calling thread handles its faults on `stack`, so that an overflow in native code is reported too. A
// thread that has a stack for signals keeps it.
inline constexpr size_t kSignalStackSize = 128 << 10;
void UseSignalStack(std::span<char> stack);
void LeaveSignalStack(std::span<char> stack);

// Runs `access`, which only reads and writes memory. If the file behind that memory has been truncated, it is
// abandoned and an InternalError is thrown.
void AccessMappedMemory(Thread* thread, absl::FunctionRef<void()> access);

// Prints the reason with the Java and native stacks, and aborts.
[[noreturn]] void Fatal(absl::string_view reason);

}  // namespace fathom::vm
