"""Random Java expressions over the variables that every generated test declares."""

import random
from dataclasses import dataclass, field

NUMERIC = ["int", "long", "float", "double"]
VARIABLES = {
    "int": ["i0", "i1", "i2", "i3", "i4"],
    "long": ["l0", "l1", "l2"],
    "float": ["f0", "f1"],
    "double": ["d0", "d1"],
}
# Each array with its element type.
ARRAYS = {"ia": "int", "ib": "int", "ba": "byte", "bb": "byte", "sa": "short", "ca": "char",
          "la": "long", "fa": "float", "da": "double"}
CELLS = ["c0", "c1", "c2"]
FIELDS = {"int": ["i", "b", "c", "key"], "long": ["l"], "double": ["d"]}
CONSTANTS = {
    "int": ["0", "1", "-1", "2", "3", "7", "8", "10", "31", "32", "33", "255", "256", "-128", "65535", "1000003",
            "0x55555555", "Integer.MAX_VALUE", "Integer.MIN_VALUE"],
    "long": ["0L", "1L", "-1L", "7L", "64L", "1000L", "0xFFFFFFFFL", "(1L << 32)", "0x9E3779B97F4A7C15L",
             "Long.MAX_VALUE", "Long.MIN_VALUE"],
    "float": ["0f", "-0f", "1f", "-1f", "0.5f", "2f", "3.25f", "1e30f", "Float.NaN"],
    "double": ["0.0", "-0.0", "1.0", "-1.0", "0.25", "2.0", "0.1", "1e300", "Double.NaN"],
}
# Library calls by result type. A word in braces is an argument of that type.
CALLS = {
    "int": ["Math.min({int}, {int})", "Math.max({int}, {int})", "Math.abs({int})", "Integer.bitCount({int})",
            "Long.bitCount({long})", "Integer.numberOfLeadingZeros({int})", "Long.numberOfTrailingZeros({long})",
            "Integer.reverseBytes({int})", "Integer.rotateLeft({int}, {int})", "Integer.compare({int}, {int})",
            "Long.compare({long}, {long})", "Integer.compareUnsigned({int}, {int})", "Long.signum({long})",
            "Float.floatToIntBits({float})", "Math.round({float})", "Math.floorMod({int}, 7)",
            "Double.compare({double}, {double})"],
    "long": ["Math.min({long}, {long})", "Math.max({long}, {long})", "Math.abs({long})", "Long.reverse({long})",
             "Math.multiplyHigh({long}, {long})", "Long.rotateRight({long}, {int})", "Integer.toUnsignedLong({int})",
             "Double.doubleToLongBits({double})"],
    "float": ["Math.min({float}, {float})", "Math.max({float}, {float})", "Math.abs({float})",
              "(float) Math.sqrt({float})"],
    "double": ["Math.min({double}, {double})", "Math.max({double}, {double})", "Math.abs({double})",
               "Math.sqrt({double})", "Math.floor({double})", "Math.ceil({double})", "Math.rint({double})",
               "Math.signum({double})"],
}
# These may throw, or have effects.
RISKY_CALLS = {
    "int": ["Math.addExact({int}, {int})", "Math.multiplyExact({int} >> 12, {int} >> 12)", "shape.area({int})",
            "op.applyAsInt({int})", "c0.bump({int})", "Integer.divideUnsigned({int}, {int} | 1)", "boxed.intValue()",
            "Inputs.staticInt", "Inputs.volatileInt", "((Shape) op).size", "ib.length"],
    "long": ["Math.subtractExact({long}, {long})", "Inputs.staticLong", "Long.remainderUnsigned({long}, {long} | 1)"],
}


def promoted(element: str) -> str:
    return element if element in NUMERIC else "int"


