package work;

import java.util.function.LongSupplier;

/** Throwing through a stack, and looking at one. The size is its depth. */
public final class Stacks {
    public static final int[] SIZES = {10, 100, 1000};

    /** Each workload passes through about this many frames, whatever the depth. */
    private static final int FRAMES = 10_000;
    private static final StackWalker WALKER = StackWalker.getInstance();

    private static int depth;
    private static int salt;
    private static long cleanUps;
    private static Object[] locks;

    private static final class Refusal extends RuntimeException {
        final int code;

        Refusal(int code, boolean hasTrace) {
            super("refused", null, false, hasTrace);
            this.code = code;
        }
    }

    private Stacks() {}

    public static void setUp(int size, long seed) {
        depth = size;
        salt = (int) seed;
        locks = new Object[size + 1];
        java.util.Arrays.setAll(locks, i -> new Object());
    }

    private static long descend(int levels, LongSupplier bottom) {
        return levels == 0 ? bottom.getAsLong() : descend(levels - 1, bottom) + 1;
    }

    private static long descendCleaningUp(int levels, LongSupplier bottom) {
        try {
            return levels == 0 ? bottom.getAsLong() : descendCleaningUp(levels - 1, bottom) + 1;
        } finally {
            cleanUps += levels;
        }
    }

    private static long descendLocking(int levels, LongSupplier bottom) {
        synchronized (locks[levels]) {
            return levels == 0 ? bottom.getAsLong() : descendLocking(levels - 1, bottom) + 1;
        }
    }

    private static long refuse(boolean hasTrace) {
        throw new Refusal(salt, hasTrace);
    }

    private static long repeat(LongSupplier action) {
        cleanUps = 0;
        long sum = 0;
        for (int i = 0; i < FRAMES / depth; i++) {
            try {
                sum += action.getAsLong();
            } catch (Refusal refusal) {
                sum += refusal.code + i;
            }
        }
        return sum + cleanUps;
    }

    public static long throwWithTrace() {
        return repeat(() -> descend(depth, () -> refuse(true)));
    }

    public static long throwWithoutTrace() {
        return repeat(() -> descend(depth, () -> refuse(false)));
    }

    public static long throwThroughFinally() {
        return repeat(() -> descendCleaningUp(depth, () -> refuse(true)));
    }

    public static long throwThroughLocks() {
        return repeat(() -> descendLocking(depth, () -> refuse(true)));
    }

    /** An exception that is made and never thrown. */
    public static long fillInStackTrace() {
        return repeat(() -> descend(depth, () -> new Refusal(salt, true).code));
    }

    /** The frames beneath the workload's own differ from one JVM to another, so they count for nothing. */
    public static long getStackTrace() {
        return repeat(() -> descend(depth, () -> new Throwable().getStackTrace()[depth].getLineNumber()));
    }

    public static long walkAll() {
        return repeat(() -> descend(depth, () -> WALKER.walk(
                frames -> frames.filter(frame -> frame.getMethodName().equals("descend")).count())));
    }

    /** What a logger does to find its caller. */
    public static long walkTop() {
        return repeat(() -> descend(depth, () -> WALKER.walk(
                frames -> frames.skip(2).findFirst().orElseThrow().getLineNumber())));
    }
}
