package work;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The families of one-value intrinsics that {@link Scalars} leaves out, each applied along an array. */
public final class MoreScalars {
    public static final int[] SIZES = {4099};

    private static final int OPERATIONS = 1 << 16;
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final MethodHandle MAX;

    static {
        try {
            MAX = MethodHandles.lookup().findStatic(Math.class, "max", MethodType.methodType(int.class, int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private abstract static class Shape implements Cloneable {
        int area;

        Shape copy() throws CloneNotSupportedException {
            return (Shape) clone();
        }
    }

    private static final class Circle extends Shape {
        double radius;
    }

    private static final class Polygon extends Shape {
        int[] corners;
        String label;
    }

    private interface Pass {
        long run(int pass) throws Throwable;
    }

    private static int size;
    private static double[] doubles;
    private static long[] longs;
    private static int[] ints;
    private static int[] intOut;
    private static Object[] objects;
    private static Object[] objectOut;
    private static Shape[] shapes;
    private static List<WeakReference<Object>> references;
    private static ByteBuffer direct;

    private MoreScalars() {}

    public static void setUp(int size, long seed) {
        Rng rng = new Rng(seed);
        MoreScalars.size = size;
        doubles = rng.doubles(size, 0.01, 1.5);
        ints = rng.ints(size, size);
        intOut = new int[size];
        longs = new long[size];
        objects = new Object[size];
        objectOut = new Object[size];
        shapes = new Shape[size];
        references = new ArrayList<>();
        Object[] samples = {"text", 1, new int[2], new String[1], new Circle(), new ArrayList<>()};
        for (int i = 0; i < size; i++) {
            longs[i] = rng.nextLong() | 1;
            objects[i] = samples[rng.nextInt(samples.length)];
            shapes[i] = i % 3 == 0 ? new Circle() : new Polygon();
            shapes[i].area = ints[i];
            references.add(new WeakReference<>(objects[i]));
        }
        direct = ByteBuffer.allocateDirect(8 * size);
    }

    private static long repeat(Pass pass) {
        long sum = 0;
        try {
            for (int i = 0; i < Math.max(1, OPERATIONS / size); i++) {
                sum += pass.run(i);
            }
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
        return sum;
    }

    // ---- Math and bits ----

    /** Rounds each sum, since the functions may differ in the last bit from one JVM to another. */
    public static long cosTanLog10() {
        return repeat(pass -> {
            double sum = 0;
            for (double value : doubles) {
                sum += Math.cos(value + pass) + Math.tan(value) + Math.log10(value + pass);
            }
            return Math.round(sum * 1000);
        });
    }

    public static long roundAndSign() {
        return repeat(pass -> {
            long sum = 0;
            for (double value : doubles) {
                sum += Math.round(Math.copySign(value * 1000, value - 1)) + (long) Math.signum(value * 10 - pass);
            }
            return sum;
        });
    }

    public static long unsigned() {
        return repeat(pass -> {
            long sum = 0;
            for (int i = 1; i < longs.length; i++) {
                sum += Long.divideUnsigned(longs[i], ints[i] + pass + 1) + Integer.signum(Long.compareUnsigned(longs[i], longs[i - 1]));
            }
            return sum;
        });
    }

    public static long reverseBits() {
        return repeat(pass -> {
            long sum = 0;
            for (long value : longs) {
                sum += Long.reverse(value + pass);
            }
            return sum;
        });
    }

    // ---- Unsafe, handles and indices ----

    public static long bufferAccess() {
        return repeat(pass -> {
            long sum = 0;
            for (int i = 0; i < longs.length; i++) {
                sum += direct.putLong(8 * i, longs[i] + pass).getInt(8 * i + 4);
            }
            return sum;
        });
    }

    public static long orderedAccess() {
        return repeat(pass -> {
            long sum = 0;
            for (int i = 0; i < ints.length; i++) {
                int value = (int) INTS.getAcquire(ints, i);
                INTS.setRelease(intOut, i, value + pass);
                VarHandle.storeStoreFence();
                sum += value;
            }
            return sum;
        });
    }

    public static long handleAndCheckIndex() {
        return repeat(pass -> {
            long sum = 0;
            for (int i = 0; i < ints.length; i++) {
                sum += (int) MAX.invokeExact(ints[Objects.checkIndex(i, size)], pass);
            }
            return sum;
        });
    }

    // ---- Objects, classes and references ----

    public static long firstHash() {
        return repeat(pass -> {
            long sum = 0;
            for (int i = 0; i < objectOut.length; i++) {
                sum += (objectOut[i] = new Object()).hashCode() >= 0 ? 1 : 0;
            }
            return sum;
        });
    }

    public static long cloneSubclasses() {
        return repeat(pass -> {
            long sum = 0;
            for (Shape shape : shapes) {
                sum += shape.copy().area;
            }
            return sum;
        });
    }

    public static long classQueries() {
        return repeat(pass -> {
            long sum = 0;
            for (int i = 1; i < objects.length; i++) {
                Class<?> type = objects[i].getClass();
                sum += (type.isArray() ? 1 : 0) + (type.isInstance(objects[i - 1]) ? 2 : 0) + (Comparable.class.isAssignableFrom(type) ? 4 : 0);
            }
            return sum;
        });
    }

    public static long reflectiveArrays() {
        return repeat(pass -> {
            long sum = 0;
            for (int i = 0; i < objects.length; i++) {
                sum += Array.getLength(objectOut[i & 15] = Array.newInstance(objects[i].getClass(), i & 3));
            }
            return sum;
        });
    }

    public static long referencesAndThread() {
        return repeat(pass -> {
            long sum = 0;
            for (WeakReference<Object> reference : references) {
                sum += reference.get() == Thread.currentThread() || reference.refersTo(objects[pass]) ? 1 : 0;
            }
            return sum;
        });
    }

    // ---- Boxing and string building ----

    public static long boxing() {
        return repeat(pass -> {
            Long sum = 0L;
            for (Integer value : ints) {
                sum += value + pass;
            }
            return sum;
        });
    }

    public static long stringBuilding() {
        return repeat(pass -> {
            long sum = 0;
            for (int value : ints) {
                sum += new StringBuilder().append("item ").append(value).append('/').append(pass).toString().length();
            }
            return sum;
        });
    }
}
