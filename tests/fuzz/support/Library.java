import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.zip.Checksum;
import sun.misc.Unsafe;

/** What programs share because it is slow to link: handles, lambdas and concatenation. It is inlined into them. */
final class Library {
    static final Unsafe UNSAFE;
    static final long DATA = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle BIG_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle LITTLE_LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle CELL_I;
    static final VarHandle CELL_NEXT;
    static final MethodHandle BUMP;

    static {
        try {
            Field unsafe = Unsafe.class.getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            UNSAFE = (Unsafe) unsafe.get(null);
            CELL_I = MethodHandles.lookup().findVarHandle(Cell.class, "i", int.class);
            CELL_NEXT = MethodHandles.lookup().findVarHandle(Cell.class, "next", Cell.class);
            BUMP = MethodHandles.lookup().findVirtual(Cell.class, "bump", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException exception) {
            throw new AssertionError(exception);
        }
    }

    private Library() {}

    static IntUnaryOperator adding(int addend) {
        return x -> x + addend;
    }

    static IntUnaryOperator storing(Cell cell) {
        return x -> cell.i ^= x;
    }

    static String join(String text, int number) {
        return text + number;
    }

    static String join(String first, char separator, String second, long number) {
        return first + separator + second + "=" + number;
    }

    /** Keeps a string from growing without bound. */
    static String clip(String text) {
        return text.length() > 120 ? text.substring(text.length() - 40) : text;
    }

    static int bumpByHandle(Cell cell, int by) {
        try {
            return (int) BUMP.invokeExact(cell, by);
        } catch (RuntimeException exception) {
            throw exception;
        } catch (Throwable other) {
            throw new AssertionError(other);
        }
    }

    static long sum(Checksum checksum, byte[] bytes, int from, int count) {
        checksum.update(bytes, from, count);
        checksum.update(from);
        return checksum.getValue();
    }

    /** The offset of up to 8 bytes within an array, for accesses of another width than its elements'. */
    static long inside(int[] array, int offset) {
        return DATA + Objects.checkIndex(offset, 4 * array.length - 7);
    }

    /** Never inlined, so that its argument escapes and all registers are lost. */
    static int opaque(Cell cell, int value) {
        return cell == null ? value : (cell.i += value) ^ cell.b;
    }
}
