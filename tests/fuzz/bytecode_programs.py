"""Random tests in raw bytecode, with what javac never emits.

Blocks jump to one another at will, so loops are irreducible; values stay on the stack across jumps; handlers are
also reached by falling into loops; and there are subroutines. Each block burns fuel, so the test ends.
"""

import random
import struct

INPUTS, FUEL, RETURN_ADDRESS, ARRAY = 1, 2, 3, 4
INTS = range(5, 13)
LONGS = range(13, 19, 2)
MAX_LOCALS = 19

ILOAD, LLOAD, ALOAD, ISTORE, LSTORE, ASTORE = 21, 22, 25, 54, 55, 58
IALOAD, IASTORE, SIPUSH, POP, DUP, IINC = 46, 79, 17, 87, 89, 132
IADD, LADD, IAND, I2L, L2I, LCMP = 96, 97, 126, 133, 136, 148
IFEQ, IFLE, IF_ICMPEQ, GOTO, JSR, RET, TABLESWITCH, LRETURN = 153, 158, 159, 167, 168, 169, 170, 173
GETFIELD, INVOKESPECIAL, CHECKCAST, RETURN = 180, 183, 192, 177
INT_OPERATIONS = [96, 96, 100, 104, 108, 112, 120, 122, 124, 126, 128, 130]
LONG_OPERATIONS = [97, 101, 105, 127, 129, 131]
# Each shuffle, with how many ints it needs and how many it adds.
SHUFFLES = [(90, 2, 1), (91, 3, 1), (92, 2, 2), (93, 3, 2), (94, 4, 2), (95, 2, 0)]


class Pool:
    def __init__(self) -> None:
        self.entries: dict[bytes, int] = {}

    def add(self, entry: bytes) -> int:
        return self.entries.setdefault(entry, len(self.entries) + 1)

    def text(self, text: str) -> int:
        return self.add(struct.pack(">BH", 1, len(text)) + text.encode())

    def klass(self, name: str) -> int:
        return self.add(struct.pack(">BH", 7, self.text(name)))

    def member(self, tag: int, holder: str, name: str, descriptor: str) -> int:
        name_and_type = self.add(struct.pack(">BHH", 12, self.text(name), self.text(descriptor)))
        return self.add(struct.pack(">BHH", tag, self.klass(holder), name_and_type))


class Assembler:
    def __init__(self) -> None:
        self.code = bytearray()
        self.labels: dict[str, int] = {}
        # Where an offset goes, its format, the instruction that it counts from, and its label.
        self.patches: list[tuple[int, str, int, str]] = []

    def emit(self, *code: int) -> None:
        self.code += bytes(code)

    def emit_short(self, opcode: int, operand: int) -> None:
        self.code += struct.pack(">Bh", opcode, operand)

    def bind(self, label: str) -> None:
        self.labels[label] = len(self.code)

    def offset(self, layout: str, origin: int, label: str) -> None:
        self.patches.append((len(self.code), layout, origin, label))
        self.code += bytes(struct.calcsize(layout))

    def jump(self, opcode: int, label: str) -> None:
        self.emit(opcode)
        self.offset(">h", len(self.code) - 1, label)

    def table(self, default: str, cases: list[str]) -> None:
        origin = len(self.code)
        self.emit(TABLESWITCH, *[0] * (3 - origin % 4))
        self.offset(">i", origin, default)
        self.code += struct.pack(">ii", 0, len(cases) - 1)
        for label in cases:
            self.offset(">i", origin, label)

    def finish(self) -> bytes:
        for place, layout, origin, label in self.patches:
            struct.pack_into(layout, self.code, place, self.labels[label] - origin)
        return bytes(self.code)


