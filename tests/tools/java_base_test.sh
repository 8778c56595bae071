#!/usr/bin/env bash
# Compiles every method of java.base at a tier, with the graph verifier and the allocation checker on.
set -euo pipefail

summary=$(./fathom compile --module java.base --tier "$1" -XX:+VerifyGraph -XX:+VerifyRegisterAllocator)
echo "$summary"
[[ $summary =~ ^compiled\ (5[0-9]{4})\ of\ ([0-9]+)\ .*\ 0\ bailouts && ${BASH_REMATCH[1]} == "${BASH_REMATCH[2]}" ]]
