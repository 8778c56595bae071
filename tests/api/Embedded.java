import java.util.concurrent.atomic.AtomicLong;

/** What vm_test.cc calls. */
public class Embedded {
    static final AtomicLong total = new AtomicLong();

    static long add(int amount) { return total.addAndGet(amount); }
    static String twice(String text) { return text + text; }
    static double twice(double value) { return value * 2; }
    static byte negate(byte value) { return (byte) -value; }
    static String nothing() { return null; }
    static int divide(int a, int b) { return a / b; }

    static int[] reversed(int[] values) {
        int[] result = new int[values.length];
        for (int i = 0; i < values.length; i++) result[i] = values[values.length - 1 - i];
        return result;
    }

    static native String describe(Object object, float weight);
    static native int measureThroughJni();

    static int measureOnAnotherThread() throws Exception {
        var task = new java.util.concurrent.FutureTask<>(Embedded::measureThroughJni);
        var thread = new Thread(task);
        thread.start();
        thread.join();
        return task.get();
    }

    static native int sum(int[] values);

    static String describeAll(int count) {
        String last = "";
        try {
            for (int i = 0; i < count; i++) last = describe(new StringBuilder().append(i), 0.5f);
            return last + ", " + describe(null, 0);
        } catch (IllegalStateException e) {
            return last + ", " + e.getMessage();
        }
    }
}
