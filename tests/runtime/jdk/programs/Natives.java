import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.util.*;

/** Calls natives.cc, a user's JNI library, whose path is the argument. */
public class Natives {
    static long total = 5;
    double weight = 1.5;
    String label = "label";

    Natives() {}

    Natives(double weight) { this.weight = weight; }

    static String many(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + o;
    }

    float scale(float by) { return (float) weight * by; }

    static class Heavier extends Natives {
        @Override float scale(float by) { return -1; }
    }

    static native double spill(int i1, double d1, long j2, float f2, byte b3, double d3, short s4, double d4, char c5, double d5,
                               boolean z6, double d6, String text, double d7, int i8, double d8, float f9, long j9, double d10);
    static native byte narrow(int value);
    static native float narrow(double value);
    static native String caf\u00e9_1();
    static native int registered(int value);
    static native void absent();
    static native String[] callBack(Object argument);
    native Object useMembers();
    static native int[] reverse(int[] values);
    static native void region(long[] values, int start, int count);
    static native String strings(String text);
    static native void raise(boolean clear);
    static native Object references(Object kept);
    static native ByteBuffer buffer(ByteBuffer direct);
    static native String fromOtherThread();
    static native Object reflect(Method method, Field field);
    static synchronized native boolean lock(Object object);

    static void collect() { System.gc(); }

    static String describeThread() {
        Thread thread = Thread.currentThread();
        return thread.getName() + " " + thread.isDaemon() + " " + thread.getThreadGroup().getName();
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        Show.value("spill", () -> spill(-1, 2, -3, 4, (byte) -5, 6, (short) -7, 8, '\uffff', 10, true, 12, "thirteen", 14, 15, 16, 17, 18, 19));
        Show.value("overloads", () -> List.of(narrow(0x1ff), narrow(0.1), caf\u00e9_1(), registered(20)));
        Show.effect("absent", Natives::absent);
        Show.value("calls", () -> callBack("object"));
        Heavier object = new Heavier();
        Show.value("members", () -> List.of(((Natives) object.useMembers()).weight, object.weight, object.label, total));
        Show.value("arrays", () -> reverse(new int[] {1, 2, 3}));
        Show.effect("region", () -> region(new long[3], 2, 2));
        Show.value("strings", () -> strings("a\0\u00e9\u20ac\ud83d\ude00").chars().boxed().toList());
        Show.effect("raised", () -> raise(false));
        Show.effect("cleared", () -> raise(true));
        Show.value("references", () -> references(new StringBuilder("kept")));
        Show.value("buffer", () -> buffer(ByteBuffer.allocateDirect(8).put(3, (byte) 9)).get(1));
        Show.value("attached", Natives::fromOtherThread);
        Show.value("reflected", () -> reflect(Natives.class.getDeclaredMethod("scale", float.class), Natives.class.getDeclaredField("total")));
        Show.value("monitors", () -> lock(new Object()));

    }
}
