import java.util.function.LongBinaryOperator;

/** A loop that the optimizer bets on in several ways. Each surprise loses one bet, and adds its number to the sum. */
public class Plugin implements LongBinaryOperator {
    static final int SURPRISES = 4;

    static class Base {
        long twice(long value) { return 2 * value; }
    }

    /** It is named only in a string, so that nothing loads it early. */
    public static class Heir extends Base {
        @Override long twice(long value) { return 2 * value + 1; }
    }

    static class Late {
        static long two = 2;
    }

    static class Total {
        long sum;
    }

    final Base usual = new Base();
    volatile Total escaped;

    @Override public long applyAsLong(long rounds, long surprise) {
        Total total = new Total();
        for (int i = 0; i < rounds; i++) {
            int now = i == rounds / 2 ? (int) surprise : 0;
            synchronized (total) {
                total.sum += (now == 1 ? heir() : usual).twice(i);
                if (now == 2) total.sum += Late.two;
                if (now == 3) (escaped = total).sum += Thread.holdsLock(total) ? 3 : 0;
                try {
                    total.sum += 0 / (now - 4);
                } catch (ArithmeticException e) {
                    total.sum += 4;
                }
            }
        }
        return total.sum;
    }

    static Base heir() {
        try {
            return (Base) Class.forName("Plugin$Heir").getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
