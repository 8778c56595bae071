"""Writes random Java programs, from the templates in java_grammar.py and java_loops.py."""

import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import java_grammar as grammar
import java_loops as loops
from marks import mark

HOLE = re.compile(r"\$([A-Za-z]+)(\d?)")
BOXES = {"int": "Integer", "long": "Long", "float": "Float", "double": "Double"}
CHOICES = grammar.CHOICES | loops.CHOICES
DECLARATIONS = grammar.DECLARATIONS | {"best": ("int best = 0;", "best"), "count": ("int count = 0;", "count"),
                                       "any": ("boolean any = false;", "(any ? 1 : 0)")}
ELEMENTS = {"i": "int", "l": "long", "b": "byte", "s": "short", "c": "char", "f": "float", "d": "double"}
ARRAYS = "ia ib la lb ba bb sa sb ca fa fb da db".split()
# The most iterations that nested loops multiply to, in a tame call.
WORK = 128
FEATURE_WEIGHTS = {"bits": 3, "identities": 4, "exceptions": 4, "indices": 4, "objects": 6, "locks": 2, "classes": 2,
                   "types": 2, "boxes": 2, "strings": 1.5, "bulk": 1.5, "handles": 1, "transcendental": 1}
KERNEL_WEIGHTS = {"bits": 3, "identities": 1, "transcendental": 1}
# New features join at a new seed, so that the programs before it, and the corpora that hold them, stay as they are.
LATER_SEED = 30_000
LATER_WEIGHTS = FEATURE_WEIGHTS | {"boundaries": 2.5, "collections": 0.7}


def promoted(array: str) -> str:
    return ELEMENTS[array[0]] if array[0] in "lfd" else "int"


