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
