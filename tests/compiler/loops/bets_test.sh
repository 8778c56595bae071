#!/bin/bash
# LoopBets must print the same when its loops are optimized, lose their bets and poll, as when it is interpreted.
set -euo pipefail
fathom=$1 jar=$2

expected=$("$fathom" run -Xint -cp "$jar" LoopBets)
[[ $expected == *saxpy* ]]
for options in -XX:UseAVX=3 -XX:UseAVX=2 -XX:-UseSuperWord -XX:+DeoptimizeALot; do
  echo "$options"
  "$fathom" run -Xbatch -XX:Tier4BackEdgeThreshold=3000 -XX:+VerifyGraph -XX:+VerifyRegisterAllocator "$options" \
    -cp "$jar" LoopBets 2>&1 | diff - <(echo "$expected")
done
