import java.util.Arrays;

/** Calls natives.cc from compiled code, while another thread collects. The library's path is the first argument. */
public class HotNatives {
    static final int ROUNDS = 4000;
    static volatile boolean isDone;
    final int salt = 5;

    static native boolean toBoolean(int bits);
    static native char toChar(int bits);
    static native short toShort(int bits);
    static native long toLong(int high, int low);
    /** Calls moveObjects, and returns the argument of that index, counting from the receiver. */
    native Object pick(int index, Object a, Object b, Object c, Object d, Object e, Object f, Object g);
    static native Object failIf(boolean fails);
    static native int rebound();
    /** Binds rebound to a function that returns 1 or 2, or else unbinds it. */
    static native void rebind(int value);
    static native int recurse(int depth);
    static native int hoard();
    static native boolean survivesConfusion();

    static void moveObjects(int index) {
        if (index == 7) System.out.println(Arrays.toString(Arrays.copyOf(new Throwable().getStackTrace(), 2)));
        if (index == 7) System.gc();
    }

    static int callBack(int depth) {
        return recurse(depth + 1);
    }

    static long round(int i) {
        long hash = Double.hashCode(Natives.spill(-i, 2, -3, 4, (byte) -i, 6, (short) -7, 8, (char) -i, 10, i % 2 == 0, 12,
                "x".repeat(i % 9), 14, i, 16, 17, -18, i));
        hash = hash * 31 + Natives.narrow(i * 77) + Float.hashCode(Natives.narrow(i / 3.0)) + toLong(-i, i);
        hash = hash * 31 + (toBoolean(i << 7) ? 1 : 0) + toChar(i * -999) + toShort(i * 999);
        Object picked = new HotNatives().pick(i % 1000 == 999 ? 7 : i % 7, "a" + i, null, "c" + i, i, 0.5 * i, null, "g" + i);
        hash = hash * 31 + (picked instanceof HotNatives self ? self.salt : String.valueOf(picked).hashCode());
        try {
            hash += failIf(i % 3 == 0).hashCode();
        } catch (IllegalStateException e) {
            hash += e.getStackTrace()[0].toString().hashCode();
        }
        if (i % 100 == 0) rebind(i / 100 % 3);
        try {
            return hash + rebound();
        } catch (UnsatisfiedLinkError e) {
            return hash - 1;
        }
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        if (args.length > 1) {
            Show.value("hoard", HotNatives::hoard);
            Show.value("after", () -> failIf(false) + " " + survivesConfusion());
            return;
        }
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 20 && !isDone; i++) {
                System.gc();
                java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
            }
        });
        collector.start();
        long hash = 0;
        for (int i = 0; i < ROUNDS; i++) hash = hash * 31 + round(i);
        isDone = true;
        System.out.println(hash);
        for (int i = 0; i < 3; i++) Show.value("recursion", () -> recurse(0));
    }
}
