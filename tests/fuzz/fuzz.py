#!/usr/bin/env python3
"""Runs seeded random programs on Fathom in several modes, and on HotSpot's interpreter. All must agree.

    tests/fuzz/fuzz.py --seeds 0 50000 --jobs 2 --corpus ~/.cache/fathom/corpus
    tests/fuzz/fuzz.py --reduce 417 --mode avx2 > tests/fuzz/regressions/T417_WhatItShows.txt
"""

import argparse
import functools
import multiprocessing
import shlex
import sys
import tempfile
from pathlib import Path

import corpus
import modes
import reducer
from corpus import Corpus

# Programs for each start of a VM. A batch's number chooses its options, so a seed always gets the same ones.
BATCH = 1000


def modes_of(options: argparse.Namespace, seed: int) -> list[modes.Mode]:
    return [modes.mode(name, seed // BATCH, shlex.split(options.options)) for name in options.mode or modes.NAMES]


def batches(first: int, end: int) -> list[range]:
    return [range(max(start, first), min(start + BATCH, end)) for start in range(first - first % BATCH, end, BATCH)]


def check_seeds(options: argparse.Namespace, seeds: range) -> tuple[list[int], list[modes.Failure]]:
    """The seeds whose programs are not valid, and the failures."""
    batch = Corpus(options.corpus).of_seeds(seeds)
    invalid = [seed for seed in seeds if f"T{seed}" not in batch.expected]
    return invalid, [] if options.build_only else modes.check(options.fathom, batch, modes_of(options, seeds.start), options.fail_fast)


def report(failures: list[modes.Failure]) -> int:
    for name, mode, what in failures:
        varying = [option for option in mode.options if option not in modes.COMPILED]
        print(f"{name} in mode {mode.name} ({' '.join(varying)}): {what}", flush=True)
    return len({failure.program for failure in failures})


def fuzz(options: argparse.Namespace) -> int:
    passed = failed = 0
    work = batches(*options.seeds)
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        for seeds, (invalid, failures) in zip(work, pool.imap(functools.partial(check_seeds, options), work)):
            failed += (count := report(failures))
            if failed and options.fail_fast:
                break
            passed += len(seeds) - len(invalid) - count
            if invalid:
                print("not counted, since javac or HotSpot refuses them:", *invalid)
            print(f"up to seed {seeds.stop}: {passed} {'built' if options.build_only else 'passed'}, {failed} failed", flush=True)
    return failed


def check_files(options: argparse.Namespace) -> int:
    """Each file is named after its program, and so starts with the seed that chooses its inputs and options."""
    failed = 0
    for file in options.files:
        batch = Corpus(options.corpus).of_sources({file.stem: corpus.source(file.read_text(), file.stem)})
        if not batch.expected:
            sys.exit(f"javac or HotSpot refuses {file}")
        failed += report(modes.check(options.fathom, batch, modes_of(options, int(file.stem[1:].split("_")[0]))))
    print(f"{len(options.files) - failed} passed, {failed} failed")
    return failed


def reduce(options: argparse.Namespace) -> int:
    seed = options.reduce

    def failing(programs: list[str]) -> list[bool]:
        names = [f"T{seed}_{index}" for index in range(len(programs))]
        batch = Corpus(options.corpus).of_sources(dict(zip(names, map(corpus.source, programs, names))))
        failed = {failure.program for failure in modes.check(options.fathom, batch, modes_of(options, seed))}
        return [name in failed for name in names]

    program = corpus.generate(seed)
    if not failing([program])[0]:
        print(f"seed {seed} does not fail on its own", file=sys.stderr)
        return 1
    print(reducer.indented(corpus.source(reducer.reduce(program, failing), "NAME")))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--seeds", type=int, nargs=2, default=[0, BATCH], metavar=("FIRST", "END"))
    task.add_argument("--files", type=Path, nargs="+", help="run programs that were printed or reduced")
    task.add_argument("--print", type=int, metavar="SEED", help="print a program")
    task.add_argument("--reduce", type=int, metavar="SEED", help="print the least of a program that still fails")
    parser.add_argument("--fathom", default="bazel-bin/fathom", help="the program under test")
    parser.add_argument("--mode", action="append", choices=modes.NAMES, help="default: all")
    parser.add_argument("--options", default="", help="further options for every mode")
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="keep the classes and HotSpot's results here, for later runs")
    parser.add_argument("--build-only", action="store_true", help="only fill the corpus")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--fail-fast", action="store_true", help="stop at the first VM in which a program fails")
    options = parser.parse_args()
    if options.print is not None:
        print(reducer.indented(corpus.source(corpus.generate(options.print), "NAME")))
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        options.corpus = (options.corpus or Path(scratch)).resolve()
        task = reduce if options.reduce is not None else check_files if options.files else fuzz
        return 1 if task(options) else 0


if __name__ == "__main__":
    sys.exit(main())
