/** Calls of the intrinsics that the bare host has. */
class Calls {
    static double root(double x) { return Math.sqrt(x); }
    static double sine(double x) { return Math.sin(x); }
    static double power(double x, double y) { return Math.pow(x, y); }
    static double square(double x) { return Math.pow(x, 2); }
    static double halfPower(double x) { return Math.pow(x, 0.5); }
    static long round(double x) { return Math.round(x); }
    static int roundFloat(float x) { return Math.round(x); }
    static double signum(double x) { return Math.signum(x); }
    static float copySign(float x, float y) { return Math.copySign(x, y); }
    static long bits(double x) { return Double.doubleToLongBits(x); }
    static int addExact(int x, int y) { return Math.addExact(x, y); }
    static long negateExact(long x) { return Math.negateExact(x); }
    static int reverseShort(int x) { return Short.reverseBytes((short) x); }
    static int reverseChar(int x) { return Character.reverseBytes((char) x); }
    static long rotateRight(long x, int count) { return Long.rotateRight(x, count); }
    static int compareUnsigned(long x, long y) { return Long.compareUnsigned(x, y); }
    static int divideUnsigned(int x, int y) { return Integer.divideUnsigned(x, y); }

    static void copy(int[] from, int start, int[] to, int at, int count) { System.arraycopy(from, start, to, at, count); }
    static void copyAny(byte[] bytes, long[] longs, int which, int count) {
        System.arraycopy(which == 0 ? bytes : longs, 0, which == 2 ? longs : bytes, 1, count);
    }
}