@dataclass(frozen=True)
class Scope:
    """What may be written at some place in a program."""

    features: list[str]
    # The numeric types to prefer, and how many variables each type has.
    types: list[str]
    variables: int
    arrays: list[str]
    # How much deeper expressions and statements may nest.
    depth: int = 2
    nesting: int = 2
    work: int = WORK
    counters: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    helpers: tuple[str, ...] = ()
    # In a kernel, which is a loop meant for the vectorizer: its only indices.
    indices: list[str] | None = None


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.names = 0
        # The share of statements that are kernels. Programs that are all kernels need few features.
        self.kernel_share = rng.choice([0, 0, 0, 0.15, 1, 1])
        weights = KERNEL_WEIGHTS if self.kernel_share == 1 else FEATURE_WEIGHTS if seed < LATER_SEED else LATER_WEIGHTS
        count = rng.randint(0, 1) if self.kernel_share == 1 else rng.randint(1, 4)
        self.scope = Scope(features=sorted(set(rng.choices(list(weights), list(weights.values()), k=count))),
                           types=rng.choice([["int"], ["int", "long"], ["int", "int", *BOXES], list(BOXES)]),
                           variables=rng.choice([2, 3, 3, 4, 12]), arrays=rng.choice([ARRAYS, *loops.ARRAY_SETS[:9]]))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    @contextmanager
    def within(self, **changes: object) -> Iterator[None]:
        outer, self.scope = self.scope, replace(self.scope, **changes)
        yield
        self.scope = outer

    def fill(self, template: str, kind: str = "", **given: str) -> str:
        if "$T" in template or "#" in template:
            kind = kind or self.rng.choice(self.scope.types)
            template = template.replace("$T", f"${kind}").replace("#T", kind).replace("#Box", BOXES[kind])
        shared: dict[str, str] = {}

        def expand(hole: re.Match[str]) -> str:
            if not hole[2] or hole[0] not in shared:
                shared[hole[0]] = given[hole[1]] if hole[1] in given else self.expand(hole[1])
            return shared[hole[0]]

        return HOLE.sub(expand, template)

    def expand(self, name: str) -> str:
        if name in CHOICES:
            text = self.fill(self.rng.choice(CHOICES[name]))
            return f"({text})" if text[0] == "-" else text
        if name in grammar.COMMON:
            return self.expression(name)
        if name[:-1] in BOXES:
            return {"V": self.variable, "S": self.carried, "A": self.array, "E": self.element}[name[-1]](name[:-1])
        return getattr(self, name)()

    def featured(self, part: str) -> list[str]:
        """The templates of that part in one of the features that have any."""
        tables = [grammar.FEATURES[name][part] for name in self.scope.features if part in grammar.FEATURES[name]]
        return self.rng.choice(tables) if tables else []

    # Expressions.

    def expression(self, kind: str) -> str:
        depth = self.scope.depth
        if kind != "boolean" and (depth <= 0 or self.chance(0.2)):
            return mark(kind, self.leaf(kind))
        if kind == "boolean" and self.scope.indices is None and self.chance(0.15):
            return self.rng.choice(["flag", "rare", "!rare"])
        templates = self.chance(0.45) and depth > 0 and self.featured(kind) or grammar.COMMON[kind]
        if depth <= 0:
            templates = templates[:4]
        elif kind == "int" and self.scope.helpers and self.scope.indices is None and self.chance(0.2):
            templates = self.scope.helpers
        template = self.rng.choice(templates)
        with self.within(depth=depth - 1):
            text = f"({self.fill(template, kind * (kind in BOXES))})"
        # A choice or an element may have a narrower type.
        return mark(kind, f"((int) {text})" if kind == "int" and ("?" in template or "[" in template) else text)

    def leaf(self, kind: str) -> str:
        scope, roll = self.scope, self.rng.random()
        if roll < (0.2 if scope.indices is None else 0.7) and scope.arrays:
            array = self.array(kind, may_convert=True)
            element = f"{array}[{self.index()}]"
            if array[0] in "bs" and self.chance(0.4):
                element = f"({element} & {255 if array[0] == 'b' else 65535})"
            return element if ELEMENTS[array[0]] == kind else f"(({kind}) {element})"
        if self.chance(0.25):
            return self.expand(f"{kind}K")
        if scope.counters and self.chance(0.25):
            return f"(({kind}) {self.rng.choice(scope.counters)})"
        return self.variable(kind) if scope.indices is None or self.chance(0.1) else f"{kind[0]}0"

    def number(self) -> str:
        return self.expression(self.rng.choice(self.scope.types))

    def pure(self) -> str:
        """An int from i0 and i1 alone."""
        with self.within(features=[], types=["int"], variables=2, arrays=[], indices=[], helpers=()):
            return self.expression("int")

    def variable(self, kind: str) -> str:
        return f"{kind[0]}{self.rng.randrange(self.scope.variables)}"

    def carried(self, kind: str) -> str:
        """A kernel reads the first variable of each type, and writes the others."""
        return f"{kind[0]}{self.rng.randint(1, self.scope.variables)}"

    def array(self, kind: str = "", may_convert: bool = False) -> str:
        fitting = [name for name in self.scope.arrays if kind in ("", promoted(name))]
        return self.rng.choice(fitting or (self.scope.arrays if may_convert else [kind[0] + "a"]))

    def element(self, kind: str) -> str:
        return f"{kind[0]}{self.rng.choice('ab')}[{self.index()}]"

    def index(self) -> str:
        """In bounds, unless the call is wild."""
        if self.scope.indices:
            return self.rng.choice(self.scope.indices)
        if self.scope.counters and self.chance(0.75):
            forms = ["$k"] * 8 + ["$k + 1", "$k - 1", "$k - 2", "$k + 5", "$k + offset", "$k >> 1", "$k * 3 & 63", "ba[$k] & 63"]
            return self.fill(self.rng.choice(forms), k=self.rng.choice([*self.scope.counters, self.scope.counters[-1]]))
        return self.fill(self.rng.choice(["$small", "$small", "offset", "offset + $small", "n", "$intV & 63", "$intV & 7",
                                          "$intV >>> 26"]))

    # Statements.

    def name(self) -> str:
        self.names += 1
        return f"t{self.names}"

    def block(self, most: int = 3) -> str:
        return "".join(self.statement() for _ in range(self.rng.randint(1, most)))

    def statement(self) -> str:
        scope = self.scope
        if scope.work >= 64 and self.chance(self.kernel_share):
            return mark("statement", self.kernel() + "\n")
        if scope.nesting <= 0 or self.chance(0.55):
            return self.simple()
        with self.within(nesting=scope.nesting - 1):
            if scope.work >= 4 and self.chance(0.4):
                return mark("statement", self.loop() + "\n")
            templates = self.chance(0.5) and self.featured("compound") or grammar.COMPOUND
            return mark("statement", self.fill(self.rng.choice(templates)) + "\n")

    def simple(self) -> str:
        part = "slow" if self.scope.work >= WORK // 4 and self.chance(0.5) else "statement"
        templates = self.chance(0.65) and (self.featured(part) or self.featured("statement")) or grammar.SIMPLE
        return mark("statement", f"{{ {self.fill(self.rng.choice(templates))} }}\n")

    def store(self) -> str:
        array = self.array()
        operator = self.rng.choice(["=", "=", "+="])
        return f"{array}[{self.index()}] {operator} ({ELEMENTS[array[0]]}) {self.expression(promoted(array))};"

    def observe(self) -> str:
        return mark("statement", self.fill("h = 31 * h + #Box.hashCode($TV);\n"))

    def jump(self) -> str:
        if not self.scope.labels:
            return self.observe()
        return self.fill(f"if ($boolean) {self.rng.choice(['break', 'continue'])} {self.rng.choice(self.scope.labels)};")

    def switch(self) -> str:
        spread, first = self.rng.choice([(1, 0), (1, 0), (3, 0), (1000, 0), (1, 2**31 - 12), (1, 3 - 2**31)])
        with self.within(depth=1):
            cases = [f"case {first + key * spread}: {self.simple()}{'break;' * self.chance(0.7)}\n"
                     for key in self.rng.sample(range(-3, 12), self.rng.randint(1, 8))]
            selector = self.fill(self.rng.choice([f"$int % 12 * {spread} + {first}"] * 3 + ["$int", "$int & 7"]))
        return f"switch ({selector}) {{\n{''.join(cases)}default: {self.statement()}}}"

    def loop(self) -> str:
        counter, label, work = self.name(), self.name(), self.scope.work
        if work >= WORK and self.chance(0.15):
            return self.fill(self.rng.choice(loops.WHOLE), k=counter)
        if self.chance(0.3):
            template, trips, high = self.rng.choice(loops.ODD), min(work, 8), ""
        else:
            template, trips = self.rng.choice(loops.COUNTED), min(work, self.rng.choice([4, 8, 16, 64]))
            limits = loops.WHOLE_ARRAY if trips == 64 else [f"{2 + trips}", f"2 + (n & {trips - 1})", f"Math.min(i0 >> 1, {2 + trips})"]
            high = f"({self.fill(self.rng.choice(limits))})"
        with self.within(work=work // trips, counters=(*self.scope.counters, counter), labels=(*self.scope.labels, label)):
            body = self.block()
        return self.fill(template if "$label" in template else f"$label {template}", label=f"{label}:", k=counter, high=high, body=body)

    def kernel(self) -> str:
        counter, layout, arrays = self.name(), self.rng.choice(loops.LAYOUTS), self.rng.choice(loops.ARRAY_SETS)
        is_inexact = "transcendental" in self.scope.features
        with self.within(indices=[self.fill(index, k=counter) for index in layout.indices], counters=(counter,), arrays=arrays,
                         features=[name for name in self.scope.features if name in ("bits", "identities")],
                         types=sorted({promoted(array) for array in arrays}), depth=self.rng.choice([1, 1, 2, 2, 3])):
            steps = [self.rng.choice(loops.INEXACT_STEPS if is_inexact and self.chance(0.7) else loops.STEPS)
                     for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3]))]
            body = "".join(mark("statement", self.fill(step, k=counter) + "\n") for step in steps)
            high = f"({self.fill(self.rng.choice(layout.limits))})"
            template = self.rng.choice(loops.COUNTED[:1] * 12 + loops.COUNTED)
            return self.fill(template, label="", k=counter, high=high, body=body, **({"step": "1"} if self.chance(0.8) else {}))

    # Methods.

    def method(self, head: str, body: str, parameters: list[str]) -> str:
        """Declares what the body uses, and returns a hash of it all."""
        words = set(re.findall(r"(?<![.\w])\w+", body))
        declarations, terms = [], []
        for name, (declaration, term) in DECLARATIONS.items():
            if name in words:
                words |= set(re.findall(r"(?<![.\w])\w+", declaration))
                declarations.insert(0, declaration * (name not in parameters))
                terms.append(term)
        for name in sorted(word for word in words if re.fullmatch(r"[ilfd]\d+", word)):
            kind, number = ELEMENTS[name[0]], int(name[1:])
            inputs = {"int": 3, "long": 2}.get(kind, 1)
            value = f"in.{name}" if number < inputs else f"in.{name[0]}{number % inputs} + {number}"
            if name not in parameters:
                declarations.append(f"{kind} {name} = {self.expand(f'{kind}K') if self.chance(0.12) else value};")
            terms.append(f"{BOXES[kind]}.hashCode({name})" if name[0] in "fd" else name)
        if "close" in words or "in.rough" in body:
            declarations.append("in.isInexact = true;")
        lines = [*(mark("statement", f"{text}\n") for text in declarations if text), body,
                 *(mark("statement", f"h = 31 * h + {term};\n") for term in terms if term)]
        return f"{head} {{\nlong h = 0;\n{''.join(lines)}return h;\n}}\n"

    def helper(self) -> str:
        """A method to inline, or to call with arguments on the stack."""
        name, kinds = self.name(), self.rng.choices(self.scope.types, k=self.rng.choice([1, 2, 3, 14]))
        parameters = [f"{kind[0]}{kinds[:at].count(kind)}" for at, kind in enumerate(kinds)]
        declared = "".join(f", {kind} {parameter}" for kind, parameter in zip(kinds, parameters))
        with self.within(work=4, nesting=1):
            body = self.block(2)
        lock = "synchronized " * ("locks" in self.scope.features and self.chance(0.5))
        cell = "$cell" if {"objects", "locks"} & set(self.scope.features) else "c0"
        arguments = "".join(f", ${kind}" + "V" * (len(kinds) > 3) for kind in kinds)
        self.scope = replace(self.scope, helpers=(*self.scope.helpers, f"(int) {name}(in, {cell}{arguments})"))
        return mark("statement", self.method(f"static {lock}long {name}(Inputs in, Cell c0{declared})", body, ["c0", *parameters]))

    def program(self) -> str:
        members = [mark("statement", self.fill(grammar.CLASSES))] if "classes" in self.scope.features else []
        members += [mark("statement", grammar.COLLECTORS)] * ("collections" in self.scope.features)
        if self.kernel_share < 1:
            members += [self.helper() for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2]))]
        body = self.block(2) if self.kernel_share == 1 else self.block(3) + self.block(3) + self.simple()
        # A handler sees the variables as an exception left them, but its absence lets more be optimized.
        if self.chance(0.25):
            body = mark("statement", f"try {{\n{mark('statement', body)}}} catch (RuntimeException caught) {{\nh++;\n}}\n")
        members.append(self.method("public long run(Inputs in)", body, []))
        return f"final class NAME implements Program {{\n{''.join(members)}}}\n"


def generate(seed: int) -> str:
    return Writer(seed).program()
