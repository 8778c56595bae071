"""Shrinks a program for as long as it keeps failing."""

import itertools
from collections.abc import Callable

import marks

TRIALS_PER_ROUND = 60


def reduce(program: str, failing: Callable[[list[str]], list[bool]]) -> str:
    """`failing` tells which of some programs still fail. It takes many at once, since starting a VM is the main cost."""
    # The text that an edit would replace, with its replacement. One that spoilt the failure is not tried again.
    spoilers: set[tuple[str, str]] = set()
    is_last_pass = False
    while True:
        untried = [edit for edit in marks.edits(program) if (program[edit.start:edit.end], edit.text) not in spoilers]
        if not untried:
            if is_last_pass:
                return program
            # What was needed once may no longer be.
            spoilers, is_last_pass = set(), True
            continue
        singles = sorted(untried, key=marks.Edit.gain, reverse=True)[:TRIALS_PER_ROUND]
        harmless: list[marks.Edit] = []
        for edit, fails in zip(singles, failing([marks.edited(program, [edit]) for edit in singles])):
            if not fails:
                spoilers.add((program[edit.start:edit.end], edit.text))
            elif not any(map(edit.overlaps, harmless)):
                harmless.append(edit)
        if harmless:
            # Edits that are harmless alone need not be so together.
            trials = [marks.edited(program, harmless[:count]) for count in range(1, len(harmless) + 1)]
            program = [trials[0], *itertools.compress(trials[1:], failing(trials[1:]))][-1]


def indented(source: str) -> str:
    lines, depth = [], 0
    for line in filter(None, map(str.strip, source.splitlines())):
        lines.append("    " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines)
