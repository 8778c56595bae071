#!/usr/bin/env python3
"""Prints RandomKernels.java: COUNT loops that are mostly vectorizable, and mix types, strides and roles.

    random_kernels.py SEED COUNT
"""

import random
import sys

NARROW = ["byte", "short", "char"]
INTEGERS = [*NARROW, "int", "long"]
FLOATS = ["float", "double"]
CONSTANTS = [0, 1, 2, 3, 7, 15, 31, 100, 127, 128, 255, 256, 1000, 32767, 65535, -1, -2, -128, -32768, 0x7FFFFFFF]


class Kernel:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        pool = rng.choice([NARROW, ["byte"], ["int"], INTEGERS, FLOATS, INTEGERS + FLOATS])
        self.arrays = {name: rng.choice(pool) for name in "abc"}
        self.kinds = sorted({"int" if kind in NARROW else kind for kind in self.arrays.values()})
        self.variables = {name: rng.choice(self.kinds) for name in "xy"}
        self.readable = [name for name in self.variables if self.one_in(5)]
        self.indices = rng.choice([
            ["i"], ["i"], ["i", "i", "i + 1", "i - 1"], ["i", "i + 4", "i - 4", "j"], ["i", "to - 1 - i"],
            ["i", "i", "i", "from", "i + (k & 3)"], ["2 * i", "2 * i + 1", "i"], ["3 * i", "3 * i + 1", "3 * i + 2"],
        ])

    def one_in(self, count: int) -> bool:
        return self.rng.randrange(count) == 0

    def element(self) -> tuple[str, str]:
        name = self.rng.choice(list(self.arrays))
        return f"{name}[{self.rng.choice(self.indices)}]", self.arrays[name]

    def leaf(self, kind: str) -> str:
        if self.one_in(4):
            return f"({kind}) ({self.rng.choice([*self.rng.sample(CONSTANTS, 3), 'k', 'i', 'j', *self.readable * 3])})"
        if self.one_in(25):
            return f"({kind}) c[(int) {self.element()[0]} & {self.rng.choice([3, 15, 255])}]"
        element, stored = self.element()
        return f"({element} & {self.rng.choice([255, 65535])})" if kind == "int" and stored in NARROW and self.one_in(2) else f"({kind}) {element}"

    def value(self, kind: str, depth: int) -> str:
        if depth == 0 or self.one_in(5):
            return self.leaf(kind)
        a, b = self.value(kind, depth - 1), self.value(kind, depth - 1)
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"-({a})", f"Math.abs({a})", f"Math.min({a}, {b})",
                 f"Math.max({a}, {b})", f"({self.condition(depth - 1)} ? {a} : {b})",
                 f"({kind}) ({self.value(self.rng.choice(self.kinds), depth - 1)})"]
        if kind in FLOATS:
            return self.rng.choice([*forms, f"({a} / {b})", f"({kind}) Math.sqrt({a})"])
        shift = self.rng.choice(["<<", ">>", ">>>"])
        count = self.rng.choice([1, 2, 4, 7, 8, 9, 15, 16, 17, 24, 31, 33])
        return self.rng.choice([*forms, f"({a} & {b})", f"({a} | {b})", f"({a} ^ {b})", f"({a} {shift} {count})",
                                f"({a} {shift} {count})", f"({a} {shift} {b})", f"({a} / {self.rng.choice([2, 3, 255])})",
                                f"({kind}) ({self.rng.choice(NARROW)}) ({a})"])

    def condition(self, depth: int) -> str:
        kind = self.rng.choice(self.kinds)
        test = f"{self.value(kind, min(depth, 1))} {self.rng.choice(['<', '<=', '>', '>=', '==', '!='])} {self.leaf(kind)}"
        return f"({test} {self.rng.choice(['&&', '||', '^'])} {self.condition(0)})" if self.one_in(5) else f"({test})"

    def update(self) -> str:
        name = self.rng.choice(list(self.variables))
        kind = self.variables[name]
        term = self.value(kind, 2)
        other = "y" if name == "x" else "x"
        forms = [f"{name} += {term};", f"{name} -= {term};", f"{name} = {term};", f"{name} = Math.max({name}, {term});",
                 f"{{ {kind} v = {term}; if (v {self.rng.choice(['<', '<=', '>', '>='])} {name}) "
                 f"{{ {name} = v; {other} = {self.rng.choice(['i', self.leaf(self.variables[other])])}; }} }}"]
        if kind not in FLOATS:
            forms += [f"{name}++;", f"{name} ^= {term};", f"{name} = {name} * 33 + {term};"]
        return self.rng.choice(forms)

    def statement(self, depth: int) -> str:
        if depth > 0 and self.one_in(3):
            otherwise = f" else {{ {self.statement(depth - 1)} }}" if self.one_in(2) else ""
            return f"if {self.condition(1)} {{ {self.statement(depth - 1)} }}{otherwise}"
        if self.one_in(12):
            return f"if (((int) {self.element()[0]} & 127) == 77) {self.rng.choice(['break', 'return i'])};"
        if self.one_in(3):
            return self.update()
        element, kind = self.element()
        return f"{element} = ({kind}) ({self.value('int' if kind in NARROW else kind, 3)});"

    def source(self, name: str) -> str:
        low = "from + 4" if any("- " in index[-3:] for index in self.indices) else "from"
        high = {"2": "to / 2", "3": "to / 3"}.get(self.indices[0][0], "to" if len(set(self.indices)) == 1 else "to - 4")
        head = self.rng.choice([f"int i = {low}; i < {high}; i++"] * 4 + [
            f"int i = {high} - 1; i >= {low}; i--", f"int i = {low}; i < {high}; i += 2", f"int i = {low}; i != {high} && i < 2001; i++"])
        arrays = ", ".join(f"{kind}[] {array}" for array, kind in self.arrays.items())
        body = " ".join(self.statement(2) for _ in range(self.rng.choice([1, 1, 2, 2, 3])))
        return (f"static double {name}({arrays}, int from, int to, int k) {{\n"
                f"  {self.variables['x']} x = k; {self.variables['y']} y = 1; int j = 0;\n"
                f"  if (from < -9 || from > 9 || to < -9 || to > 9999) return 0;\n"
                f"  for ({head}, j++) {{ {body} }}\n"
                f"  return x + 0.5 * y + ((long) x & 1023) + j;\n}}")


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    print("final class RandomKernels {")
    for number in range(int(sys.argv[2])):
        print(Kernel(rng).source(f"random{number}"))
    print("}")


if __name__ == "__main__":
    main()