class Body(Assembler):
    """Every block starts and ends with one int on the stack."""

    def __init__(self, rng: random.Random, pool: Pool) -> None:
        super().__init__()
        self.rng, self.pool = rng, pool
        self.blocks = [f"block{i}" for i in range(rng.randint(3, 10))]
        self.has_subroutine = rng.random() < 0.3
        self.start()
        for block in self.blocks:
            self.block(block)
        self.end()

    def start(self) -> None:
        self.emit(ALOAD, INPUTS)
        self.emit_short(CHECKCAST, self.pool.klass("Inputs"))
        self.emit(ASTORE, INPUTS)
        fields = [(ARRAY, ASTORE, "ia", "[I"), *[(local, ISTORE, f"i{local % 3}", "I") for local in INTS],
                  *[(local, LSTORE, f"l{local // 2 % 2}", "J") for local in LONGS]]
        for local, store, name, descriptor in fields:
            self.emit(ALOAD, INPUTS)
            self.emit_short(GETFIELD, self.pool.member(9, "Inputs", name, descriptor))
            self.emit(store, local)
        self.emit_short(SIPUSH, self.rng.choice([20, 100]))
        self.emit(DUP, ISTORE, FUEL)

    def push_int(self) -> None:
        roll = self.rng.random()
        if roll < 0.15:
            self.emit_short(SIPUSH, self.rng.randrange(-40, 300))
        elif roll < 0.3:
            self.push_element_address()
            self.emit(IALOAD)
        elif roll < 0.4:
            self.emit(LLOAD, self.rng.choice(LONGS), LLOAD, self.rng.choice(LONGS), self.rng.choice([LCMP, LADD]))
            self.emit(*[L2I] * (self.code[-1] == LADD))
        else:
            self.emit(ILOAD, self.rng.choice(INTS))

    def push_element_address(self) -> None:
        self.emit(ALOAD, ARRAY, ILOAD, self.rng.choice(INTS))
        self.emit_short(SIPUSH, self.rng.choice([63, 63, 63, 127]))
        self.emit(IAND)

    def work(self) -> None:
        shuffle, needs, adds = self.rng.choice(SHUFFLES)
        for _ in range(needs - 1):
            self.push_int()
        self.emit(shuffle)
        for _ in range(needs + adds - 1):
            self.emit(*self.rng.choice([[ISTORE, self.rng.choice(INTS)], [self.rng.choice(INT_OPERATIONS)], [IADD]]))
        roll = self.rng.random()
        if roll < 0.3:
            local = self.rng.choice(LONGS)
            self.emit(DUP, I2L, LLOAD, local, self.rng.choice(LONG_OPERATIONS), LSTORE, local)
        elif roll < 0.5:
            self.push_element_address()
            self.push_int()
            self.emit(IASTORE)

    def block(self, label: str) -> None:
        self.bind(label)
        self.emit(IINC, FUEL, 255, ILOAD, FUEL)
        self.jump(IFLE, "done")
        for _ in range(self.rng.randint(1, 3)):
            self.work()
        if self.has_subroutine and self.rng.random() < 0.4:
            self.jump(JSR, "subroutine")
        self.push_int()
        roll = self.rng.random()
        if roll < 0.2:
            self.emit_short(SIPUSH, 7)
            self.emit(IAND)
            self.table(self.rng.choice(self.blocks), self.rng.choices(self.blocks, k=self.rng.randint(1, 8)))
        elif roll < 0.6:
            self.jump(IFEQ + self.rng.randrange(6), self.rng.choice(self.blocks))
        else:
            self.push_int()
            self.jump(IF_ICMPEQ + self.rng.randrange(6), self.rng.choice(self.blocks))

    def end(self) -> None:
        self.jump(GOTO, self.rng.choice(self.blocks))
        self.bind("handler")
        self.emit(POP, ILOAD, INTS[0])
        self.jump(GOTO, self.rng.choice(self.blocks))
        self.bind("done")
        self.emit(I2L)
        for local in INTS:
            self.emit(DUP + 3, LADD, ILOAD, local, I2L, LADD)
        for local in LONGS:
            self.emit(LLOAD, local, LADD)
        self.emit(LRETURN)
        if self.has_subroutine:
            self.bind("subroutine")
            self.emit(ASTORE, RETURN_ADDRESS)
            self.work()
            self.emit(RET, RETURN_ADDRESS)

    def handlers(self) -> list[tuple[int, int, int, int]]:
        first, last = sorted(self.rng.sample([*self.blocks, "handler"], 2), key=self.labels.__getitem__)
        caught = self.rng.choice([0, self.pool.klass("java/lang/ArithmeticException")])
        return [(self.labels[first], self.labels[last], self.labels["handler"], caught)]


def method(pool: Pool, name: str, descriptor: str, code: bytes, handlers: list[tuple[int, int, int, int]]) -> bytes:
    rows = b"".join(struct.pack(">4H", *row) for row in handlers)
    attribute = struct.pack(">HHI", 16, MAX_LOCALS, len(code)) + code + struct.pack(">H", len(handlers)) + rows + b"\0\0"
    return struct.pack(">5HI", 1, pool.text(name), pool.text(descriptor), 1, pool.text("Code"), len(attribute)) + attribute


def generate(seed: int, name: str) -> bytes:
    """A class file of version 49, which needs no stack maps and may have subroutines."""
    pool = Pool()
    body = Body(random.Random(seed), pool)
    constructor = struct.pack(">3BHB", ALOAD, 0, INVOKESPECIAL, pool.member(10, "java/lang/Object", "<init>", "()V"), RETURN)
    methods = (method(pool, "<init>", "()V", constructor, []) +
               method(pool, "applyAsLong", "(Ljava/lang/Object;)J", body.finish(), body.handlers()))
    shape = struct.pack(">7H", 0x21, pool.klass(name), pool.klass("java/lang/Object"), 1,
                        pool.klass("java/util/function/ToLongFunction"), 0, 2)
    return struct.pack(">IHHH", 0xCAFEBABE, 0, 49, len(pool.entries) + 1) + b"".join(pool.entries) + shape + methods + b"\0\0"
