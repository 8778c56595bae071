// Runs Java with its whole class library, and lets it call back. Usage: embed_vm FOLDER-WITH-Greeter.class

#include <iostream>
#include <string>

#include "absl/strings/ascii.h"
#include "fathom/vm.h"

absl::StatusOr<std::string> Greet(const std::string& class_path) {
  const absl::StatusOr<fathom::Vm> vm = fathom::Vm::Create({.class_path = {class_path}});
  if (!vm.ok()) return vm.status();
  const absl::Status bound = vm->Bind<std::string(std::string)>(
      "Greeter::shout", [](const std::string& name) { return absl::AsciiStrToUpper(name); });
  if (!bound.ok()) return bound;
  const auto greet = vm->Find<std::string(std::string)>("Greeter::greet");
  if (!greet.ok()) return greet.status();
  return (*greet)("Ada,Grace");
}

int main(int argc, char** argv) {
  const absl::StatusOr<std::string> greeting = Greet(argc == 2 ? argv[1] : ".");
  if (!greeting.ok()) {
    std::cerr << greeting.status().message() << "\n";
    return 1;
  }
  std::cout << *greeting << "\n";
}
