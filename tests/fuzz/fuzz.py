#!/usr/bin/env python3
"""Runs seeded random programs on Fathom in several modes, and on HotSpot's interpreter. All must agree.

    tests/fuzz/fuzz.py --fathom bazel-bin/fathom --seeds 0 1000
    tests/fuzz/fuzz.py --fathom bazel-bin/fathom --reduce 417 --mode tiered
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import bytecode_programs
import java_programs

SUPPORT = Path(__file__).resolve().parent / "support"
EAGER = ("-Xbatch -XX:+VerifyGraph -XX:+VerifyRegisterAllocator -XX:Tier3InvocationThreshold=4 -XX:CompileThreshold=20 "
         "-XX:Tier3BackEdgeThreshold=300 -XX:Tier4InvocationThreshold=45 -XX:Tier4BackEdgeThreshold=4000 ")
MODES = {
    "interpreter": "-Xint",
    "quick": EAGER + "-XX:TieredStopAtLevel=1",
    "tiered": EAGER,
    "unprofiled": EAGER + "-XX:-TieredCompilation",
    "avx2": EAGER + "-XX:UseAVX=2",
    "stressed": EAGER + "-XX:+DeoptimizeALot -XX:+GCStress -XX:GCStressInterval=500",
}
BATCH = 200
# One seed in this many is raw bytecode.
RAW_EVERY = 8
TIMEOUT_S = 120


def javac(folder: Path, sources: dict[str, str]) -> None:
    for name, source in sources.items():
        (folder / f"{name}.java").write_text(source)
    files = [*SUPPORT.glob("*.java"), *(folder / f"{name}.java" for name in sources)]
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "--release", "17", "-nowarn", "-Xlint:none",
                    "-d", folder, *files], check=True)


def run(command: list[str], folder: Path, names: list[str]) -> dict[str, str]:
    """Each test's hash, or how it died. After a death, the rest run in a new process."""
    results: dict[str, str] = {}
    while remaining := [name for name in names if name not in results]:
        try:
            output = subprocess.run([*command, "-cp", str(folder), "Runner", *remaining], stdout=subprocess.PIPE,
                                    stderr=subprocess.STDOUT, timeout=TIMEOUT_S).stdout
        except subprocess.TimeoutExpired as timeout:
            output = (timeout.stdout or b"") + b"timed out"
        # Any warning lands in the text of the test that was running, and so differs from HotSpot's.
        before, *tests = output.decode(errors="replace").split("@@")
        printed = dict(text.split(":", 1) for text in tests)
        printed[remaining[0]] = before + printed.get(remaining[0], "did not start")
        results |= {name: text.strip()[:400] for name, text in printed.items()}
    return results


def disagreements(fathom: str, modes: dict[str, str], folder: Path, names: list[str]) -> list[tuple[str, str, str]]:
    expected = run(["java", "-Xint", "-XX:+UseSerialGC"], folder, names)
    found = []
    for mode, flags in modes.items():
        actual = run([fathom, "run", *shlex.split(flags)], folder, names)
        found += [(name, mode, actual[name]) for name in names if actual[name] != expected[name]]
    return found


def fuzz(fathom: str, modes: dict[str, str], seeds: range, folder: Path) -> int:
    failed: set[str] = set()
    for first in range(0, len(seeds), BATCH):
        batch = seeds[first:first + BATCH]
        javac(folder, {f"T{seed}": java_programs.generate(seed).source(f"T{seed}", set()) for seed in batch if seed % RAW_EVERY})
        for seed in batch:
            if seed % RAW_EVERY == 0:
                (folder / f"T{seed}.class").write_bytes(bytecode_programs.generate(seed, f"T{seed}"))
        for name, mode, outcome in disagreements(fathom, modes, folder, [f"T{seed}" for seed in batch]):
            print(f"seed {name[1:]} in mode {mode}: {outcome}", flush=True)
            failed.add(name)
    print(f"{len(seeds) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


def reduce(fathom: str, modes: dict[str, str], seed: int, folder: Path) -> int:
    """Each round tries leaving out every statement, alone and with all that could go in the round before."""
    test = java_programs.generate(seed)
    without: set[int] = set()
    spare: list[int] = []
    while True:
        trials = [without | set(spare[:count]) for count in range(len(spare), 0, -1)]
        singles = [id(statement) for statement in test.statements(without)]
        trials += [without | {single} for single in singles]
        names = [f"R{index}" for index in range(len(trials))]
        javac(folder, {name: test.source(name, trial) for name, trial in zip(names, trials)})
        failing = {int(name[1:]) for name, _, _ in disagreements(fathom, modes, folder, names)}
        if not failing:
            print(test.source(f"T{seed}", without))
            return 0
        without = min((trials[index] for index in failing), key=lambda trial: len(test.statements(trial)))
        spare = [single for index, single in enumerate(singles, len(spare)) if index in failing and single not in without]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fathom", required=True, help="the program under test")
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, BATCH], metavar=("FIRST", "END"))
    parser.add_argument("--mode", action="append", choices=MODES, help="default: all")
    parser.add_argument("--options", default="", help="further options for every mode")
    parser.add_argument("--reduce", type=int, metavar="SEED", help="print the least source that still fails")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the sources and classes here")
    options = parser.parse_args()
    if options.reduce is not None and options.reduce % RAW_EVERY == 0:
        parser.error(f"seed {options.reduce} is raw bytecode, which has no source to reduce")
    modes = {mode: f"{MODES[mode]} {options.options}" for mode in options.mode or MODES}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if options.reduce is not None:
            return reduce(options.fathom, modes, options.reduce, folder)
        return fuzz(options.fathom, modes, range(*options.seeds), folder)


if __name__ == "__main__":
    sys.exit(main())
