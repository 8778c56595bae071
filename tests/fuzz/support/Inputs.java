import java.util.zip.CRC32;

/** All that a generated program reads and writes. */
final class Inputs {
    enum Mood {
        /** Small values and one class, which make a narrow profile. */
        TAME,
        /** Edge values and aliased arrays, but little that throws, so that optimized code keeps running. */
        VARIED,
        /** Also nulls, short arrays, limits beyond their ends, and classes not seen before. */
        WILD
    }

    /** No array is shorter, unless the mood is wild. */
    private static final int LEAST_LENGTH = 72;
    private static final String[] STRINGS = {"fathom", "sea of nodes", "fathoms", "", "e", "d\u00e9j\u00e0 vu", "\u03c6athom",
        "nodes of the sea, in a string that is longer than the widest vector: sea of nodes",
        "nodes of the sea, in a string that is longer than the widest vector: sea of n\u00f6des",
        "nodes of the sea, in a string that is longer than a \u03c6athom", "\ud83d\ude00 sea \ud800"};
    private static final Object[] THINGS = {"thing", 7, 1000L, new int[] {1, 2}, new String[1], new Cell[1], new Object(), null};
    private static final byte[] BYTES = new byte[32 << 10];

    static int staticInt;
    static long staticLong;
    static volatile int volatileInt;
    static Object escaped;

    int i0, i1, i2;
    long l0, l1;
    float f0;
    double d0;
    boolean flag, rare;
    /** A limit 8 or more short of the arrays' ends, a small offset, and a small positive stride. Unless wild. */
    int n, offset, stride;
    /** Where a counter starts. Unless tame, it may be about to wrap. */
    int base;
    long longBase;
    /** Now and then, enough for several strips of a loop. */
    int trips;
    /** Which class of a hierarchy to make. */
    int kind;

    int[] ia, ib;
    long[] la, lb;
    byte[] ba, bb;
    short[] sa, sb;
    char[] ca;
    float[] fa, fb;
    double[] da, db;
    boolean[] za;
    int[][] grid;
    /** Of 256 elements, unless wild. */
    int[] table;
    byte[] byteTable;

    Cell cell, other;
    String s0, s1;
    Object thing;
    /** It outlives collections, so stores into it need their barriers. */
    Object[] objects = new Object[8];

    /** Results of transcendental functions, which HotSpot's may differ from slightly. No exact value depends on them. */
    final double[] close = new double[5 * LEAST_LENGTH];
    /** What was computed from such results. Only Fathom's tiers must agree on it. */
    double rough;
    /** Set by a program that uses those two. */
    boolean isInexact;

    private final Dice dice;
    private Mood mood;
    private int length;

    Inputs(long seed) {
        dice = new Dice(seed);
        staticInt = volatileInt = 0;
        staticLong = 0;
    }

    private boolean varied(int oneIn) {
        return mood != Mood.TAME && dice.oneIn(oneIn);
    }

    private boolean wild(int oneIn) {
        return mood == Mood.WILD && dice.oneIn(oneIn);
    }

    private int aLength() {
        return wild(6) ? dice.below(length + 8) : length;
    }

    void refreshArrays(Mood mood) {
        this.mood = mood;
        length = LEAST_LENGTH + (varied(10) ? 200 + dice.below(80) : varied(2) ? dice.below(24) : 0);
        Values values = mood == Mood.TAME ? Values.SMALL : dice.oneIn(3) ? Values.MANY_EDGES : Values.FEW_EDGES;
        int at = dice.below(Values.SIZE / 4), next = at + length;
        boolean areAliased = varied(3);
        System.arraycopy(values.ints, at, ia = new int[aLength()], 0, ia.length);
        System.arraycopy(values.longs, at, la = new long[aLength()], 0, la.length);
        System.arraycopy(values.bytes, at, ba = new byte[aLength()], 0, ba.length);
        System.arraycopy(values.shorts, at, sa = new short[aLength()], 0, sa.length);
        System.arraycopy(values.chars, at, ca = new char[aLength()], 0, ca.length);
        System.arraycopy(values.floats, at, fa = new float[aLength()], 0, fa.length);
        System.arraycopy(values.doubles, at, da = new double[aLength()], 0, da.length);
        System.arraycopy(values.booleans, at, za = new boolean[aLength()], 0, za.length);
        System.arraycopy(values.ints, next, table = new int[wild(6) ? 200 : 256], 0, table.length);
        System.arraycopy(values.bytes, next, byteTable = new byte[table.length], 0, table.length);
        if (areAliased) {
            ib = ia;
            lb = la;
            bb = ba;
            sb = sa;
            fb = fa;
            db = da;
        } else {
            System.arraycopy(values.ints, next, ib = new int[aLength()], 0, ib.length);
            System.arraycopy(values.longs, next, lb = new long[length], 0, length);
            System.arraycopy(values.bytes, next, bb = new byte[aLength()], 0, bb.length);
            System.arraycopy(values.shorts, next, sb = new short[length], 0, length);
            System.arraycopy(values.floats, next, fb = new float[length], 0, length);
            System.arraycopy(values.doubles, next, db = new double[length], 0, length);
        }
        if (wild(8)) ib = null;
        if (wild(8)) bb = null;
        grid = new int[][] {ia, ib, ia, table};
        if (wild(3)) objects = dice.oneIn(2) ? new Cell[8] : new Object[8];
        if (mood != Mood.WILD && objects instanceof Cell[]) objects = new Object[8];
    }

