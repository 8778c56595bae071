import java.lang.invoke.VarHandle;
import jdk.incubator.foreign.MemoryHandles;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** Closes a shared scope under a compiled loop, which must not go on to read the memory that is then unmapped. */
public class ClosingScope {
    static final int SIZE = 64 << 20;
    static final VarHandle BYTE = MemoryHandles.varHandle(byte.class, java.nio.ByteOrder.nativeOrder());
    static volatile int passes;

    static int sum(MemorySegment segment, int size) {
        int sum = 0;
        for (int i = 0; i < size; i++) sum += (byte) BYTE.get(segment, (long) i);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        ResourceScope scope = ResourceScope.newSharedScope();
        MemorySegment segment = MemorySegment.allocateNative(SIZE, scope);
        Thread reader = new Thread(() -> Show.effect("reader", () -> {
            for (int i = 0; i < 5000; i++) sum(segment, 50);
            while (sum(segment, SIZE) == 0) passes++;
        }));
        reader.start();
        while (passes == 0) Thread.sleep(1);
        scope.close();
        reader.join();
    }
}
