/** Random values of every type, from which inputs are cut. They are made once, since interpreters are slow. */
final class Values {
    static final int SIZE = 1024;

    private static final int[] EDGES = {0, 32, 64, 128, 256, -128, 1 << 15, -1 << 15, 1 << 16, 1 << 24, 1 << 30,
        Integer.MIN_VALUE, Integer.MIN_VALUE};
    private static final long[] LONG_EDGES = {0, 1L << 31, -1L << 31, 1L << 32, 1L << 48, 1L << 53, Long.MIN_VALUE,
        Long.MIN_VALUE};
    private static final double[] DOUBLE_EDGES = {0.0, -0.0, 0.0, -0.0, 0.5, -0.5, 1, -1, -1.5, 2.5, 0.49999999999999994,
        0x1p31, -0x1p31, 0x1p52, 0x1p63, -1e19, 3e38, 1e-40, 1e300, Double.NaN, Double.NaN, Double.MIN_VALUE,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static final Values SMALL = new Values(0);
    static final Values FEW_EDGES = new Values(60);
    static final Values MANY_EDGES = new Values(3);

    final int[] ints = new int[SIZE];
    final long[] longs = new long[SIZE];
    final byte[] bytes = new byte[SIZE];
    final short[] shorts = new short[SIZE];
    final char[] chars = new char[SIZE];
    final float[] floats = new float[SIZE];
    final double[] doubles = new double[SIZE];
    final boolean[] booleans = new boolean[SIZE];

    /** One value in `edgeEvery` is an edge value. With 0, all integers are small and positive. */
    private Values(int edgeEvery) {
        Dice dice = new Dice(edgeEvery);
        for (int at = 0; at < SIZE; at++) {
            boolean isEdge = edgeEvery > 0 && dice.oneIn(edgeEvery);
            if (isEdge) {
                ints[at] = EDGES[dice.below(EDGES.length)] + dice.below(3) - 1;
                longs[at] = LONG_EDGES[dice.below(LONG_EDGES.length)] + dice.below(3) - 1;
            } else if (edgeEvery == 0 || dice.oneIn(2)) {
                ints[at] = edgeEvery == 0 ? 1 + dice.below(40) : dice.below(16) - 5;
                longs[at] = edgeEvery == 0 ? 1 + dice.below(1000) : dice.below(16) - 5;
            } else {
                ints[at] = (int) (dice.bits() >> 32 + dice.below(12));
                longs[at] = dice.bits() >> dice.below(36);
            }
            bytes[at] = (byte) (isEdge ? ints[at] : dice.below(256));
            shorts[at] = (short) (isEdge ? ints[at] : dice.below(65536));
            chars[at] = (char) (edgeEvery == 0 ? 32 + dice.below(95) : ints[at]);
            doubles[at] = isEdge ? DOUBLE_EDGES[dice.below(DOUBLE_EDGES.length)] : (dice.below(2000) - 999.5) / 13;
            floats[at] = (float) doubles[at];
            booleans[at] = dice.oneIn(2);
        }
    }
}
