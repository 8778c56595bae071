"""Assembles a Program from text, as a class file of version 49, which needs no stack maps and may have subroutines.

A line is `label:`, an instruction with its operands, `.method FLAGS NAME DESCRIPTOR`, or `.catch FROM TO HANDLER CLASS`.
A member is `CLASS NAME DESCRIPTOR`, and a switch has its default and then `KEY LABEL` for each case.
"""

import struct


def typed(prefixes: str, *stems: str) -> list[str]:
    return [prefix + stem for stem in stems for prefix in prefixes]


RELATIONS = ["eq", "ne", "lt", "ge", "gt", "le"]
# Runs of mnemonics, by their first opcode.
RUNS = {
    1: ["aconst_null"], 17: ["sipush"], 21: typed("ilfda", "load"), 46: typed("ilfdabcs", "aload"), 54: typed("ilfda", "store"),
    79: [*typed("ilfdabcs", "astore"), *"pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap".split(),
         *typed("ilfd", "add", "sub", "mul", "div", "rem", "neg"), *typed("il", "shl", "shr", "ushr", "and", "or", "xor"),
         *"iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg".split(),
         *(f"if{relation}" for relation in RELATIONS), *(f"if_icmp{relation}" for relation in RELATIONS),
         *"if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch".split(), *typed("ilfda", "return"),
         *"return getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic".split()],
    187: ["new"], 191: "athrow checkcast instanceof monitorenter monitorexit".split(), 198: ["ifnull", "ifnonnull"],
}
OPCODES = {name: opcode for first, names in RUNS.items() for opcode, name in enumerate(names, first)}
MAX_STACK, MAX_LOCALS = 24, 32


class Pool:
    def __init__(self) -> None:
        self.entries: dict[bytes, int] = {}

    def add(self, entry: bytes) -> int:
        return self.entries.setdefault(entry, len(self.entries) + 1)

    def text(self, text: str) -> int:
        return self.add(struct.pack(">BH", 1, len(text)) + text.encode())

    def klass(self, name: str) -> int:
        return self.add(struct.pack(">BH", 7, self.text(name)))

    def member(self, holder: str, name: str, descriptor: str) -> int:
        name_and_type = self.add(struct.pack(">BHH", 12, self.text(name), self.text(descriptor)))
        return self.add(struct.pack(">BHH", 10 if descriptor[0] == "(" else 9, self.klass(holder), name_and_type))


class Method:
    def __init__(self, pool: Pool, flags: str, name: str, descriptor: str) -> None:
        self.pool = pool
        self.head = struct.pack(">3H", int(flags), pool.text(name), pool.text(descriptor))
        self.code = bytearray()
        self.labels: dict[str, int] = {}
        # Where an offset goes, its format, the instruction that it counts from, and its label.
        self.patches: list[tuple[int, str, int, str]] = []
        self.handlers: list[list[str]] = []

    def add(self, word: str, *operands: str) -> None:
        if word.endswith(":"):
            self.labels[word[:-1]] = len(self.code)
        elif word == ".catch":
            self.handlers.append(list(operands))
        else:
            self.code.append(OPCODES[word])
            self.add_operands(word, len(self.code) - 1, *operands)

    def add_operands(self, word: str, origin: int, *operands: str) -> None:
        if word.endswith("switch"):
            self.add_switch(word == "tableswitch", origin, *operands)
        elif word.startswith(("if", "goto", "jsr")):
            self.add_offset(">h", origin, *operands)
        elif len(operands) == 3:
            self.code += struct.pack(">H", self.pool.member(*operands))
        elif word in ("new", "checkcast", "instanceof"):
            self.code += struct.pack(">H", self.pool.klass(*operands))
        else:
            self.code += struct.pack(">h" if word == "sipush" else f">{len(operands)}b", *map(int, operands))

    def add_offset(self, layout: str, origin: int, label: str) -> None:
        self.patches.append((len(self.code), layout, origin, label))
        self.code += bytes(struct.calcsize(layout))

    def add_switch(self, is_table: bool, origin: int, default: str, *cases: str) -> None:
        keys = [int(key) for key in cases[::2]]
        self.code += bytes(3 - origin % 4)
        self.add_offset(">i", origin, default)
        self.code += struct.pack(">ii", keys[0], keys[-1]) if is_table else struct.pack(">i", len(keys))
        for key, label in zip(keys, cases[1::2]):
            self.code += b"" if is_table else struct.pack(">i", key)
            self.add_offset(">i", origin, label)

    def finish(self) -> bytes:
        for place, layout, origin, label in self.patches:
            struct.pack_into(layout, self.code, place, self.labels[label] - origin)
        rows = [struct.pack(">4H", *(self.labels[label] for label in labels), 0 if caught == "any" else self.pool.klass(caught))
                for *labels, caught in self.handlers]
        attribute = (struct.pack(">HHI", MAX_STACK, MAX_LOCALS, len(self.code)) + self.code + struct.pack(">H", len(rows)) +
                     b"".join(rows) + b"\0\0")
        return self.head + struct.pack(">HHI", 1, self.pool.text("Code"), len(attribute)) + attribute


def assemble(text: str, name: str) -> bytes:
    pool = Pool()
    methods: list[Method] = []
    for words in filter(None, map(str.split, text.splitlines())):
        if words[0] == ".method":
            methods.append(Method(pool, *words[1:]))
        else:
            methods[-1].add(*words)
    members = b"".join(method.finish() for method in methods)
    shape = struct.pack(">7H", 0x21, pool.klass(name), pool.klass("java/lang/Object"), 1, pool.klass("Program"), 0, len(methods))
    return struct.pack(">IHHH", 0xCAFEBABE, 0, 49, len(pool.entries) + 1) + b"".join(pool.entries) + shape + members + b"\0\0"
