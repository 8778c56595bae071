class Api {
    static int calls;

    static double mix(boolean z, byte b, char c, short s, int i, long j, float f, double d, int seventh, long eighth) {
        return (z ? 1 : 0) + b + c + s + i + j + f + d + seventh + eighth;
    }

    static int twice(int value) {
        return 2 * value;
    }

    static long twice(long value) {
        return 2 * value + 1;
    }

    static void shift(int[] from, int[] to) {
        for (int i = 1; i < from.length; i++) {
            to[i] = from[i - 1];
        }
    }

    static int checked(int value) {
        if (value < 0) throw new IllegalArgumentException("negative");
        return value;
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static int endless(int n) {
        return endless(n + 1) + 1;
    }

    static int counted() {
        return ++calls;
    }

    static native int secret(int value);

    static int useSecret(int value) {
        return secret(value) + 1;
    }
}
