#!/usr/bin/env python3
"""Measures the generator: plants plausible bugs in the compiler, one at a time, and prints which seed first finds each.

    tests/fuzz/plant.py --seeds 0 5000 --corpus ~/.cache/fathom/corpus

It edits the sources for one build and puts them back. In that build, a variable of the environment turns each bug on.
Further arguments go to fuzz.py.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Bug(NamedTuple):
    fault: str
    file: str
    # An expression of the file, after enough text to make it unique, and what it becomes.
    before: str
    right: str
    wrong: str


# One for each kind of fault that recurs in the histories of optimizing compilers.
BUGS = [
    Bug("a division floats above its check", "compiler/ir/rules/arithmetic.cc",
        "== nullptr || ", "division.rhs()->type()->MayBe(0)", "division.rhs()->type()->min == 0"),
    Bug("a loop's limit overflows", "compiler/opt/loops/counted_loop.cc",
        "overshoot = most_stride - ", "(form != Form::kInclusive)", "true"),
    Bug("a counter's last value is proved impossible", "compiler/opt/loops/counted_loop.cc",
        "const Wide overshoot = ", "(stride * direction).range().max", "Wide{1}"),
    Bug("two shifts combine to one by the width", "compiler/ir/rules/bits.cc",
        "", "IsCount(root, a.bits() + c.bits())", "a.bits() + c.bits() <= BitWidth(root.kind())"),
    Bug("a store that a load reads is removed", "compiler/opt/stores.cc",
        "kLookAlong && ", "!IsReadAt(node, address.access.slice)", "true"),
    Bug("deoptimization resumes before a store", "compiler/parse/graph_kit.cc",
        "kStateSearchLimit && ", "IsRepeatable(node)", "IsRepeatable(node) || node->Is(Op::kStore)"),
    Bug("a removed box comes back as a new object", "runtime/tiering/deoptimization.cc",
        "Ref object = ", "CachedBox(description)", "Ref()"),
    Bug("the vectorizer's alias test is one lane short", "compiler/opt/loops/vector/dependences.cc",
        "distance - (", "(plan_.lanes - 1)", "plan_.lanes - 2"),
    Bug("a stale hierarchy is trusted", "compiler/parse/dispatch.cc",
        "UniqueTarget(bound, *link.method);\n  if (", "target != nullptr", "false"),
    Bug("a card mark is left out after a safepoint", "compiler/opt/stores.cc",
        "kLookBack && ", "!point->Has(ir::kSafepoint)", "point != object"),
]


def switch(number: int) -> str:
    return f"FATHOM_PLANTED_{number}"


def planted(text: str, bug: Bug, number: int) -> str:
    if text.count(bug.before + bug.right) != 1:
        sys.exit(f"{bug.file} has changed: bug {number} needs a new place")
    choice = f'(std::getenv("{switch(number)}") != nullptr ? ({bug.wrong}) : ({bug.right}))'
    return "#include <cstdlib>\n" + text.replace(bug.before + bug.right, bug.before + choice)


def build(command: str, program: Path) -> None:
    originals = {bug.file: (ROOT / bug.file).read_text() for bug in BUGS}
    try:
        for number, bug in enumerate(BUGS, 1):
            (ROOT / bug.file).write_text(planted((ROOT / bug.file).read_text(), bug, number))
        subprocess.run(command, shell=True, cwd=ROOT, check=True)
        # No later run may find the bugs under the usual name.
        shutil.move(ROOT / "bazel-bin/fathom", program)
    finally:
        for file, text in originals.items():
            (ROOT / file).write_text(text)


def hunt(program: Path, number: int, arguments: list[str]) -> bool:
    command = [ROOT / "tests/fuzz/fuzz.py", "--fathom", program, "--mode=optimizer", "--mode=avx2", "--fail-fast", *arguments]
    output = subprocess.run(command, env=os.environ | {switch(number): "1"}, stdout=subprocess.PIPE, text=True).stdout
    seeds = {int(seed) for seed in re.findall(r"^T(\d+) in mode", output, re.MULTILINE)}
    verdict = f"found by seed {min(seeds)}" if seeds else f"MISSED ({output.splitlines()[-1]})"
    print(f"{number:2}. {BUGS[number - 1].fault}: {verdict}", flush=True)
    return bool(seeds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--build", default="tools/fathom --help >/dev/null", help="the command that builds bazel-bin/fathom; may be empty")
    parser.add_argument("--program", type=Path, default=ROOT / "bazel-bin/fathom-planted", help="where the build is kept")
    parser.add_argument("--bugs", type=int, nargs="*", default=range(1, len(BUGS) + 1))
    options, arguments = parser.parse_known_args()
    if options.build:
        build(options.build, options.program)
    found = sum(hunt(options.program, number, arguments) for number in options.bugs)
    print(f"{found} of {len(options.bugs)} found")
    return 0 if found == len(options.bugs) else 1


if __name__ == "__main__":
    sys.exit(main())
