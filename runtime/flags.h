// The VM's options. The launcher sets them before it boots the VM, and they do not change afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/host/options.h"
#include "runtime/code/code_readers.h"

namespace fathom::vm {

struct Flags {
  // -Xmixed, -Xint and -Xcomp.
  enum class Mode : uint8_t { kMixed, kInterpreted, kCompiled };

#define FATHOM_FLAG(type, member, name, initial, help) type member = initial;
#include "runtime/flags.inc"
#undef FATHOM_FLAG

  Mode mode = Mode::kMixed;
  // -Xss, in bytes.
  size_t thread_stack_size = size_t{1} << 20;
  host::Options compiler;
  code::CodeReaders code_readers;
  // The text after each -XX:CompileCommand=, and after each -XX:CompileCommandFile=. InitializeTiering
  // parses them.
  std::vector<std::string> compile_commands;
  std::vector<std::string> compile_command_files;
  // --stats, --save-profile and --profile. Empty if they were not given.
  std::string stats_file;
  std::string save_profile_file;
  std::string profile_file;
};

extern Flags flags;

}  // namespace fathom::vm
