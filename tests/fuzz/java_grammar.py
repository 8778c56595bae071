"""What random Java programs are made of.

In a template, $name is a hole: one of CHOICES[name], or else what the generator's method of that name writes. Holes
with the same name and digit get the same text. $T stands for the type at hand, #T for its name and #Box for its class.
After a type, K makes a constant, V a variable to assign to, E an element of an array and A the array itself.
"""

CHOICES = {
    "intK": "0 1 1 -1 2 2 3 4 5 7 8 -2 -3 -8 10 15 16 31 32 33 63 64 100 127 128 255 256 -128 -129 32767 -32768 65535 "
            "65536 1000003 0x55555555 0x40000000 0xFF00 0x7FFFFFFE 0x7FFFFFFF 0x80000000 0x80000001".split(),
    "longK": "0L 1L -1L 2L 3L 7L -8L 10L 64L 255L 1000L 0x7FFFFFFFL 0x80000000L -0x80000000L 0xFFFFFFFFL 0x100000000L "
             "1000000007L 0x9E3779B97F4A7C15L 0x4000000000000000L Long.MAX_VALUE Long.MIN_VALUE".split(),
    "floatK": "0f -0f 1f -1f 0.5f 2f 3.25f 0.1f 4f 1e30f 0x1p-127f 0x1p31f Float.NaN".split(),
    "doubleK": "0d -0d 1d -1d 0.25 2d 0.1 3d 8d 1e300 0x1p1023 0x1p63 Double.NaN".split(),
    "intD": "1 -1 2 3 4 5 7 8 -2 -7 -8 10 16 100 255 256 641 1000003 0x40000000 0x7FFFFFFF 0x80000000".split(),
    "longD": "1L -1L 2L 3L 7L 8L -3L -16L 10L 1000L 1000000007L 0x100000000L Long.MAX_VALUE Long.MIN_VALUE".split(),
    "count": "0 1 1 2 3 4 7 8 9 15 16 17 24 31 32 33 48 56 63 64 -1 $int $int $int".split(),
    "small": "0 1 2 3 4 5 6 7".split(),
    "mask": "1 3 7 15 63 127 255 0xFFFF".split(),
    "shift": "<< >> >>>".split(),
    "logic": "& | ^".split(),
    "rel": "< <= > >= == !=".split(),
    "order": "< <= > >=".split(),
    "extreme": "Math.min Math.max".split(),
    "narrow": "(byte) (short) (char)".split(),
    "cell": "c0 c1 c1 c2 c3".split(),
    "text": ["s0", "s1", "s0", "s1", '"sea"', '"\\u03c6"'],
    "letter": ["'e'", "'s'", "'\\u00e9'", "'\\u03c6'", "ca[$index]", "(char) $int"],
    "piece": ["$text", "$text", "$intV", "$longV", "$letter", "$intE", "$cell.i", "i0 / i1"],
    "span": ["$small", "($int & 7)", "($int & 31)", "(n >> 1)", "n"],
    "start": ["0", "$small", "offset", "($int & 7)"],
    "exception": ["ArithmeticException", "IndexOutOfBoundsException", "NullPointerException", "IllegalStateException",
                  "ClassCastException | ArrayStoreException", "RuntimeException", "RuntimeException", "Throwable"],
    "type": "Cell String Integer Number Comparable int[] Object[] Comparable[] Cell[] Cloneable".split(),
    "function": [*(f"Math.{name}($double)" for name in ["sin", "cos", "tan", "exp", "log", "log10"]),
                 "Math.pow($double, $double)", "Math.pow($double, $exponent)", "Math.pow($exponent, $double)"],
    "exponent": "2 0.5 -1 3 0 1 10".split(),
}

NUMBER = ["$T + $T", "$T + $T", "$T - $T", "$T * $T", "$T + $TK", "$T * $TK", "$TK - $T", "-$T", "$extreme($T, $T)",
          "Math.abs($T)", "$boolean ? $T : $T", "(#T) $number"]
INTEGER = [*NUMBER, "$T $logic $T", "$T $logic $TK", "$T & $mask", "$T $shift $count", "$T $shift $count", "~$T", "$T / $TD",
           "$T % $TD", "(#T) $narrow $int"]
