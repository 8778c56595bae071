class Parsed {
    static int dense(int key) {
        switch (key) {
            case -1: return 5;
            case 0: case 1: return 6;
            case 2: key += 10;
            case 3: return key;
            case 5: return 7;
            case 6: return 8;
            case 8: return 9;
            default: return -1;
        }
    }

    static int sparse(int key) {
        switch (key) {
            case Integer.MIN_VALUE: return 1;
            case -1000: return 2;
            case 7: return 3;
            case Integer.MAX_VALUE: return 4;
            default: return 0;
        }
    }

    /** One bit for each relation, and then for its negation. */
    static int relations(double a, double b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a >= b ? 8 : 0) | (a > b ? 16 : 0)
                | (!(a < b) ? 32 : 0) | (!(a >= b) ? 64 : 0) | (a != b ? 128 : 0);
    }

    static long shuffles(long[] longs, int[] ints) {
        return longs[0]++ + (longs[1] += ints[0]--) + (ints[1] = 3);
    }

    private static int quotient(int[] values, int index) {
        try {
            return 100 / values[index];
        } finally {
            values[0]++;
        }
    }

    static int handlers(int[] values, int index) {
        int stage = 1;
        try {
            try {
                stage = quotient(values, index);
                if (stage == 1) throw new IllegalStateException("one");
                return stage;
            } catch (ArithmeticException e) {
                stage = 2;
                return values[index + 1];
            }
        } catch (IndexOutOfBoundsException e) {
            return -stage;
        }
    }

    static int retries(int[] divisors) {
        for (int i = 0; ; i++) {
            try {
                return 60 / divisors[i];
            } catch (ArithmeticException e) {
                divisors[i] = -1;
            }
        }
    }

    static int labelled(int n) {
        int count = 0;
        outer:
        for (int i = 0; i < n; i++) {
            for (int j = 0; ; j++) {
                if (j > i) continue outer;
                if (i * j == 20) break outer;
                count++;
            }
        }
        return count;
    }
}
