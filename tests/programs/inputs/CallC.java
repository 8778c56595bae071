import com.sun.jna.*;
import java.util.*;

/** Calls the C library through JNA, and is called back. */
public class CallC {
    public interface Comparison extends Callback {
        int invoke(Pointer a, Pointer b);
    }

    public interface C extends Library {
        void qsort(int[] values, long count, long size, Comparison comparison);
        int snprintf(byte[] buffer, long size, String format, Object... arguments);
    }

    static native double strtod(String text, Pointer end);

    public static void main(String[] args) {
        C c = Native.load("c", C.class);
        int[] values = new Random(1).ints(20_000).toArray();
        c.qsort(values, values.length, 4, (a, b) -> Integer.compare(a.getInt(0), b.getInt(0)));
        byte[] buffer = new byte[64];
        c.snprintf(buffer, buffer.length, "%d %s %.2f", Arrays.hashCode(values), "text", 2.5);
        Native.register("c");
        System.out.println(Native.toString(buffer) + " " + strtod("1e-3", null));
    }
}
