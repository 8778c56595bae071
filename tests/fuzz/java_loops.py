"""The loops of random Java programs, as templates in the notation of java_grammar.py.

$k is the counter, which in a tame call is between 2 and 6 short of the arrays' ends. Every loop ends on any input: at its
limit, when its fuel runs out, or at an access that comes to be out of bounds.
"""

from typing import NamedTuple

CHOICES = {
    "low": ["2", "2", "3", "2 + (offset & 3)"],
    "step": ["1"] * 5 + ["2", "3", "4", "7"],
    "below": ["<", "<", "<="],
    "above": [">", ">="],
    "wrapStep": ["1", "1", "2", "3", "5", "8"],
    "window": ["($intV & 7)", "(n & 7)", "5"],
}

# Counted loops from $low to $high.
COUNTED = [
    *["for (int $k = $low; $k $below $high; $k += $step) {\n$body}"] * 6,
    *["for (int $k = $high; $k $above $low; $k -= $step) {\n$body}"] * 2,
    "for (int $k = 2, $name1 = Math.max($high, 2); $k != $name1; $k++) {\n$body}",
    "for (int $k = $high; --$k >= 2;) {\n$body}",
    "for (long $name1 = $low; $name1 < $high; $name1 += $step) {\nint $k = (int) $name1;\n$body}",
    "for (int $k = $low; $k < (long) $high; $k++) {\n$body}",
    "for (int $name1 = 0, $k = $high; $name1 < $k - 2; $name1++, $k--) {\n$body}",
    "for (int $k = 2; $k < $high; $k += stride) {\nh += $intA[$k];\n$body}",
    "for (int $name1 = 1; ;) {\nint $k = ++$name1;\nif ($k > $high) break;\n$body}",
    *["{ int $k = $low;\n$label do {\n$body} while (++$k < $high);\n}"] * 2,
]

# Counters that may wrap, or never meet their limit. At most 8 trips, unless an exception ends them.
ENDS_BY_THROWING = "int $k = (int) ($name1 - $from) + 2; h += $intA[$k];\n$body}"
ENDS_BY_FUEL = "if (++$name2 > 8) break; int $k = 2 + ((int) $name1 & 31);\n$body}"
ODD = [
    *(f"for (int $name1 = base, $name2 = base + $window; $name1 {test} $name2; $name1 += {step}) {{\n" +
      ENDS_BY_THROWING.replace("$from", "base") for test, step in [("$below", "$wrapStep")] * 3 + [("!=", "1"), ("$below", "stride")]),
    "for (int $name1 = ~base, $name2 = ~base - $window; $name1 $above $name2; $name1 -= $wrapStep) {\n"
    "int $k = ~base - $name1 + 2; h += $intA[$k];\n$body}",
    "for (long $name1 = longBase, $name2 = longBase + $window; $name1 $below $name2; $name1 += $wrapStep) {\n" +
    ENDS_BY_THROWING.replace("$from", "longBase"),
    "for (int $name1 = base; $name1 < (long) base + 6; $name1++) {\n" + ENDS_BY_THROWING.replace("$from", "base"),
    *(f"for ({header}) {{\n" + ENDS_BY_FUEL for header in [
        "int $name1 = Integer.MAX_VALUE - 5, $name2 = 0; $name1 <= Integer.MAX_VALUE - ($intV & 1); $name1 += $wrapStep",
        "int $name1 = Integer.MIN_VALUE + 4, $name2 = 0; $name1 > Integer.MIN_VALUE + ($intV & 1); $name1 -= $wrapStep",
        "int $name1 = base, $name2 = 0; $name1 $below Integer.MAX_VALUE - $small; $name1 += $wrapStep",
        "int $name1 = $intV, $name2 = 0; $name1 $rel $intV; $name1 += $intK", "int $name1 = 2, $name2 = 0; $name1 < $intV; $name1 += $intV",
        "long $name1 = $longV, $name2 = 0; $name1 $rel $longV; $name1 += $longK", "int $name1 = 1, $name2 = 0; $name1 < $intV; $name1 *= 3",
        "int $name1 = 0, $name2 = 0; $narrow $name1 $rel $intK; $name1 += 37",
        "int $name1 = base, $name2 = 0; Integer.compareUnsigned($name1, $intV) < 0; $name1++"]),
]

# Loops that only count, or are long enough for strips, safepoints and replacement on the stack.
WHOLE = [
    "for (int $k = $intK; $k < $intK1 && $k > $intK1 - 20; $k += $step) $intV += $intK;",
    "for (int $k = $low; $k $below n; $k += $step) { $intV += $intK; $longV -= $longK; }",
    "for (int $k = base; $k < base + 9L && $k >= base; $k += $wrapStep) { $intV = $k; $longV += $k; }",
    "for (int $k = 0; $k < trips; $k++) $intV += $k ^ $intK;", "for (int $k = trips; $k > 0; $k -= $step) h += ia[$k & 63]++;",
    "for (long $k = 0; $k < trips; $k += $step) $longV ^= $k * $longK;",
    "{ int $k = 0; while ($intA[$k] $rel $intV && $k < n) $k++; $intV += $k; }",
    "try { int $k = offset; while (($intA[$k] & 63) != 5) $k++; h += $k; } catch (IndexOutOfBoundsException $name) { h--; }",
    "for (int $k = $low; $k < n; $k++) objects[$k & 7] = null;", "for (int $k = offset & 7; $k < objects.length; $k++) objects[$k] = null;",
    "for (int $k : ia) $intV += $k $shift $count;",
]


