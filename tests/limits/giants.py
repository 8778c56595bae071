#!/usr/bin/env python3
"""Java methods of any size, in several shapes. As a program, it prints Giants.java, which has the largest."""

from collections.abc import Callable

# Each shape gives its i-th statement, and how many of them fill 64 KB of bytecode.
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "straight": (lambda i: f"x = (x ^ y) * {2 * (i % 60) + 3} + a[{i % 50}]; a[{i * 7 % 50}] = y += x >>> 3;", 2850),
    "branches": (lambda i: f"if ((x & {1 << i % 7}) > y % 3) x += a[{i % 50}]; else y ^= x + {i % 100};", 2460),
    "loops": (lambda i: f"for (int i = 0; i < a.length; i++) x += a[i] ^ y + {i % 100};", 2600),
    "handlers": (lambda i: f"try {{ x += checked(a[y & 31] + {i % 100}); }} catch (RuntimeException e) {{ y += x; }}", 2830),
    "objects": (lambda i: f"{{ int[] t = {{x, y}}; if (x == {i % 100}) kept = t; x += t[1]; }}", 2320),
}

COMMON = """static Object kept;
static final RuntimeException REFUSED = new RuntimeException();
static int checked(int n) { if (n % 64 == 0) throw REFUSED; return n; }
"""


def method(name: str, body: str) -> str:
    return f"static int {name}(int[] a, int x, int y) {{\n{body}\nreturn x + y;\n}}\n"


def shaped(name: str, shape: str, statements: int) -> str:
    return method(name, "\n".join(map(SHAPES[shape][0], range(statements))))


def java_class(name: str, members: list[str]) -> str:
    return f"class {name} {{\n{COMMON}{''.join(members)}}}\n"


def switch(name: str, cases: int, stride: int) -> str:
    arms = "".join(f"case {i * stride}: {'' if i % 8 else f'return y + {i};'}\n" for i in range(cases))
    return method(name, f"switch (x * 37 % {cases} * {stride}) {{\n{arms}}}")


def nest(name: str, depth: int) -> str:
    heads = "".join(f"for (int i{i} = 0; i{i} < a[1]; i{i}++)\n" for i in range(depth))
    return method(name, f"{heads} x += y + i0 + i{depth - 1};")


def many_arguments(name: str) -> str:
    kinds = [("int", "float", "int[]")[i % 3] for i in range(255)]
    parameters = ", ".join(f"{kind} p{i}" for i, kind in enumerate(kinds))
    total = " ".join(f"s = s * 3 + (int) p{i}{'[2]' * (kind == 'int[]')};" for i, kind in enumerate(kinds))
    arguments = ", ".join("a" if kind == "int[]" else f"x + {i}" for i, kind in enumerate(kinds))
    return f"static int callee({parameters}) {{ int s = 0; {total} return s; }}\n" + method(name, f"y += callee({arguments});")


def giants() -> str:
    methods = {shape: shaped(shape, shape, most) for shape, (_, most) in SHAPES.items()}
    methods["table"] = switch("table", 5000, 1)
    methods["lookup"] = switch("lookup", 5000, 1000)
    methods["arguments"] = many_arguments("arguments")
    methods["nest100"] = nest("nest100", 100)
    methods["nest1000"] = nest("nest1000", 1000)
    calls = "".join(f"""{{
        int[] a = java.util.stream.IntStream.range(0, 50).toArray();
        int sum = 0;
        for (int i = 0; i < 150; i++) sum = sum * 31 + {name}(a, i, sum);
        System.out.println("{name} " + sum);
    }}""" for name in methods)
    return java_class("Giants", [*methods.values(), f"public static void main(String[] args) {{ {calls} }}"])


if __name__ == "__main__":
    print(giants())
