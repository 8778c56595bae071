import java.util.Arrays;

/**
 * What a generated test reads and writes. Tame inputs warm a test up with a narrow profile; wild ones then
 * break that profile with edge values, nulls, short and aliased arrays, and classes not seen before.
 */
final class Inputs {
    static final int TAME_LENGTH = 72;

    private static final int[] EDGES = {0, 1, -1, 2, 31, 32, 63, 64, 127, 128, 255, 256, -128, 65535, 65536,
        Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE - 1, Integer.MIN_VALUE + 1};
    private static final long[] LONG_EDGES = {0, -1, 1L << 31, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] DOUBLE_EDGES = {0.0, -0.0, 0.5, -1.5, 2.5, 1e300, -3e9, 1e19, Double.NaN,
        Double.MIN_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static int staticInt;
    static long staticLong;
    static volatile int volatileInt;
    static Object escaped;

    int i0, i1, i2;
    long l0, l1;
    float f0;
    double d0;
    boolean rare;
    int[] ia, ib;
    long[] la;
    byte[] ba, bb;
    short[] sa;
    char[] ca;
    float[] fa;
    double[] da;
    Cell cell;
    Shape shape;
    Object[] objects;

    private long state;
    private boolean wild;

    Inputs(long seed) {
        state = seed;
        staticInt = volatileInt = 0;
        staticLong = 0;
    }

    private int next(int bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) ((state >>> 33) % bound);
    }

    private boolean oddly(int oneIn) {
        return wild && next(oneIn) == 0;
    }

    private int anInt() {
        return oddly(3) ? EDGES[next(EDGES.length)] : oddly(3) ? next(1 << 30) * 5 : 1 + next(40);
    }

    private long aLong() {
        return oddly(3) ? LONG_EDGES[next(LONG_EDGES.length)] : (long) anInt() * anInt() + 1;
    }

    private double aDouble() {
        return oddly(6) ? DOUBLE_EDGES[next(DOUBLE_EDGES.length)] : (next(2000) - 999.5) / 16;
    }

    private int aLength() {
        return oddly(5) ? next(2 * TAME_LENGTH) : TAME_LENGTH;
    }

    void refreshValues(boolean wild) {
        this.wild = wild;
        i0 = anInt();
        i1 = anInt();
        i2 = anInt();
        l0 = aLong();
        l1 = aLong();
        f0 = (float) aDouble();
        d0 = aDouble();
        rare = oddly(3);
        cell = oddly(12) ? null : new Cell(anInt(), aLong());
        shape = oddly(12) ? null : Shape.of(wild ? next(4) : 0, anInt());
        escaped = null;
    }

    void refreshArrays() {
        ia = new int[aLength()];
        Arrays.setAll(ia, i -> anInt());
        ib = oddly(3) ? ia : oddly(12) ? null : new int[aLength()];
        la = new long[aLength()];
        Arrays.setAll(la, i -> aLong());
        da = new double[aLength()];
        Arrays.setAll(da, i -> aDouble());
        ba = new byte[aLength()];
        for (int i = 0; i < ba.length; i++) ba[i] = (byte) next(256);
        bb = oddly(3) ? ba : new byte[aLength()];
        sa = new short[aLength()];
        for (int i = 0; i < sa.length; i++) sa[i] = (short) next(65536);
        ca = new char[aLength()];
        for (int i = 0; i < ca.length; i++) ca[i] = (char) next(65536);
        fa = new float[aLength()];
        for (int i = 0; i < fa.length; i++) fa[i] = (float) aDouble();
        objects = oddly(4) ? new Cell[8] : new Object[8];
    }

    long hashOfValues() {
        return Cell.hash(cell) + 31 * (Cell.hash(escaped) + 31 * (staticLong + 31L * staticInt + volatileInt));
    }

    long hashOfArrays() {
        int[] hashes = {Arrays.hashCode(ia), Arrays.hashCode(ib), Arrays.hashCode(la), Arrays.hashCode(ba),
            Arrays.hashCode(bb), Arrays.hashCode(sa), Arrays.hashCode(ca), Arrays.hashCode(fa), Arrays.hashCode(da)};
        long hash = Arrays.hashCode(hashes);
        for (Object object : objects) hash = 31 * hash + Cell.hash(object);
        return hash;
    }
}
