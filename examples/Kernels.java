/** The Java side of the examples. */
public class Kernels {
    static void scale(double[] values, double factor) {
        for (int i = 0; i < values.length; i++) {
            values[i] *= factor;
        }
    }

    static int divide(int dividend, int divisor) {
        return dividend / divisor;
    }

    static int parity(long bits) {
        int parity = 0;
        for (; bits != 0; bits &= bits - 1) {
            parity ^= 1;
        }
        return parity;
    }

    static int countOdd(long[] words) {
        int count = 0;
        for (long word : words) {
            count += parity(word);
        }
        return count;
    }
}
