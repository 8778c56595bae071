// Runs a program as a user would.
#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <string>

namespace fathom {

// What a shell command printed to both streams, then its exit status in brackets.
inline std::string Outcome(const std::string& command) {
  FILE* pipe = popen(("(" + command + ") 2>&1").c_str(), "r");
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) text += static_cast<char>(c);
  const int status = pclose(pipe);
  return text + "[" + std::to_string(WEXITSTATUS(status)) + "]";
}

}  // namespace fathom
