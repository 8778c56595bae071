"""The ways in which Fathom runs each program. The options that vary depend only on a number: the batch's."""

import random
import re
from typing import NamedTuple

import outcomes
from corpus import Batch

COMPILED = ["-Xbatch", "-XX:+VerifyGraph", "-XX:+VerifyRegisterAllocator", "-XX:+PrintCompilation", "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=dontinline,T*::run", "-XX:CompileCommand=dontinline,Library::opaque",
            "-XX:CompileCommand=dontinline,T*::heap*",
            "-XX:Tier3InvocationThreshold=2", "-XX:Tier4InvocationThreshold=8", "-XX:CompileThreshold=5"]
UNPROFILED = "-XX:-TieredCompilation"
AVX2 = "-XX:UseAVX=2"
# Each has even odds.
STRESSES = ["-XX:+StressIGVN", "-XX:+StressGCM", "-XX:+StressLCM", "-XX:+StressRegisterAllocator", "-XX:+StressInlining"]
# A stressed optimizer has one of these too. Their number is odd, so that each meets both levels, with and without a profile.
HARDSHIPS = [[], ["-XX:+DeoptimizeALot"], ["-XX:+GCStress", "-XX:GCStressInterval=701"], ["-XX:-PruneUnreachedPaths"],
             ["-XX:Tier3BackEdgeThreshold=10", "-XX:Tier4BackEdgeThreshold=20"]]
NAMES = ["interpreter", "quick", "optimizer", "avx2"]


class Mode(NamedTuple):
    name: str
    options: list[str]
    # The level at which every program must have been compiled.
    level: int


class Failure(NamedTuple):
    program: str
    mode: Mode
    what: str


def mode(name: str, number: int, further: list[str]) -> Mode:
    """Of the optimizer's two CPU levels, one has a profile and the other has none. They take turns at that, and at stress."""
    if name == "interpreter":
        return Mode(name, ["-Xint", *further], 0)
    rng = random.Random(f"{name} {number}")
    stresses = [f"-XX:StressSeed={number}", *(option for option in STRESSES if rng.random() < 0.5)]
    if name == "quick":
        return Mode(name, [*COMPILED, "-XX:TieredStopAtLevel=1", *stresses * (number % 2), *further], 1)
    is_avx2 = name == "avx2"
    options = [AVX2] * is_avx2 + [UNPROFILED] * (number % 2 != is_avx2)
    if number // 2 % 2 != is_avx2:
        options += stresses + HARDSHIPS[number % len(HARDSHIPS)]
    return Mode(name, [*COMPILED, *options, *further], 4)


def compiled_programs(log: str, level: int) -> set[str]:
    """From the log of compilations, which names the level only if there are several."""
    lines = re.findall(rf"b +(?:{level} +)?(T\w+)::run (?:@ \d+ )?\(\d+ bytes\)(.*)", log)
    return {name for name, remark in lines if not remark} - {name for name, remark in lines if "SKIPPED" in remark}


def check(fathom: str, batch: Batch, modes: list[Mode], fail_fast: bool = False) -> list[Failure]:
    failures = []
    first: dict[str, str] = {}
    for one in modes:
        run = outcomes.run([fathom, "run", "-Xmn2m", *one.options], batch.class_path, list(batch.expected), fail_fast)
        first = first or run.lines
        compiled = compiled_programs(run.log, one.level)
        for name, line in run.lines.items():
            what = outcomes.difference(line, batch.expected[name], first[name])
            if what or (one.level and name not in compiled and not run.has_died):
                failures.append(Failure(name, one, what or f"it was not compiled at level {one.level}"))
        if failures and fail_fast:
            break
    return failures
