/** Checks that fail again and again, under handlers that ignore their exceptions and under ones that do not. */
public class IgnoredExceptions {
    static final int ROUNDS = 20_000;
    static final int[] NUMBERS = {1, 2, 3};
    static final Object[] THINGS = {"text", null, 7};
    static final Object LOCK = new Object();
    static int cleanUps;

    interface Case {
        long run(int i);
    }

    static int element(int i) {
        return NUMBERS[i & 7];
    }

    static long everyKind(int i) {
        long state = i;
        try {
            state += 3;
            switch (i % 8) {
                case 0 -> state += NUMBERS[i % 5];
                case 1 -> state += ((String) THINGS[i % 3]).length();
                case 2 -> state += 100 / (i % 3);
                case 3 -> state += new int[i % 3 - 1].length;
                case 4 -> ((Object[]) new String[1])[0] = THINGS[i % 3];
                case 5 -> state += Math.addExact(Integer.MAX_VALUE - 1, i % 3);
                case 6 -> state += Math.multiplyExact(Long.MAX_VALUE, (long) (i % 3));
                default -> state += element(i / 8);
            }
            return state;
        } catch (ClassCastException | ArrayStoreException e) {
            return state * 3;
        } catch (IndexOutOfBoundsException e) {
            return state * 5;
        } catch (NullPointerException e) {
            return state * 7;
        } catch (RuntimeException e) {
            return state * 11;
        }
    }

    /** Only the first handler that fits counts. */
    static long firstOneLooks(int i) {
        try {
            try {
                return element(i) / (i % 3);
            } catch (ArrayIndexOutOfBoundsException e) {
                return e.getMessage().hashCode() + e.getStackTrace()[0].getMethodName().hashCode();
            }
        } catch (RuntimeException e) {
            return -1;
        }
    }

    static long looksOnlyLater(int i) {
        try {
            return element(i);
        } catch (RuntimeException e) {
            return i == ROUNDS - 1 ? e.getMessage().hashCode() : -1;
        }
    }

    static long readByAnotherHandler(int i) {
        try {
            return element(i);
        } catch (RuntimeException e) {
            try {
                return 10 / (i & 1);
            } catch (ArithmeticException ignored) {
                return e.getMessage().length();
            }
        }
    }

    static int cleaningUp(int i) {
        try {
            return element(i);
        } finally {
            cleanUps++;
        }
    }

    static synchronized int locking(int i) {
        return element(i);
    }

    static long throughCleanUps(int i) {
        try {
            if (i % 3 == 0) return cleaningUp(i);
            if (i % 3 == 1) return locking(i);
            synchronized (LOCK) {
                return element(i);
            }
        } catch (RuntimeException e) {
            return Thread.holdsLock(LOCK) || Thread.holdsLock(IgnoredExceptions.class) ? Long.MIN_VALUE : cleanUps;
        }
    }

    @SuppressWarnings("finally")
    static long swallowedByFinally(int i) {
        long result = -1;
        try {
            result = element(i);
        } finally {
            return result;
        }
    }

    static long leavesLoops(int i) {
        long sum = 0;
        for (int tries = 0; tries < 3; tries++) {
            synchronized (LOCK) {
                try {
                    for (int k = i % 3; ; k++) sum = sum * 3 + NUMBERS[k];
                } catch (ArrayIndexOutOfBoundsException e) {
                    sum += tries;
                }
            }
        }
        return sum;
    }

    static void run(String name, Case test) {
        long hash = 0;
        for (int i = 0; i < ROUNDS; i++) hash = hash * 31 + test.run(i);
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        run("everyKind", IgnoredExceptions::everyKind);
        run("firstOneLooks", IgnoredExceptions::firstOneLooks);
        run("looksOnlyLater", IgnoredExceptions::looksOnlyLater);
        run("readByAnotherHandler", IgnoredExceptions::readByAnotherHandler);
        run("throughCleanUps", IgnoredExceptions::throughCleanUps);
        run("swallowedByFinally", IgnoredExceptions::swallowedByFinally);
        run("leavesLoops", IgnoredExceptions::leavesLoops);
    }
}
