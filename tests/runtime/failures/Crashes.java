import java.lang.reflect.Field;
import java.util.function.LongConsumer;
import sun.misc.Unsafe;

/** Crashes in the way that its argument names, two frames below main. */
public class Crashes {
    static final long UNMAPPED = 0x10000;
    static Unsafe unsafe;

    static native void write(long address);
    static native int recurse(int depth);
    static native void giveUp();

    static void store(long address) { unsafe.putLong(address, 1); }

    static void fill(long address) { unsafe.setMemory(address, 4096, (byte) 1); }

    static void warmUp(LongConsumer access) {
        long memory = unsafe.allocateMemory(4096);
        for (int i = 0; i < 20_000; i++) access.accept(memory);
    }

    static void crash(String way) {
        switch (way) {
            case "store" -> { warmUp(Crashes::store); store(UNMAPPED); }
            case "fill" -> { warmUp(Crashes::fill); fill(UNMAPPED); }
            case "free" -> unsafe.freeMemory(UNMAPPED);
            case "write" -> write(UNMAPPED);
            case "recurse" -> recurse(0);
            default -> giveUp();
        }
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
        crash(args[1]);
    }
}
