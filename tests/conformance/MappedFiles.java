import static java.nio.file.StandardOpenOption.*;
import static support.Support.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Every way to touch a mapped file, cold and hot, after the file has been truncated. */
public class MappedFiles {
    static final int SIZE = 1 << 16;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final int[] TABLE = new int[256];
    static final byte[] BYTES = new byte[SIZE];
    static final ByteBuffer OTHER = ByteBuffer.allocateDirect(SIZE);

    interface Access { long run(ByteBuffer buffer, int length); }

    static ByteBuffer map(boolean truncates) throws Exception {
        try (FileChannel file = FileChannel.open(Files.createTempFile("mapped", null), READ, WRITE, DELETE_ON_CLOSE)) {
            ByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            if (truncates) file.truncate(0);
            return buffer;
        }
    }

    /** The error may come a little after the access: on HotSpot's interpreter, at an allocation. */
    static String outcome(Access access, ByteBuffer buffer, int length) {
        return attempt(() -> {
            access.run(buffer, length);
            for (int i = 0; i < 3; i++) Thread.sleep(new int[1].length);
            return "no error";
        });
    }

    static String outcomes(int length, Access access) throws Exception {
        ByteBuffer whole = map(false), truncated = map(true);
        String cold = outcome(access, truncated, length);
        warmUp(8000, i -> access.run(whole, 64));
        return cold + ", " + outcome(access, truncated, length) + ", " + outcome(access, whole, length);
    }

    static void check(String name, int length, Access access) throws Exception { line(name, outcomes(length, access)); }

    static long sum(ByteBuffer buffer, int length) {
        long sum = 0;
        for (int i = 0; i < length; i++) sum += TABLE[buffer.get(i) & 0xff];
        return sum;
    }

    static long sumLocked(ByteBuffer buffer, int length) {
        synchronized (buffer) {
            long sum = 0;
            for (int i = 0; i < length; i += 4) sum += buffer.getInt(i);
            return sum;
        }
    }

    public static void main(String[] args) throws Exception {
        check("byte", 8, (b, n) -> b.get(n));
        check("long", 8, (b, n) -> b.getLong(n) + n);
        check("double", 8, (b, n) -> (long) b.getDouble(n));
        check("store", 8, (b, n) -> b.putInt(n, n).capacity());
        check("volatile", 8, (b, n) -> (int) INTS.getVolatile(b, n));
        check("loop", 2000, MappedFiles::sum);
        check("loop under a lock", 2000, MappedFiles::sumLocked);
        check("copy out", SIZE, (b, n) -> b.get(0, BYTES, 0, n).capacity());
        check("copy in", SIZE, (b, n) -> b.put(0, BYTES, 0, n).capacity());
        check("copy across", SIZE, (b, n) -> OTHER.put(0, b, 0, n).capacity());
        check("copy and swap", 256, (b, n) -> b.asIntBuffer().get(TABLE, 0, n).capacity());
        // HotSpot crashes here, so it records what a plain store does.
        boolean isFathom = System.getProperty("java.vm.name").contains("Fathom");
        check("compare and set", 8, (b, n) -> isFathom ? bit(INTS.compareAndSet(b, n, 1, 2)) : b.putInt(n, 2).capacity());
    }
}
