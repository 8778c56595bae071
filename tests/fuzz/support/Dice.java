/** Seeded random numbers, in few bytecodes. */
final class Dice {
    private long state;

    Dice(long seed) {
        state = seed * 0x9E3779B97F4A7C15L;
    }

    long bits() {
        return state = state * 6364136223846793005L + 1442695040888963407L;
    }

    int below(int bound) {
        return (int) ((bits() >>> 32) * bound >>> 32);
    }

    boolean oneIn(int count) {
        return below(count) == 0;
    }
}