    void refreshValues() {
        Values values = mood == Mood.TAME ? Values.SMALL : Values.MANY_EDGES;
        int at = dice.below(Values.SIZE - 4);
        i0 = values.ints[at];
        i1 = values.ints[at + 1];
        i2 = values.ints[at + 2];
        l0 = values.longs[at];
        l1 = values.longs[at + 3];
        f0 = values.floats[at + 1];
        d0 = values.doubles[at + 2];
        flag = values.booleans[at];
        n = length - 8 - at % 24;
        offset = at & 3;
        stride = 1 + at % 3;
        base = at & 7;
        longBase = at & 15;
        trips = n;
        kind = 0;
        rare = false;
        cell = new Cell(i1, l1);
        other = new Cell(i2, cell);
        s0 = STRINGS[at % 3];
        s1 = STRINGS[at & 1];
        thing = cell;
        escaped = null;
        if (mood != Mood.TAME) vary(at);
        if (mood == Mood.WILD) goWild(at);
    }

    private void vary(int at) {
        rare = dice.oneIn(4);
        if (dice.oneIn(3)) n = dice.below(dice.oneIn(2) ? 12 : n);
        if (dice.oneIn(3)) base = Integer.MIN_VALUE + dice.below(48) - 40;
        if (dice.oneIn(3)) longBase = l0 + dice.below(24) - 20;
        if (dice.oneIn(4)) other = cell;
        if (dice.oneIn(8)) i1 = i0;
        if (dice.oneIn(32)) trips = 16384 + dice.below(20000);
        kind = dice.below(2);
        s0 = STRINGS[at % STRINGS.length];
        s1 = STRINGS[dice.below(STRINGS.length)];
        if (dice.oneIn(2)) thing = THINGS[at % THINGS.length];
    }

    private void goWild(int at) {
        kind = dice.below(4);
        if (dice.oneIn(3)) n = dice.oneIn(6) ? -(at & 3) : length - 6 + dice.below(9);
        if (dice.oneIn(4)) offset = i2;
        if (dice.oneIn(6)) stride = dice.oneIn(2) ? Integer.MAX_VALUE - (at & 3) : -1 - (at & 1);
        if (dice.oneIn(10)) cell = null;
        if (dice.oneIn(10)) other = null;
        if (dice.oneIn(10)) s1 = null;
    }

    long hashOfValues() {
        return Cell.hash(other) + 31 * (Cell.hash(escaped) + 31 * (staticLong + 31L * staticInt + volatileInt));
    }

    long hashOfArrays() {
        int end = 0;
        end = append(end, ia, 4 * ia.length);
        end = append(end, la, 8 * la.length);
        end = append(end, lb, 8 * lb.length);
        end = append(end, ba, ba.length);
        end = append(end, sa, 2 * sa.length);
        end = append(end, sb, 2 * sb.length);
        end = append(end, ca, 2 * ca.length);
        end = append(end, za, za.length);
        end = append(end, withOneNaN(fa), 4 * fa.length);
        end = append(end, withOneNaN(fb), 4 * fb.length);
        end = append(end, withOneNaN(da), 8 * da.length);
        end = append(end, withOneNaN(db), 8 * db.length);
        end = append(end, table, 4 * table.length);
        if (ib != null) end = append(end, ib, 4 * ib.length);
        if (bb != null) end = append(end, bb, bb.length);
        long hash = checksum(end);
        for (Object object : objects) hash = 31 * hash + (object == null ? 0 : Cell.hash(object));
        return hash;
    }

    long hashOfInexact() {
        double[] used = withOneNaN(java.util.Arrays.copyOf(close, length));
        return checksum(append(0, used, 8 * length)) + Double.doubleToLongBits(rough);
    }

    private static int append(int end, Object array, int bytes) {
        Library.UNSAFE.copyMemory(array, Library.DATA, BYTES, Library.DATA + end, bytes);
        return end + bytes;
    }

    private static long checksum(int end) {
        CRC32 checksum = new CRC32();
        checksum.update(BYTES, 0, end);
        return checksum.getValue();
    }

    /** Java does not say which NaN an operation yields. */
    private static float[] withOneNaN(float[] array) {
        for (int i = array.length; --i >= 0;) if (array[i] != array[i]) array[i] = Float.NaN;
        return array;
    }

    private static double[] withOneNaN(double[] array) {
        for (int i = array.length; --i >= 0;) if (array[i] != array[i]) array[i] = Double.NaN;
        return array;
    }
}