FLOATING = [*NUMBER, "$T / $T", "$T / $TK", "(#T) Math.sqrt($T)"]
# What a vectorizer takes, and every program may have.
COMMON = {"int": INTEGER, "long": INTEGER, "float": FLOATING, "double": FLOATING,
          "boolean": ["$T $rel $T", "$T $rel $T", "$T $rel $TK", "$T $order $T", "$boolean && $boolean", "$boolean || $boolean",
                      "$boolean $logic $boolean"]}

BITS = ["(#T) #Box.bitCount($T)", "(#T) #Box.numberOfLeadingZeros($T)", "(#T) #Box.numberOfTrailingZeros($T)",
        "#Box.reverseBytes($T)", "#Box.reverse($T)", "#Box.rotateLeft($T, $count)", "#Box.rotateRight($T, $count)",
        "#Box.highestOneBit($T)", "(#T) #Box.signum($T)", "(#T) #Box.compare($T, $T)", "(#T) #Box.compareUnsigned($T, $T)",
        "#Box.divideUnsigned($T, $TD)", "#Box.remainderUnsigned($T, $TD)", "Math.floorMod($T, $TD)",
        "Math.floorDiv($T, $TD)", "$T1 & $T1 - 1", "$T1 & -$T1", "$T1 ^ $T1 - 1", "$T & ~$T", "$T / ($T | 1)", "$T % ($T | 1)"]
ROUNDING = ["Math.fma($T, $T, $T)", "Math.signum($T)", "Math.copySign($T, (#T) $int)", "(#T) Math.floor($T)",
            "(#T) Math.ceil($T)", "(#T) Math.rint($T)"]
# The patterns of the rewrite rules and tiles, and their near misses.
IDENTITIES = [
    "($T - $T1) + $T1", "($T + $T1) - $T1", "$T1 - ($T1 + $T)", "$T1 - ($T1 - $T)", "($T1 - $T) - $T1", "$T + -$T", "$T - -$T",
    "($T1 + $T) - ($T1 + $T)", "($T + $TK) + ($T + $TK)", "$TK - ($T + $TK)", "($TK - $T) + $TK", "-($T - $T)", "-(-$T)",
    "$T1 - $T1", "$T1 + $T1", "$T1 / $T1", "$extreme($T1, $T1)", "$extreme($extreme($T, $TK), $TK)", "Math.abs(-$T)",
    "Math.abs(Math.abs($T))", "$T1 $order $T2 ? $T1 : $T2", "$T1 $order $T2 ? $T2 : $T1", "$T1 $order 0 ? -$T1 : $T1",
    "$T1 $order 0 ? $T1 : -$T1", "$T1 == $T2 ? $T1 : $T2", "$boolean ? (#T) 1 : 0", "$boolean ? (#T) 0 : 1", "$boolean ? $TK : $TK",
    "(#T) (long) $T", "(#T) (double) $T", "(#T) (int) $T", "(#T) (float) $T", "$T * $TK * $TK"]
INTEGER_IDENTITIES = [
    *IDENTITIES, "$T1 - ($T1 & $TK)", "($T << $count) * $TK", "($T $logic $TK) $logic $TK", "($T1 $logic $T) $logic $T1",
    "$T $shift $count $shift $count", "$T $shift $count1 $shift $count1", "$T $shift ($int & $mask)", "$T $shift (32 - $int)",
    "$T $shift (64 - $int)", "($T1 << $int2) $logic ($T1 >>> -$int2)", "($T1 >>> $int2) $logic ($T1 << -$int2)",
    "($T1 << $count2) $logic ($T1 >>> #Box.SIZE - $count2)", "($T1 << 7) + ($T1 $shift #Box.SIZE - 7)", "($T >>> 1) / $TD",
    "($T & $mask) % $TD", "($T & $mask) - ($T & $mask)", "($T >> 24) * ($T >> 24)", "$T + ($T << $small) + $TK",
    "(#T) $narrow $narrow $int", "(#T) $narrow ($int & $mask)", "(#T) $narrow $int & $mask", "(#T) (int) ((long) $int + $longK)",
    "(#T) (int) ((long) $int & $longK)", "$T $logic (#T) 1 << $int", "$T & ~((#T) 1 << $int)", "$T & ((#T) 1 << $int) - 1",
    "#Box.reverseBytes(#Box.reverseBytes($T))", "$T1 / $T2 + $T1 % $T2"]
