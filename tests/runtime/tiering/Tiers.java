import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Each argument names a scenario. */
public class Tiers {
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Strip(int length) implements Shape { public int area() { return length; } }
    record Dot() implements Shape { public int area() { return 1; } }

    static Object kept;

    public static void main(String[] args) throws Exception {
        System.out.println(Tiers.class.getDeclaredMethod(args[0]).invoke(null));
    }

    static int measure(Shape shape, int i) {
        return i < 0 ? -1 : shape.area() + (i & 1);
    }

    static long calls() {
        kept = List.of(new Strip(1), new Dot());
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += measure(new Square(i & 3), i);
        return sum;
    }

    static int quotient(int divisor) {
        return 1 / divisor;
    }

    static String failures() {
        ArithmeticException last = null;
        for (int i = 0; i < 200_000; i++) {
            try {
                quotient(i & 1);
            } catch (ArithmeticException e) {
                last = e;
            }
        }
        last.addSuppressed(new Error());
        return last + " " + (last.getStackTrace().length > 0) + " " + last.getCause();
    }

    static int ignoredFailures() {
        int failures = 0;
        for (int i = 0; i < 50_000; i++) {
            try {
                quotient(i & 1);
            } catch (ArithmeticException e) {
                failures++;
            }
        }
        return failures;
    }

    static int measureBoth(Shape first, Shape second) {
        return first.area() + second.area();
    }

    static long lambdas() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            int captured = i & 1;
            sum += measureBoth(() -> 2, () -> captured);
        }
        return sum;
    }

    /** The optimizer bets against a negative argument, and loses. */
    static long surprises() {
        long sum = calls();
        for (int i = 0; i < 100_000; i++) sum += measure(new Square(1), i % 100 == 0 ? -1 : 0);
        return sum;
    }

    static class Even implements Shape { public int area() { return 2; } }
    static class AlsoEven extends Even {}

    /** Four classes with three targets, and at last a fifth. */
    static long polymorphic() {
        Shape[] shapes = {new Square(2), new Strip(3), new Even(), new AlsoEven()};
        long sum = 0;
        for (int i = 0; i < 40_000; i++) sum += measure(i == 39_000 ? new Dot() : shapes[i & 3], i);
        return sum;
    }

    /** Too large to inline, but for what never runs. */
    static int mostlyCold(int i) {
        if (i >= 0) return i & 3;
        int[][] table = {
            {i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i},
            {i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i}};
        return table[1][-i];
    }

    static long coldParts() {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += mostlyCold(i == 199_000 ? -7 : i);
        return sum;
    }

    record Chain(Chain next, Shape shape) {}

    static int sumAndBox(Chain chain, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += chain.next.shape.area() ^ i;
        kept = sum;
        return sum;
    }

    static long boxes() {
        Chain chain = new Chain(new Chain(null, new Square(3)), null);
        kept = new Dot();
        long sum = 0;
        for (int i = 0; i < 5000; i++) sum += sumAndBox(chain, i & 15);
        return sum;
    }

    static long unpack(byte[] b, int i) {
        int signed = b[i] << 8 | b[i + 1] & 0xff;
        int unsigned = (b[i + 2] & 0xff) + ((b[i + 3] & 0xff) << 8);
        long word = (b[i + 4] & 0xffL) << 24 | (b[i + 5] & 0xff) << 16 | (b[i + 6] & 0xff) << 8 | b[i + 7] & 0xff;
        long extended = (long) (b[i + 8] & 0xff) | (b[i + 9] & 0xff) << 8 | (b[i + 10] & 0xff) << 16 | (b[i + 11] & 0xff) << 24;
        long whole = 0;
        for (int k = 0; k < 8; k++) whole |= (b[i + 12 + k] & 0xffL) << 8 * k;
        return 3L * signed + 5L * unsigned + 7 * word + 11 * extended + 13 * whole;
    }

    /** The last calls run past the end. */
    static long bytes() {
        byte[] bytes = new byte[20_000];
        new java.util.Random(1).nextBytes(bytes);
        long hash = 0;
        for (int i = 0; i < bytes.length; i++) {
            try {
                hash = 31 * hash + unpack(bytes, i);
            } catch (ArrayIndexOutOfBoundsException e) {
                hash += e.getMessage().hashCode();
            }
        }
        return hash;
    }

    static long loop() {
        long sum = 0;
        for (int i = 0; i < 20_000_000; i++) sum += i ^ (sum >> 3);
        return sum & 0xffff;
    }

    static int library() {
        int length = 0;
        for (int i = 0; i < 3000; i++) length += String.format("%d %s %.2f", i, List.of(i), i / 4.0).length();
        return length;
    }

    static int descend(int depth) { return descend(depth + 1) + 1; }

    /** The errors are all that it allocates. */
    static int overflows() {
        int caught = 0;
        for (int i = 0; i < 3000; i++) {
            try {
                descend(0);
            } catch (StackOverflowError e) {
                caught++;
            }
        }
        return caught;
    }

    static String softReferences() {
        List<Reference<byte[]>> references = new ArrayList<>();
        for (int i = 0; i < 200; i++) references.add(new SoftReference<>(new byte[1 << 20]));
        return "first cleared " + references.get(0).refersTo(null) + ", last " + references.get(199).refersTo(null);
    }

    static String finalizer() throws Exception {
        CountDownLatch finalized = new CountDownLatch(1);
        kept = new Object() {
            final int[] payload = {42};

            @Override
            @SuppressWarnings("deprecation")
            protected void finalize() {
                kept = payload;
                finalized.countDown();
            }
        };
        kept = null;
        System.gc();
        finalized.await();
        System.gc();
        return "revived " + ((int[]) kept)[0];
    }
}