class Layout(NamedTuple):
    """The indices of a kernel, and how far its counter may then go."""

    indices: list[str]
    limits: list[str]


WHOLE_ARRAY = ["n", "n", "n", "$array.length - 6", "64"]
LAYOUTS = [
    *[Layout(["$k"], [*WHOLE_ARRAY, "$array.length - 1"])] * 5,
    *[Layout(["$k", "$k", "$k + 1", "$k - 1", "$k - 2"], WHOLE_ARRAY)] * 2,
    Layout(["$k", "$k + $distance"], ["n - 26"]),
    Layout(["$k", "$k + offset", "$k + 3"], WHOLE_ARRAY),
    Layout(["$k", "$k + offset * 8", "$k + 9"], ["n - 18"]),
    Layout(["$k", "n + 2 - $k"], ["n"]),
    Layout(["$k", "$k", "$k", "offset", "$small"], WHOLE_ARRAY),
    Layout(["2 * $k", "2 * $k + 1", "$k"], ["n / 2"]),
    Layout(["3 * $k", "3 * $k + 1", "3 * $k + 2"], ["n / 3"]),
    Layout(["4 * $k + ($small & 3)", "$k"], ["n >> 2"]),
    Layout(["$k * stride + offset", "$k"], ["n / 3"]),
    Layout(["$k", "$k", "$k", "ia[$k] & 63", "$k >> 1"], WHOLE_ARRAY),
]
CHOICES["distance"] = "2 3 4 5 7 8 9 15 16 17 31 32".split()

# The arrays that one kernel keeps to.
ARRAY_SETS = [names.split() for names in [
    "ia ib", "ia ib", "ia", "ba bb", "ba bb", "sa sb ca", "ba sa ca", "ba ia", "sa ia ib", "la lb", "ia la lb", "ba la", "fa fb", "da db",
    "fa da db", "ia fa fb", "la da", "ba sa fa", "ia ib la ba sa ca fa da"]]

# The steps of a kernel: all the kinds that docs/loops.md lists. $TS is a variable that the loop carries.
STEPS = [
    *["$store"] * 9, "if ($boolean) $store", "if ($boolean) $store", "if ($boolean) { $store } else { $store }",
    "if ($boolean) { $store if ($boolean) $store }", "$TS += $T;", "$TS += $T;", "$TS -= $T;", "$TS1 = $extreme($TS1, $T);",
    "$intS *= $int | 1;", "$intS $logic= $int;", "$longS += $int;", "if ($boolean) $intS++;", "if ($boolean) $TS += $T;",
    "$intS1 = $intK * $intS1 + $int;", "$longS1 = 31 * $longS1 + $int;", "$TS = $T;", "if ($boolean) $intS = $k;",
    "if ($boolean) $TS = $T;", "{ #T $name1 = $T; if ($name1 $order $TS1) { $TS1 = $name1; h = $k; } }",
    "{ #T $name1 = $T; if ($name1 $order $TS1) $TS1 = $name1; }", "if ($TA1[$k] $order $TA1[best]) best = $k;",
    "c0.i += $int;", "in.cell.l += $long;", "ia[1] += $int;", "$intS1 += $int; ib[$k] = $intS1;", "lb[$k] = $longS += $long;",
    "ib[$k] = $intS1 = $extreme($intS1, $int);", "{ int $name1 = $int; ib[$k] = $name1 - $intS1; $intS1 = $name1; }",
    "any |= $boolean;", "if ($boolean) any = true;", "if (($int & 63) == 5) { h += $k; break; }", "if ($T == $TK) return h + $k;",
    "if ($boolean) $TA1[count++] = $TA1[$k];", "if ($boolean) ib[count++] = $int;", "if ($boolean) continue;",
    "$intS += table[$int & $tableMask];", "bb[$k] = byteTable[ba[$k] & 255];", "ib[$k] = table[$int & $tableMask];",
    "$intS1 = Math.addExact($intS1 & 0xFFFF, $int >> 1);", "ib[$k] = Math.subtractExact($int >> 1, $int >> 1);", "ib[$k] = $int / ($int | 1);",
    "za[$k] = $boolean;", "if (za[$k]) $store", "$array1[$k] = $array1[$k + $small - 2];", "bb[$k] = (byte) $intK;", "ib[$k] = ia[$k];",
    "bb[$k] = (byte) ((ba[$k] & 255) * ($int & 255) $shift $count);", "bb[$k] = (byte) (((ba[$k] & 255) + (bb[$k] & 255) + 1) >> 1);",
    "sb[$k] = (short) Math.max(-32768, Math.min(32767, sa[$k] + sb[$k]));", "$intS += Math.abs((ba[$k] & 255) - (bb[$k] & 255));",
    "$intS += sa[$k] * sb[$k];", "for (int $name1 = 0; $name1 < 3; $name1++) $TS += $TA[$k + $name1];", "if (flag) $store",
]
CHOICES["tableMask"] = "3 15 31 63 127 255".split()
INEXACT_STEPS = ["close[$k] = $function;", "close[$k] = $function;", "if ($boolean) close[$k] = $function;", "in.rough += $function;"]