@dataclass
class Expressions:
    rng: random.Random
    # The int counters of the loops around the current statement, innermost last.
    counters: list[str] = field(default_factory=list)
    # Static methods that take (int, long, Cell) and return an int.
    helpers: list[str] = field(default_factory=list)
    # Keeps to what a vectorizer takes: no calls with effects, no objects, and mostly the innermost counter.
    is_kernel: bool = False

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def of(self, kind: str, depth: int = 3) -> str:
        if depth <= 0 or self.chance(0.15):
            return self.leaf(kind)
        roll = self.rng.random()
        if roll < 0.5:
            return self.binary(kind, depth - 1)
        if roll < 0.62:
            return self.conversion(kind, depth - 1)
        if roll < 0.72:
            return f"({self.condition(depth - 1)} ? {self.of(kind, depth - 1)} : {self.of(kind, depth - 1)})"
        if roll < 0.77:
            return f"({self.rng.choice('-~' if kind in ('int', 'long') else '-')}({self.of(kind, depth - 1)}))"
        if roll < 0.9 or self.is_kernel or kind not in RISKY_CALLS:
            return self.fill(self.rng.choice(CALLS[kind]), depth - 1)
        if kind == "int" and self.helpers and self.chance(0.5):
            return self.fill(f"{self.rng.choice(self.helpers)}(in, {{int}}, {{long}}, {self.cell()})", depth - 1)
        return self.fill(self.rng.choice(RISKY_CALLS[kind]), depth - 1)

    def fill(self, template: str, depth: int) -> str:
        head, *rest = template.split("{")
        for part in rest:
            kind, text = part.split("}")
            head += self.of(kind, depth) + text
        return f"({head})"

    def leaf(self, kind: str) -> str:
        roll = self.rng.random()
        if roll < (0.6 if self.is_kernel else 0.2):
            return f"(({kind}) {self.element(self.array_of(kind))})"
        if roll < 0.3 and kind in FIELDS and not self.is_kernel:
            return f"(({kind}) {self.cell()}.{self.rng.choice(FIELDS[kind])})"
        if self.chance(0.3):
            return f"({self.rng.choice(CONSTANTS[kind])})"
        if kind == "int" and self.counters and self.chance(0.3):
            return self.rng.choice(self.counters)
        return self.rng.choice(VARIABLES[kind])

    def binary(self, kind: str, depth: int) -> str:
        lhs = self.of(kind, depth)
        if kind in ("float", "double"):
            return f"({lhs} {self.rng.choice('++--**/' if self.is_kernel else '+++---***//%')} {self.of(kind, depth)})"
        operator = self.rng.choice(["+", "+", "-", "-", "*", "&", "&", "|", "^", "<<", ">>", ">>>", "/", "%"])
        if operator in "/%":
            divisors = [text for text in CONSTANTS[kind] if text not in ("0", "0L")]
            rhs = self.rng.choice(divisors) if self.is_kernel or self.chance(0.7) else self.of(kind, 0)
        elif "<" in operator or ">" in operator:
            rhs = str(self.rng.randrange(-2, 66)) if self.chance(0.7) else self.of("int", depth)
        else:
            rhs = self.of(kind, depth)
        return f"({lhs} {operator} {rhs})"

    def conversion(self, kind: str, depth: int) -> str:
        narrow = f"({self.rng.choice(['byte', 'short', 'char'])}) " if kind == "int" and self.chance(0.5) else ""
        return f"(({kind}) {narrow}{self.of(self.rng.choice(NUMERIC), depth)})"

    def condition(self, depth: int = 2) -> str:
        roll = self.rng.random()
        if roll < 0.15 and depth > 0:
            return f"({self.condition(depth - 1)} {self.rng.choice(['&&', '||', '^'])} {self.condition(depth - 1)})"
        if roll < 0.35 and not self.is_kernel:
            return self.rng.choice(["rare", "rare", "!rare", f"({self.cell()}.next == null)", "(c0 == c1)",
                                    "(shape instanceof Shape.Square)", "(shape != null)", "(ia == ib)",
                                    "(objects[i0 & 7] instanceof Cell)", "(boxed == Integer.valueOf(i0 & 127))"])
        kind = self.rng.choice(["int", "int", "int", *NUMERIC])
        relation = self.rng.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"({self.of(kind, depth)} {relation} {self.of(kind, depth - 1)})"

    def cell(self) -> str:
        return self.rng.choice(CELLS)

    def array_of(self, kind: str) -> str:
        return self.rng.choice([name for name, element in ARRAYS.items() if promoted(element) == kind])

    def element(self, array: str) -> str:
        return f"{array}[{self.index()}]"

    def index(self) -> str:
        """Mostly within a tame array, whose counters stay between 2 and 66."""
        if self.counters and self.chance(0.95 if self.is_kernel else 0.7):
            counter = self.counters[-1] if self.chance(0.8) else self.rng.choice(self.counters)
            forms = ["{}"] * 12 + ["{} + 1", "{} - 1", "{} + 2", "{} - 2", "{} + 5", "70 - {}", "{} >> 1",
                                   "{} + (i2 & 3)", "ba[{}] & 63", "({} * 3) & 63"]
            if self.chance(0.02):
                forms = ["2 * {}", "3 * {} + 1", "{} + i2", "i2 - {}"]
            return self.rng.choice(forms).format(counter)
        if self.chance(0.4):
            return str(self.rng.randrange(8))
        return self.rng.choice(VARIABLES["int"]) + self.rng.choice([" & 63", " & 63", " & 7", " >>> 26", " % 64 & 127"])
