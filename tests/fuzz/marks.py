"""A generated program is text with marks round the parts that a reducer may take away or make simpler.

A part has a kind. It can give way to the simplest text of that kind, or to a part of the same kind within it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

MARK = re.compile(r"«(\w+):|»")
SIMPLEST = {"statement": [""], "int": ["1"], "long": ["1L"], "float": ["1f"], "double": ["1d"],
            "boolean": ["true", "false"], "push": ["sipush 1\n"]}


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    def gain(self) -> int:
        return self.end - self.start - len(self.text)

    def overlaps(self, other: "Edit") -> bool:
        return self.start < other.end and other.start < self.end


def mark(kind: str, text: str) -> str:
    return f"«{kind}:{text}»"


def unmarked(program: str) -> str:
    return MARK.sub("", program)


def edits(program: str) -> Iterator[Edit]:
    # Each open part's start and kind, and the outermost parts of that kind that have been found in it.
    open_parts: list[tuple[int, str, list[str]]] = []
    for found in MARK.finditer(program):
        if found[1]:
            open_parts.append((found.start(), found[1], []))
            continue
        start, kind, inner = open_parts.pop()
        yield from (Edit(start, found.end(), text) for text in SIMPLEST[kind] + inner)
        if outer := next((part for part in reversed(open_parts) if part[1] == kind), None):
            outer[2].append(program[start:found.end()])


def edited(program: str, changes: list[Edit]) -> str:
    for start, end, text in sorted(changes, reverse=True):
        program = program[:start] + text + program[end:]
    return program