WHOLE_SHIFTS = ["$T $shift1 $count1 $shift1 #Box.SIZE - $count1", "$T $shift1 #Box.SIZE / 2 $shift1 #Box.SIZE / 2 - ($small & 1)",
                "$T $shift1 #Box.SIZE - 1 $shift1 $small"]
RISKY = ["$T / $T", "$T % $T", "Math.addExact($T, $T)", "Math.subtractExact($T, $T)", "Math.multiplyExact($T, $T >> 20)",
         "Math.negateExact($T)", "Math.incrementExact($T)", "Math.decrementExact($T)", "#Box.divideUnsigned($T, $T)",
         "#Box.remainderUnsigned($T, $T)", "(#T) Math.toIntExact($T)", "$T1 != 0 ? $T / $T1 : $T"]

# A program has a few of these features, so that each gets its turn in depth. A "slow" statement stays out of long loops.
FEATURES: dict[str, dict[str, list[str]]] = {
    "bits": {
        "int": [*BITS, "(int) Short.reverseBytes((short) $int)", "(int) Character.reverseBytes((char) $int)",
                "Float.floatToIntBits($float)", "Float.floatToRawIntBits((float) $int)", "Math.round($float)",
                "Double.compare($double, $double)", "Float.compare($float, $float)"],
        "long": [*BITS, "Math.multiplyHigh($long, $long)", "Integer.toUnsignedLong($int)", "Double.doubleToLongBits($double)",
                 "Double.doubleToRawLongBits((double) $long)", "Math.round($double)", "(long) $int * $int"],
        "float": [*ROUNDING, "Float.intBitsToFloat($int)"],
        "double": [*ROUNDING, "Double.longBitsToDouble($long)"],
    },
    "identities": {
        "int": INTEGER_IDENTITIES, "long": INTEGER_IDENTITIES, "float": IDENTITIES, "double": IDENTITIES,
        "boolean": ["$T - $T $rel 0", "($int ^ $int) $rel 0", "$T + $TK $rel $TK", "($int & $intK1) == $intK1", "$int % $intD == 0",
                    "$T1 + $TK $rel $T1 + $TK", "#Box.compare($T, $T) $rel 0", "Integer.compareUnsigned($int, $int) $rel 0",
                    "Long.compareUnsigned($long, $longK) $rel 0", "Integer.compareUnsigned($intK, $int) $rel 0",
                    "(long) $int $rel $longK", "(long) $int $rel (long) $int", "($boolean ? $intK : $intK) $rel $intK",
                    "!($T $order $T)", "$T1 != $T1", "($long & 1L << $int) != 0", "($int >> $int & 1) == 0",
                    "$TV1 $rel $TV2 && $TV1 $rel $TV2", "$TV1 $rel $TK || $TV1 $rel $TK", "($int & $mask) $rel $intK"],
    },
    "exceptions": {
        "int": RISKY, "long": RISKY, "float": ["$T % $TK"], "double": ["$T % $TK"],
        "statement": ["if (rare && $boolean) throw new IllegalStateException();", "if (rare && $boolean) return $long;",
                      "if ($intV1 != 0) $intV += $int / $intV1;"],
        "compound": ["try {\n$block} catch ($exception $name) {\n$block}", "try {\n$block} catch ($exception $name) {\n$observe}",
                     "try {\n$block} finally {\n$simple}",
                     "try {\n$block} catch (ArithmeticException $name) {\n$block} catch (RuntimeException $name1) {\n"
                     "$observe if (flag) throw $name1;\n}"],
    },
    "indices": {
        "int": ["$intV1 >= 0 && $intV1 < $intA1.length ? $intA1[$intV1] : $int", "$intA1[$int & $intA1.length - 1]",
                "$intA1[($int >>> 1) % $intA1.length]", "$intA1[$intA1.length - 1]", "$intA1[$int % $intA1.length & 63]",
                "$intV1 > 0 && $intV1 $order $intA1.length ? $intA1[$intV1 - 1] : $intA1.length", "grid[$int & 3][$index]",
                "java.util.Objects.checkIndex(offset + $small, n + 11)", "table[$int & 255]", "za[$index] ? 1 : 2",
                "$intA1[offset + $small] + $intA1[offset + $small] + $intA1[offset + $small]",
                "$intA1[n + $small] + $intA1[n] + $intA1[n + $small]", "$intA1[$small] + $intA1[70] + $intA1[$small]",
                "$intV1 $order $intK && $intV1 $order $intK ? $intA[$intV1 & 63] : 0"],
        "statement": [
            "$intA1[n + $small] = $intA1[n + $small]; $intA1[n + $small] = $intA1[n]; $intA1[n + $small]++;",
            "{ int $name1 = $int; ba[n] = (byte) $name1; ba[n + 1] = (byte) ($name1 >> 8); ba[n + 2] = (byte) ($name1 >> 16); "
            "ba[n + 3] = (byte) ($name1 >> 24); }",
            "{ long $name1 = $long; bb[offset + 3] = (byte) ($name1 >>> 8); bb[offset + 2] = (byte) ($name1 >>> 16); $simple "
            "bb[offset + 1] = (byte) ($name1 >>> 24); bb[offset] = (byte) ($name1 >>> 32); }",
            "{ int $name1 = $int; ba[1] = (byte) ($name1 $shift $count); ba[0] = (byte) ($name1 >> 8); }",
            "{ long $name1 = $long; ia[n] = (int) $name1; ia[n + 1] = (int) ($name1 >> 32); }",
            "sa[4] = (short) $intK; sa[5] = (short) $intK; sa[$small] = 7; sa[7] = -1;", "$TE1 = $T; $TV += $TE; $TE1 = $T;",
            "$TV = $TE1; $TE = $T; $TV += $TE1;", "za[$index] ^= $boolean;", "grid[$int & 3][$index] += $int;",
            "{ int[] $name1 = ia; ia = ib; ib = $name1; }", "ib = $boolean ? ia : grid[$int & 3];",
            "if (rare) $intV += ia[$intV1 + $intK] + ia[$intV1 + $intK] + ia[$intV1];"],
    },
    "objects": {
        "int": ["$cell.i", "$cell.i", "$cell.key", "(int) $cell.b", "(int) $cell.c", "(int) $cell.s", "$cell.v", "Inputs.staticInt",
                "Inputs.volatileInt", "$cell1.next != null ? $cell1.next.i : $int", "Library.opaque($cell, $int)",
                "new Cell($int, $long).key", "($boolean ? $cell : $cell).i", "$cell.i++"],
        "long": ["$cell.l", "Inputs.staticLong"], "float": ["$cell.f"], "double": ["$cell.d"],
        "boolean": ["$cell == $cell", "$cell.next == null", "$cell.next == $cell", "$cell.z", "objects[$int & 7] == $cell"],
        "statement": [
            "$cell = new Cell($int, $long);", "$cell = new Cell($int, $cell);", "$cell.i = $int;", "$cell.i += $cell.i;",
            "$cell.l ^= $long;", "$cell.b = (byte) $int;", "$cell.c += $int;", "$cell.s -= $int;", "$cell.z = $boolean;",
            "$cell.d = $double;", "$cell.f += $float;", "$cell.v = $int;", "$cell.next = $cell;", "$cell = $cell;", "$cell.i = 0;",
            "if ($cell1.next != null) $cell = $cell1.next;", "if (rare) Inputs.escaped = $cell;", "objects[$int & 7] = $cell;",
            "if ($boolean) $cell = new Cell($int, $cell);", "if (objects[$int & 7] instanceof Cell $name1) $cell = $name1;",
            "if (objects[$small] instanceof Cell $name1) $name1.next = new Cell($int, $long);", "Inputs.staticInt += $int;",
            "Inputs.staticLong = $long;", "Inputs.volatileInt = $int;", "{ Cell $name1 = c1; c1 = c2; c2 = $name1; }",
            "pair[$int & 1] = $int;", "pair[1] += pair[0];", "pair = new int[] {$int, $int};", "if (rare) Inputs.escaped = pair;",
            "{ byte[] $name1 = new byte[3]; $name1[1] = (byte) $int; $simple $intV += $name1[rare ? $int & 3 : 1]; }",
            "{ Cell[] $name1 = {$cell, $cell}; $simple $cell = $name1[rare ? 0 : 1]; }",
            "{ long[] $name1 = new long[$int % 5 + (rare ? 3 : 4)]; $longV += $name1.length; }",
            "{ int[][] $name1 = new int[2][($int & 3) + 1]; $name1[1][0] = $int; $intV += $name1[$int & 1][0]; }",
            "{ Cell $name1 = new Cell($int, $long); Library.opaque($name1, $int); $name1.next = new Cell($int, $long); "
            "objects[$small] = $name1; }"],
    },
    "locks": {
        "int": ["$cell.bump($int | 1)", "$cell.bump($int)", "$cell.i"], "boolean": ["Thread.holdsLock($cell)"],
        "statement": ["$cell = new Cell($int, $long);", "if (rare) Inputs.escaped = $cell;", "if (rare) $cell.notify();"],
        "compound": ["synchronized ($cell) {\n$block}", "synchronized (new Object()) {\n$block}",
                     "synchronized ($cell1) {\n$block}\n$simple synchronized ($cell1) {\n$block}",
                     "synchronized ($cell1) {\n$simple}\nsynchronized ($cell1) {\n$block}",
                     "synchronized ($cell1) {\nsynchronized ($cell) {\n$block}\nif (rare) $cell1.notifyAll();\n}"],
    },
    "classes": {
        "int": ["shape.area($int)", "shape.area($int)", "((Sized) shape).grow($int)", "shape.size", "op.applyAsInt($int)",
                "shape instanceof Square $name1 ? $name1.area($int) : $int", "rare ? Late.value + Late.FIXED : $int",
                "rare && flag ? Late.next($int) : $int", "rare ? ((Square) shape).side : $int"],
        "boolean": ["shape instanceof Square", "shape instanceof Marked", "shape.getClass() == Shape.class", "shape instanceof Dot"],
        "statement": ["shape = make(in.kind, $int);", "shape = make(rare ? in.kind : 0, $int);", "shape.size = $int;",
                      "if (rare) Late.value += $int;", "op = Library.adding($int);", "if ($boolean) op = Library.storing($cell);"],
    },
    "types": {
        "int": ["thing instanceof int[] $name1 ? $name1.length : $int", "thing instanceof Number $name1 ? $name1.intValue() : $int",
                "rare ? ((Cell) thing).i : $int", "thing == null ? 0 : thing.getClass().getModifiers()",
                "java.lang.reflect.Array.getLength($boolean ? ia : objects)", "Cell.class.cast(flag ? $cell : thing).key"],
        "boolean": ["thing instanceof $type", "thing instanceof $type", "objects[$int & 7] instanceof $type", "thing == null",
                    "$type.class.isInstance(thing)", "thing != null && thing.getClass() == $type.class",
                    "thing != null && thing.getClass().isArray()", "thing != null && $type.class.isAssignableFrom(thing.getClass())",
                    "thing != null && thing.getClass() == objects.getClass()"],
        "statement": ["thing = $cell;", "if ($boolean) thing = objects[$int & 7];", "objects[$int & 7] = thing;", "thing = $text;",
                      "objects[$int & 7] = objects[$int & 7];", "if (rare) thing = ($type) thing;", "thing = $boolean ? thing : pair;",
                      "System.arraycopy(objects, $int & 3, objects, $int & 3, $int & 3);",
                      "System.arraycopy(new Object[] {$cell, thing}, 0, objects, $int & 3, 2);",
                      "thing = java.util.Arrays.copyOf(objects, $span + 1)[0];", "thing = objects.clone()[$small];"],
    },
    "boxes": {
        "int": ["(int) boxed", "(int) otherBox", "(int) Character.valueOf((char) $int)", "(int) Byte.valueOf((byte) $int)",
                "(int) Short.valueOf((short) $int)", "Integer.valueOf($int).hashCode()"],
        "long": ["(long) boxedLong"], "float": ["(float) Float.valueOf($float)"], "double": ["(double) boxedDouble"],
        "boolean": ["boxed == Integer.valueOf($int & 127)", "boxed.equals(otherBox)", "(boolean) Boolean.valueOf($boolean)",
                    "boxedLong == Long.valueOf($long % 128)", "Boolean.valueOf($boolean) == Boolean.TRUE"],
        "statement": ["boxed = $int;", "boxed += 1;", "boxed = $int % 200;", "otherBox = boxed;", "boxedLong += $long;",
                      "boxedLong = $long % 200;", "boxedDouble = $double;", "if (rare) Inputs.escaped = boxed;",
                      "objects[$int & 7] = boxedLong;", "if ($boolean) otherBox = rare && flag ? null : boxed;",
                      "{ Integer $name1 = $int; Object $name2 = $name1; $simple if (rare && $name1 != $name2) h++; }"],
    },
    "strings": {
        "int": ["$text.length()", "$text1.isEmpty() ? 0 : (int) $text1.charAt(($int >>> 1) % $text1.length())", "$text.hashCode()",
                "rare ? (int) $text.charAt(offset) : 0"],
        "boolean": ["$text.equals($text)", "Character.isDigit($int & 255)", "Character.isWhitespace($int & 255)",
                    "Character.isUpperCase($int & 255)", "Character.isLowerCase($int & 255)"],
        "slow": [
            "$intV += $text.compareTo($text);", "$intV += $text.indexOf($letter);", "$intV += $text.indexOf($text, $int % 9);",
            "$intV += $text.indexOf($letter, $int);", "$intV += $text.indexOf($text);", "if ($text.startsWith($text)) h++;",
            "s0 = Library.clip(new StringBuilder().append($piece).append($piece).toString());",
            "s1 = Library.clip(new StringBuilder().append($piece).append($piece).append($piece).append($piece).toString());",
            "s0 = Library.clip(Library.join($text, $int));", "s1 = Library.clip(Library.join($text, $letter, $text, $long));",
            "s0 = Library.clip($text.concat($text));", "s0 = $text1.substring($text1.length() >> 1);", "s1 = Integer.toString($int);",
            "s0 = new String(ca, $start, $span);", "s1 = new String(ba, $start, $span, java.nio.charset.StandardCharsets.ISO_8859_1);",
            "s1 = new String(ba, $start, $small, java.nio.charset.StandardCharsets.UTF_8);",
            "$text1.getChars(0, Math.min($text1.length(), 60), ca, $start);",
            "$intV += java.util.Arrays.hashCode($text.getBytes(java.nio.charset.StandardCharsets.UTF_8));",
            "$intV += java.util.Arrays.hashCode($text.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1));",
            "{ StringBuilder $name1 = new StringBuilder().append($piece); $simple $intV += $name1.append($piece).length(); }"],
    },
    "bulk": {
        "statement": ["System.arraycopy($array1, $start, $array1, $start, $span);", "System.arraycopy(ia, $start, ib, $start, $span);",
                      "System.arraycopy(ba, $start, bb, $start, $span);", "System.arraycopy(da, $start, db, $start, $span);",
                      "System.arraycopy(ia, $start, pair, 0, 2);", "pair = pair.clone();", "$store"],
        "slow": [
            "java.util.Arrays.fill(sa, $small, 7 + $span, (short) $int);", "java.util.Arrays.fill(bb, (byte) $int);",
            "java.util.Arrays.fill(la, $start, 8 + $span, $long);",
            "java.util.Arrays.fill(fa, $start, 8 + $span, $float);", "ib = ia.clone();", "bb = java.util.Arrays.copyOf(ba, 72 + $small);",
            "lb = java.util.Arrays.copyOfRange(la, $small, la.length + 8);", "$intV += java.util.Arrays.hashCode($array);",
            "if (java.util.Arrays.equals(ia, ib)) h++;", "if (java.util.Arrays.equals(ba, bb)) h++;",
            "$intV += java.util.Arrays.mismatch(sa, sb);", "$intV += java.util.Arrays.mismatch(ba, 1, 1 + $span, bb, 1, 1 + $span);",
            "$intV += java.util.Arrays.compare(la, lb);", "java.util.Arrays.sort(ia, $start, 12);",
            "$longV += Library.sum(new java.util.zip.CRC32(), ba, $start, $span);",
            "$longV += Library.sum(new java.util.zip.CRC32C(), ba, $start, $span);",
            "$longV += Library.sum(new java.util.zip.Adler32(), bb, $start, $span);",
            "$intV += java.util.Base64.getEncoder().encode(java.util.Arrays.copyOf(ba, $span >> 1), bb);",
            "$intV += java.math.BigInteger.valueOf($long).shiftLeft($span).pow(2).hashCode();"],
    },
    "handles": {
        "int": ["$cell.i", "(int) Library.UNSAFE.getShort(ia, Library.inside(ia, $index))"],
        "long": ["Library.UNSAFE.getLong(ib, Library.inside(ib, $index))"],
        "statement": ["$store", "$cell.i += $int;", "Library.UNSAFE.putByte(ia, Library.inside(ia, $index), (byte) $int);",
                      "Library.UNSAFE.putLong(ia, Library.inside(ia, $index), $long);"],
        "slow": [
            "$intV += (int) Library.INTS.getAndAdd(ia, $index, $int);", "Library.LONGS.setRelease(la, $index, $long);",
            "$longV += (long) Library.LONGS.getAndSet(la, $index, $long);", "$intV += (int) Library.INTS.getAcquire(ib, $index);",
            "if (Library.INTS.compareAndSet(ia, $index1, ib[$index1], $int)) h++;",
            "$intV += (byte) Library.BYTES.compareAndExchange(ba, $index1, bb[$index1], (byte) $int);",
            "$intV += (short) Library.SHORTS.getAndAdd(sa, $index, (short) $int);",
            "$intV += (int) Library.CELL_I.getAndBitwiseXor($cell, $int);", "Library.CELL_I.setVolatile($cell, $int);",
            "if (Library.CELL_NEXT.compareAndSet($cell, $cell, $cell)) h++;",
            "thing = (Object) Library.OBJECTS.getAndSet(objects, $int & 7, (Object) $cell);",
            "$intV += (int) Library.BIG_INTS.get(ba, $index);", "Library.LITTLE_LONGS.set(bb, $index >> 1, $long);",
            "$intV += java.nio.ByteBuffer.wrap(ba).putShort($index, (short) $int).getInt($start);",
            "$intV += Library.bumpByHandle($cell, $int | 1);"],
    },
    "boundaries": {
        "int": WHOLE_SHIFTS, "long": WHOLE_SHIFTS,
        "statement": [
            "{ Integer $name1 = $int & 127; $simple if (rare && $name1 != Integer.valueOf($name1)) h++; }",
            "{ Long $name1 = $long % 128; $simple if (rare && $name1 != Long.valueOf($name1)) h++; }",
            "{ Character $name1 = (char) ($int & 127); if (rare) { $simple if ($name1 != Character.valueOf($name1)) h++; } }",
            "{ Short $name1 = (short) (byte) $int; $simple if (rare) h += $name1 == Short.valueOf($name1) ? 1 : 2; }"],
    },
    "collections": {
        "slow": [
            "heapChurn(trips);", "{ Cell $name1 = new Cell($int, $cell); heapChurn(trips); $simple h += Cell.hash($name1); }",
            "{ Cell $name1 = new Cell($int, $long); heapAge(trips, $name1); $name1.next = new Cell(i0, l0); heapChurn(trips); "
            "h += Cell.hash($name1); }",
            "{ Cell[] $name1 = new Cell[4]; heapAge(trips, $name1); $name1[$small & 3] = new Cell(i0, l0); heapChurn(trips); "
            "for (Cell $name2 : $name1) h += Cell.hash($name2); }",
            "{ heapAge(trips, objects); System.arraycopy(new Cell[] {new Cell($int, l0)}, 0, objects, $small, 1); heapChurn(trips); }"],
    },
    "transcendental": {
        "statement": ["close[$index] = $function;", "close[2] = $function;", "in.rough += $function * $double;",
                      "in.rough = Math.sin(in.rough) + $function;"],
    },
}

