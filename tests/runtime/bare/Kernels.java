/** What the bare host runs, and what it refuses. */
public class Kernels {
    static int counter;

    static long sum(int[] values) {
        long sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static void scale(double[] to, double[] from, double factor) {
        for (int i = 0; i < to.length; i++) to[i] = from[i] * factor;
    }

    static byte[] longer(byte[] a, byte[] b) { return a.length >= b.length ? a : b; }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static int forever(int n) { return forever(n + 1) + 1; }

    static double many(int a, double b, long c, float d, int e, int f, int g, int h, byte i, char j) {
        return a + b + c + d + e + f + g + h + i + j;
    }

    static double hypotenuse(double a, double b) { return Math.sqrt(a * a + b * b); }

    static int divide(int a, int b) { return a / b; }

    static int at(int[] values, int index) { return values[index]; }

    static int positive(int n) {
        if (n <= 0) throw new IllegalArgumentException("not positive");
        return n;
    }

    /** The first exception stays in use while many others come and go. */
    static int rethrowFirst(int[] values, int rounds) {
        try {
            return values[-1];
        } finally {
            for (int i = 0; i < rounds; i++) {
                try {
                    values[0] += positive(-i);
                } catch (RuntimeException e) {
                    values[0]++;
                }
            }
        }
    }

    static int allocates(int n) { return new int[n].length; }

    static int callsOneThatAllocates(int n) { return allocates(n); }

    static int readsAStatic() { return counter; }

    static int takesAString(String text) { return 0; }

    static int usesTheJdk(int n) { return Integer.parseInt("1") + n; }
}
