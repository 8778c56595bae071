"""Random programs in raw bytecode, with what javac never emits.

Blocks jump to one another at will, so loops are irreducible; values stay on the stack across jumps; there are
subroutines; and ints that do not fit are stored and returned as narrow types. Each block burns fuel, so a program ends.
Every block starts and ends with one int on the stack.
"""

import random

from assembler import RELATIONS
from marks import mark

FUEL, RETURN_ADDRESS, INTS_ARRAY, BYTES_ARRAY, BOOLEANS_ARRAY, CELL, OTHER_CELL, SCRATCH = 2, 3, 4, 5, 6, 7, 8, 9
INTS, LONGS, DOUBLES = range(11, 19), range(19, 25, 2), range(25, 29, 2)
INT_OPERATIONS = "iadd iadd iadd isub isub imul ishl ishr iushr iand ior ixor ixor".split()
# Each shuffle, with how many ints it needs and how many it adds.
SHUFFLES = [("dup_x1", 2, 1), ("dup_x2", 3, 1), ("dup2", 2, 2), ("dup2_x1", 3, 2), ("dup2_x2", 4, 2), ("swap", 2, 0)]
NARROW_FIELDS = ["z Z", "b B", "s S", "c C", "i I"]
NARROWING_METHODS = "".join(f".method 8 to{kind} (I){kind}\niload 0\nireturn\n" for kind in "ZBSC")