# The statements and expressions of every program.
SIMPLE = ["$TV = $T;", "$TV += $T;", "$TV += $T;", "$TV -= $T;", "$intV ^= $int;", "$store", "$observe", "$jump",
          "{ #T $name1 = $TV1; $TV1 = $TV2; $TV2 = $name1; }", "if ($boolean) $TV = $T;", "if (rare) $TV = $T;"]
COMPOUND = ["if ($boolean) {\n$block}", "if ($boolean) {\n$block} else {\n$block}", "if (rare) {\n$block}", "$switch",
            "if ($boolean1) {\n$block}\n$simple if ($boolean1) {\n$block} else {\n$simple}",
            "{ int $name1 = $intK;\nif ($boolean) {\n$name1 = $intK; $block}\nif ($name1 $rel $intK) {\n$block}\n}"]

# Every variable but the numbers, with its declaration and what it adds to the result. One may use those after it.
DECLARATIONS = {
    "shape": ("Shape shape = make(in.kind & in.offset, in.i1);", "shape.size"),
    "op": ("java.util.function.IntUnaryOperator op = Library.adding(in.i2);", ""),
    "c2": ("Cell c2 = new Cell(in.i2, c1);", "c2.i + c2.l"),
    "c1": ("Cell c1 = new Cell(in.i1, in.l0);", "c1.i + c1.b + c1.c + c1.s + c1.key + Double.hashCode(c1.d + c1.f)"),
    "c0": ("Cell c0 = in.cell;", ""),
    "c3": ("Cell c3 = in.other;", ""),
    "pair": ("int[] pair = {in.i0, 0};", "pair[0] + 3L * pair[1]"),
    "thing": ("Object thing = in.thing;", "Cell.hash(thing)"),
    "boxed": ("Integer boxed = in.i0;", "boxed"),
    "otherBox": ("Integer otherBox = in.i1;", ""),
    "boxedLong": ("Long boxedLong = in.l0;", "boxedLong"),
    "boxedDouble": ("Double boxedDouble = in.d0;", "boxedDouble.hashCode()"),
    "s0": ("String s0 = in.s0;", "s0.hashCode()"),
    "s1": ("String s1 = in.s1;", "(s1 == null ? 0 : s1.hashCode())"),
    "close": ("double[] close = in.close;", ""),
    **{name: (f"{kind} {name} = in.{name};", "") for kind, names in {
        "boolean": "flag rare", "int": "n offset stride base trips", "long": "longBase", "int[]": "ia ib table", "long[]": "la lb",
        "byte[]": "ba bb byteTable", "short[]": "sa sb", "char[]": "ca", "float[]": "fa fb", "double[]": "da db", "boolean[]": "za",
        "int[][]": "grid", "Object[]": "objects"}.items() for name in names.split()},
}

