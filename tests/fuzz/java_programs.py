"""Random Java tests, as trees of statements from which a reducer may drop any one."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from java_expressions import ARRAYS, CELLS, NUMERIC, VARIABLES, Expressions, promoted

# The most iterations that nested loops may multiply to.
WORK = 300
EXCEPTIONS = ["ArithmeticException", "IndexOutOfBoundsException", "NullPointerException", "IllegalStateException",
              "RuntimeException", "RuntimeException"]
PROLOGUE = """int i2 = in.i2, i3 = 3, i4 = -7; long l1 = in.l1, l2 = 5; float f0 = in.f0, f1 = 1;
double d0 = in.d0, d1 = 0; boolean rare = in.rare; int i1 = in.i1;
int[] ia = in.ia, ib = in.ib; long[] la = in.la; byte[] ba = in.ba, bb = in.bb; short[] sa = in.sa;
char[] ca = in.ca; float[] fa = in.fa; double[] da = in.da; Object[] objects = in.objects;
Cell c1 = new Cell(i1, l0), c2 = c1; Shape shape = in.shape; IntUnaryOperator op = shape; Integer boxed = i0;"""
RESULT = "i0 + 3L * i1 + 5L * i2 + 7L * i3 + 11L * i4 + l0 + 13 * l1 + 17 * l2"
FULL_RESULT = RESULT + " + Float.hashCode(f0) + 3L * Float.hashCode(f1) + Double.hashCode(d0) + 5L * Double.hashCode(d1)"


@dataclass
class Statement:
    """Text, with lists of nested statements between its parts."""

    parts: list["str | list[Statement]"]

    def lines(self, indent: str, without: "set[int]") -> Iterator[str]:
        if id(self) in without:
            return
        for part in self.parts:
            if isinstance(part, str):
                yield indent + part
            else:
                for statement in part:
                    yield from statement.lines(indent + "  ", without)

    def nested(self, without: "set[int]") -> "Iterator[Statement]":
        for part in self.parts:
            for statement in [] if isinstance(part, str) else part:
                if id(statement) not in without:
                    yield statement
                    yield from statement.nested(without)


def line(text: str) -> Statement:
    return Statement([text])


@dataclass
class JavaTest:
    methods: list[Statement]

    def source(self, name: str, without: "set[int]") -> str:
        body = [text for method in self.methods for text in method.lines("  ", without)]
        return "\n".join(["import java.util.function.*;", f"public class {name} implements ToLongFunction<Inputs> {{",
                          *body, "}", ""])

    def statements(self, without: "set[int]") -> list[Statement]:
        return [statement for method in self.methods for statement in method.nested(without)]


@dataclass
class Generator:
    rng: random.Random
    values: Expressions
    names: int = 0
    work: int = WORK
    labels: list[str] = field(default_factory=list)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def block(self, depth: int, most: int = 3) -> list[Statement]:
        return [self.statement(depth) for _ in range(self.rng.randint(1, most))]

    def statement(self, depth: int) -> Statement:
        simple: list[Callable[[], Statement]] = [self.assign, self.assign, self.assign, self.store, self.store,
                                                 self.objects, self.objects, self.jump, self.library]
        if depth <= 0 or self.values.chance(0.45):
            return self.rng.choice(simple)()
        compound = [self.branch, self.branch, self.switch, self.guarded, self.locked]
        if self.work >= 4:
            compound += [self.counted_loop, self.counted_loop, self.odd_loop]
        if self.work >= 64:
            compound += [self.kernel, self.kernel, self.kernel]
        return self.rng.choice(compound)(depth - 1)

    def assign(self) -> Statement:
        kind = self.rng.choice(["int", "int", *NUMERIC])
        operator = self.rng.choice(["=", "=", "+=", "-=", "*="] + (["^=", "|="] if kind in ("int", "long") else []))
        return line(f"{self.rng.choice(VARIABLES[kind])} {operator} {self.values.of(kind)};")

    def store(self) -> Statement:
        array = self.rng.choice(list(ARRAYS))
        element = ARRAYS[array]
        operator = self.rng.choice(["=", "=", "+="])
        return line(f"{self.values.element(array)} {operator} ({element}) {self.values.of(promoted(element))};")

    def objects(self) -> Statement:
        a, b = self.values.cell(), self.values.cell()
        template = self.rng.choice([
            f"{a} = new Cell({{int}}, {{long}})", f"{a} = new Cell({{int}}, {b}.l)", f"{a}.i = {{int}}",
            f"{a}.i += {b}.i", f"{a}.l ^= {{long}}", f"{a}.b = (byte) {{int}}", f"{a}.c += {{int}}",
            f"{a}.d = {{double}}", f"{a}.next = {b}", f"{a} = {b}", f"if ({b}.next != null) {a} = {b}.next",
            f"if (rare) Inputs.escaped = {a}", f"objects[{{int}} & 7] = {a}", "objects[{int} & 7] = boxed",
            f"if (objects[{{int}} & 7] instanceof Cell) {a} = (Cell) objects[i0 & 7]", "boxed = {int}",
            "boxed += 1", "shape = Shape.of(rare ? {int} & 3 : 0, {int})", "op = shape",
            "Inputs.staticInt += {int}", "Inputs.staticLong = {long}", "Inputs.volatileInt = {int}"])
        return line(self.values.fill(template, 1)[1:-1] + ";")

    def library(self) -> Statement:
        name = self.fresh("t")
        template = self.rng.choice([
            "System.arraycopy(ia, {int} & 7, ib, {int} & 7, {int} & 63);",
            "System.arraycopy(ba, {int} & 7, bb, 1, {int} & 31);", "java.util.Arrays.fill(sa, 1, 9, (short) {int});",
            "ib = ia.clone();", "bb = java.util.Arrays.copyOf(ba, 72 + ({int} & 3));",
            f"int {name} = {{int}}; op = x -> x * {name} + 1;",
            f"int[] {name} = new int[3]; {name}[0] = {{int}}; {name}[2] = {{int}}; i3 += {name}[rare ? i0 & 3 : 2];",
            f"long[] {name} = new long[{{int}} % 9]; l2 += {name}.length;",
            'i4 += new StringBuilder().append({int}).append("x").append({long}).toString().hashCode();'])
        return line(self.values.fill(template, 1)[1:-1])

    def jump(self) -> Statement:
        ways = ["throw new IllegalStateException()", f"return (int) ({RESULT})"]
        if self.labels and self.values.chance(0.7):
            way = f"{self.rng.choice(['break', 'continue'])} {self.rng.choice(self.labels)}"
            return line(f"if ({self.values.condition()}) {way};")
        return line(f"if (rare && {self.values.condition()}) {self.rng.choice(ways)};")

    def branch(self, depth: int) -> Statement:
        otherwise: list[str | list[Statement]] = ["} else {", self.block(depth)] if self.values.chance(0.5) else []
        return Statement([f"if ({self.values.condition()}) {{", self.block(depth), *otherwise, "}"])

    def switch(self, depth: int) -> Statement:
        spread = self.rng.choice([1, 1, 3, 1000])
        parts: list[str | list[Statement]] = [f"switch ({self.values.of('int', 1)} % 12 * {spread}) {{"]
        for key in self.rng.sample(range(-3, 12), self.rng.randint(1, 9)):
            parts += [f"case {key * spread}:", self.block(min(depth, 1) - 1, 1), "break;" * self.values.chance(0.7)]
        return Statement([*parts, "default:", self.block(depth, 1), "}"])

    def guarded(self, depth: int) -> Statement:
        parts: list[str | list[Statement]] = ["try {", self.block(depth)]
        if self.values.chance(0.8):
            parts += [f"}} catch ({self.rng.choice(EXCEPTIONS)} {self.fresh('e')}) {{", self.block(depth - 1, 2)]
        if len(parts) == 2 or self.values.chance(0.2):
            parts += ["} finally {", self.block(0, 1)]
        return Statement([*parts, "}"])

    def locked(self, depth: int) -> Statement:
        return Statement([f"synchronized ({self.rng.choice(CELLS)}) {{", self.block(depth), "}"])

    def loop(self, header: str, counter: str, trips: int, body: Callable[[], list[Statement]]) -> Statement:
        label, outer_work = self.fresh("loop"), self.work
        self.work //= trips
        self.labels.append(label)
        self.values.counters.append(counter)
        statements = body()
        self.values.counters.pop()
        self.labels.pop()
        self.work = outer_work
        return Statement([f"{label}: {header}", statements, "}"])

    def counted_header(self, counter: str, trips: int) -> str:
        stride = self.rng.choice([1] * 6 + [2, 3, 4])
        span = min(trips * stride, 64)
        low = self.rng.choice(["2", "2", "3", "2 + (i1 & 3)"])
        high = self.rng.choice([f"{2 + span}", f"2 + (i0 & {span - 1})", f"Math.min(i1, {2 + span})"])
        if trips >= 64 and self.values.chance(0.4):
            high = f"{self.rng.choice(list(ARRAYS))}.length - 6"
        limit = self.fresh("n")
        if self.values.chance(0.25):
            test = self.rng.choice([">", ">="])
            return f"for (int {counter} = {high}, {limit} = {low}; {counter} {test} {limit}; {counter} -= {stride}) {{"
        test = self.rng.choice(["<", "<", "<="])
        return f"for (int {counter} = {low}, {limit} = {high}; {counter} {test} {limit}; {counter} += {stride}) {{"

    def counted_loop(self, depth: int) -> Statement:
        counter, trips = self.fresh("k"), min(self.work, self.rng.choice([4, 8, 16, 64]))
        return self.loop(self.counted_header(counter, trips), counter, trips, lambda: self.block(depth))

    def odd_loop(self, depth: int) -> Statement:
        """A counter that is long, wraps, or meets its limit by inequality. Fuel bounds the trips."""
        counter, raw, fuel = self.fresh("k"), self.fresh("r"), self.fresh("fuel")
        header = self.rng.choice([
            f"int {raw} = Integer.MAX_VALUE - 5, {fuel} = 0; {raw} <= Integer.MAX_VALUE - (i0 & 1); {raw} += 2",
            f"int {raw} = Integer.MIN_VALUE + 4, {fuel} = 0; {raw} > Integer.MIN_VALUE + (i1 & 1); {raw} -= 3",
            f"long {raw} = l0, {fuel} = 0; {raw} < l0 + 6; {raw}++",
            f"long {raw} = 2, {fuel} = 0; {raw} < i1; {raw} += 3",
            f"int {raw} = i0, {fuel} = 0; {raw} != i1; {raw}++",
            f"int {raw} = 2, {fuel} = 0; {raw} < i1; {raw} += i2",
            f"int {raw} = 0, {fuel} = 0; (byte) {raw} >= 0; {raw} += 37"])
        start = f"for ({header}) {{ if (++{fuel} > 8) break; int {counter} = 2 + ((int) {raw} & 63);"
        return self.loop(start, counter, min(self.work, 8), lambda: self.block(depth))

    def kernel(self, _depth: int) -> Statement:
        counter = self.fresh("k")
        self.values.is_kernel = True
        statement = self.loop(self.counted_header(counter, 64), counter, 64,
                              lambda: [self.kernel_step(counter) for _ in range(self.rng.choice([1, 1, 2, 3]))])
        self.values.is_kernel = False
        return statement

    def kernel_step(self, counter: str) -> Statement:
        kind = self.rng.choice(["int", *NUMERIC])
        total, term = self.rng.choice(VARIABLES[kind]), self.values.of(kind, self.rng.randrange(3))
        element = self.values.element(self.values.array_of(kind))
        test = self.values.condition(1)
        steps = [f"{total} += {term};", f"{total} = Math.{self.rng.choice(['min', 'max'])}({total}, {term});",
                 f"if ({test}) i3++;", f"if ({test}) {total} += {term};", f"i4 = 31 * i4 + {self.values.of('int', 1)};",
                 f"if ({element} > {total}) {{ {total} = {element}; i3 = {counter}; }}", f"l2 ^= {self.values.of('long', 1)};",
                 f"i3 += {self.values.of('int', 1)}; ib[{counter}] = i3;", f"if ({test}) {{ i4 = {counter}; break; }}"]
        if self.values.chance(0.45):
            return line(self.rng.choice(steps))
        return Statement([f"if ({test}) {{", [self.store()], "}"]) if self.values.chance(0.25) else self.store()


def generate(seed: int) -> JavaTest:
    rng = random.Random(seed)
    generator = Generator(rng, Expressions(rng))
    methods = []
    for _ in range(rng.choice([0, 0, 1, 2])):
        name = generator.fresh("helper")
        generator.work = 4
        lock = "synchronized " * (rng.random() < 0.15)
        methods.append(Statement([f"static {lock}int {name}(Inputs in, int i0, long l0, Cell c0) {{", PROLOGUE,
                                  generator.block(1), f"return (int) ({RESULT});", "}"]))
        generator.values.helpers.append(name)
    generator.work = WORK
    cells = rng.choice(["", " + c1.i + c2.l", " + Cell.hash(c1) + Cell.hash(c2) + boxed"])
    methods.append(Statement(["public long applyAsLong(Inputs in) {", "int i0 = in.i0; long l0 = in.l0; Cell c0 = in.cell;",
                              PROLOGUE, generator.block(rng.choice([1, 2, 3]), 7), f"return {FULL_RESULT}{cells};", "}"]))
    return JavaTest(methods)
