#!/usr/bin/env bash
# Runs each example, and compares the end of its output.
set -euo pipefail

expect() {
  local expected=$1 actual
  actual=$("${@:2}")
  [[ $actual == *"$expected" ]] || { printf '%s printed:\n%s\nand not:\n%s\n' "$2" "$actual" "$expected" && exit 1; }
}

kernels=examples/Kernels.class
expect "sum = 55" examples/hello_compiler
expect "hypotenuse = 5" examples/build_graph
expect "odd = 3" examples/own_intrinsic $kernels
expect $'84 / 2 = 42\n84 / 0 throws java.lang.ArithmeticException' examples/from_c $kernels
expect "[2.5, 5.0, 7.5]" python3 examples/from_python.py api/libfathom.so $kernels
expect "Hello, ADA and GRACE" examples/embed_vm examples
expect "1267650600228229401496703205376" python3 examples/vm_from_python.py api/libfathom.so