# Each program has its own, so that its classes load while its compiled code runs. `made` hides them from the verifier.
CLASSES = """interface Sized { default int grow(int i0) { return i0 + $intK; } }
interface Marked {}
static class Shape implements Sized {
int size;
int area(int i0) { int i1 = size; return $pure; }
}
static class Square extends Shape {
int side = $intK;
int area(int i0) { int i1 = size++; return $pure; }
}
static final class Ring extends Square implements Marked {
int area(int i0) { return super.area(i0) / i0; }
public int grow(int i0) { int i1 = size ^= side; return $pure; }
}
static final class Dot extends Shape {
public int grow(int i0) { if (i0 < 0) throw new IllegalStateException(); return 1; }
}
static final class Late {
static int value = Inputs.staticInt += 7;
static final int FIXED = 100 / (value % $intD + $small);
static int next(int i0) { int i1 = value++; return $pure; }
}
static Object made(int kind) { return kind == 1 ? (Object) new Square() : kind == 2 ? (Object) new Ring() : (Object) new Dot(); }
static Shape make(int kind, int size) {
Shape shape = kind == 0 ? new Shape() : (Shape) made(kind);
shape.size = size;
return shape;
}
"""

# In a few calls, the first makes an object old, and the second fills the young generation twice. Neither is inlined.
COLLECTORS = """static void heapAge(int trips, Object object) { if (trips > 999) System.gc(); }
static void heapChurn(int trips) {
if (trips > 999) for (int i = 0; i < 80; i++) Inputs.escaped = new byte[1 << 16];
}
"""