def code(*instructions: str) -> str:
    return "".join(text if text.endswith(("\n", "»")) else text.replace("; ", "\n") + "\n" for text in instructions)


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.blocks = [f"block{i}" for i in range(rng.randint(2, 8))]
        self.has_subroutine = rng.random() < 0.3
        self.has_objects = rng.random() < 0.5
        self.labels = 0

    def label(self) -> str:
        self.labels += 1
        return f"label{self.labels}"

    def cell(self) -> int:
        return self.rng.choice([CELL, OTHER_CELL])

    def address(self, array: int) -> str:
        return code(f"aload {array}; iload {self.rng.choice(INTS)}; sipush {self.rng.choice([63] * 7 + [127])}; iand")

    def push(self) -> str:
        pick = self.rng.choice
        ways = [lambda: code(f"iload {pick(INTS)}")] * 9 + [
            lambda: code(f"sipush {self.rng.randrange(-40, 300)}"),
            lambda: code(self.address(INTS_ARRAY), "iaload"),
            lambda: code(self.address(pick([BYTES_ARRAY, BOOLEANS_ARRAY])), "baload"),
            lambda: code(f"lload {pick(LONGS)}; lload {pick(LONGS)}", pick(["lcmp", "ladd; l2i", "dup2_x2; lsub; lcmp"])),
            lambda: code(f"dload {pick(DOUBLES)}; dload {pick(DOUBLES)}", pick(["dcmpl", "dcmpg", "dmul; d2i"])),
            lambda: code(f"iload {pick(INTS)}; invokestatic NAME to{(kind := pick('ZBSC'))} (I){kind}"),
            lambda: code(f"aload {self.cell()}; getfield Cell {pick(NARROW_FIELDS)}" if self.has_objects else "sipush 3")]
        return mark("push", pick(ways)())

    def shuffle(self) -> str:
        shuffle, needs, adds = self.rng.choice(SHUFFLES)
        consumers = [[f"istore {self.rng.choice(INTS)}", self.rng.choice(INT_OPERATIONS), "iadd"] for _ in range(needs + adds - 1)]
        return code(*(self.push() for _ in range(needs - 1)), shuffle, *map(self.rng.choice, consumers))

    def allocation(self) -> str:
        """The object is on the stack, not yet initialized, across a branch."""
        skip = self.label()
        return code("new Cell; dup", self.push(), self.push(), f"if{self.rng.choice(RELATIONS)} {skip}; ineg; {skip}:",
                    f"aload {self.cell()}; invokespecial Cell <init> (ILCell;)V; astore {self.cell()}")

    def reuse_of_slot(self) -> str:
        """Paths merge with different types in one local."""
        other, end = self.label(), self.label()
        return code(self.push(), f"ifle {other}; dup; i2l; lstore {SCRATCH}; lload {SCRATCH}; l2i; goto {end}",
                    f"{other}:; aload {CELL}; astore {SCRATCH}; aload {SCRATCH}; instanceof Cell; {end}:; iadd")

    def work(self) -> str:
        pick = self.rng.choice
        wide, real = pick(LONGS), pick(DOUBLES)
        ways = [self.shuffle] * 5 + [
            self.reuse_of_slot,
            lambda: code(self.push(), pick(["idiv", "irem", "i2b; iadd", "i2c; ixor"])),
            lambda: code(f"dup; i2l; lload {wide}", pick("ladd lsub lmul land lor lxor".split()), f"lstore {wide}"),
            lambda: code(f"lload {wide}; dup2_x1; pop2; dup_x2", pick(["lshl", "lshr", "lushr"]), f"lstore {pick(LONGS)}"),
            lambda: code(f"dup; i2d; dload {real}", pick(["dadd", "dsub", "ddiv"]), f"dstore {real}"),
            lambda: code(f"iinc {pick(INTS)} {self.rng.randrange(-128, 128)}"),
            lambda: code(self.address(INTS_ARRAY), self.push(), "iastore"),
            lambda: code(self.address(pick([BYTES_ARRAY, BOOLEANS_ARRAY])), self.push(), "bastore")]
        if self.has_objects:
            ways += [self.allocation, self.allocation,
                     *[lambda: code(f"aload {self.cell()}", self.push(), f"putfield Cell {pick(NARROW_FIELDS)}")] * 3,
                     lambda: code(f"aload {self.cell()}; dup; monitorenter; swap; ineg; swap; monitorexit")]
        return mark("statement", pick(ways)())

    def branch(self) -> str:
        roll, target = self.rng.random(), self.rng.choice(self.blocks)
        if roll < 0.25:
            first, count = self.rng.randint(-3, 2), self.rng.randint(1, 7)
            is_table = self.rng.random() < 0.6
            keys = range(first, first + count) if is_table else sorted(self.rng.sample(range(-8, 9), count))
            cases = " ".join(f"{key} {self.rng.choice(self.blocks)}" for key in keys)
            return code(self.push(), "sipush 9; irem", f"{'table' if is_table else 'lookup'}switch {target} {cases}")
        relation = self.rng.choice(RELATIONS)
        return code(self.push(), f"if{relation} {target}") if roll < 0.6 else code(self.push(), self.push(), f"if_icmp{relation} {target}")

    def block(self, label: str) -> str:
        call = mark("statement", code("jsr subroutine")) if self.has_subroutine and self.rng.random() < 0.4 else ""
        work = "".join(self.work() for _ in range(self.rng.randint(1, 3)))
        return code(f"{label}:; iinc {FUEL} -1; iload {FUEL}; ifle done") + work + call + mark("statement", self.branch())

    def start(self) -> str:
        fields = [("astore", INTS_ARRAY, "ia [I"), ("astore", BYTES_ARRAY, "ba [B"), ("astore", BOOLEANS_ARRAY, "za [Z"),
                  ("astore", CELL, "cell LCell;"), ("astore", OTHER_CELL, "other LCell;"),
                  *[("istore", local, f"i{local % 3} I") for local in INTS], *[("dstore", local, "d0 D") for local in DOUBLES],
                  *[("lstore", local, f"l{local // 2 % 2} J") for local in LONGS]]
        loads = "".join(f"aload 1\ngetfield Inputs {field}\n{store} {local}\n" for store, local, field in fields)
        return ".method 1 run (LInputs;)J\n" + loads + code(f"sipush {self.rng.choice([10, 20, 50])}; dup; istore {FUEL}")

    def end(self) -> str:
        terms = [*(f"iload {local}; i2l" for local in INTS), *(f"lload {local}" for local in LONGS),
                 *(f"dload {local}; invokestatic java/lang/Double doubleToLongBits (D)J" for local in DOUBLES),
                 *[f"aload {CELL}; invokestatic Cell hash (Ljava/lang/Object;)J"] * self.has_objects]
        first, last = sorted(self.rng.sample(range(len(self.blocks) + 1), 2))
        bounds = [*self.blocks, "handler"]
        caught = self.rng.choice(["any", "any", "java/lang/ArithmeticException", "java/lang/IndexOutOfBoundsException"])
        text = code(f"goto {self.rng.choice(self.blocks)}", f"handler:; pop; iload {INTS[0]}; goto {self.rng.choice(self.blocks)}",
                    "done:; i2l", *(mark("statement", code(f"sipush 31; i2l; lmul; {term}; ladd")) for term in terms), "lreturn",
                    mark("statement", code(f".catch {bounds[first]} {bounds[last]} handler {caught}")))
        if self.has_subroutine:
            text += code(f"subroutine:; astore {RETURN_ADDRESS}", self.shuffle(), f"ret {RETURN_ADDRESS}")
        return text

    def program(self) -> str:
        return self.start() + "".join(map(self.block, self.blocks)) + self.end() + NARROWING_METHODS


def generate(seed: int) -> str:
    return Writer(seed).program()
