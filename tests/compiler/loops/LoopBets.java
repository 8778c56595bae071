import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;

/**
 * Runs the kernels in the VM, where tests ahead of a loop deoptimize and long loops poll. Each is first called with
 * arguments that suit it, until it is optimized, and then with any. The output does not depend on the tier.
 */
public final class LoopBets {
    private static final int WARM_CALLS = 60;
    private static final int WILD_CALLS = 120;
    private static final int LONGER_THAN_A_STRIP = 17_000;

    private LoopBets() {}

    /** Kernels that need a heap. */
    static final class Heap {
        private static Heap last;
        private static long total;
        private int largest;
        private int count;
        private double sum;

        static long fields(int[] a, double[] b, int from, int to) {
            Heap heap = new Heap();
            last = heap;
            total = 0;
            heap.accumulate(a, b, from, to);
            return total + heap.largest + 31L * heap.count + Double.doubleToLongBits(heap.sum);
        }

        private void accumulate(int[] a, double[] b, int from, int to) {
            for (int i = from; i < to; i++) {
                total += a[i];
                largest = Math.max(largest, a[i]);
                if (a[i] > 5) count++;
                sum += Math.sqrt(Math.abs(b[i]));
            }
        }

        static int clear(int[] a, int from, int to) {
            Object[] objects = new Object[a.length];
            Arrays.fill(objects, a);
            for (int i = from; i < to; i++) objects[i] = null;
            return Arrays.asList(objects).lastIndexOf(null);
        }

        static long rows(int[] a, int[] b, int from, int to, int k) {
            Object[] rows = {a, b, a, k == 1 ? "no array" : b};
            long sum = 0;
            for (Object row : rows) {
                for (int i = from; i < to; i++) sum += ((int[]) row)[i];
            }
            return sum;
        }

        static int text(char[] a, int from, int to) {
            String text = new String(a);
            int hash = 0;
            for (int i = from; i < to; i++) hash = 33 * hash + text.charAt(i);
            return hash;
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?>[] groups = {Kernels.Vector.class, Kernels.WideVector.class, Kernels.Other.class, Heap.class,
            RandomKernels.class};
        for (Class<?> group : groups) {
            Method[] kernels = group.getDeclaredMethods();
            Arrays.sort(kernels, new ByName());
            for (Method kernel : kernels) {
                if (Modifier.isStatic(kernel.getModifiers())) {
                    System.out.println(kernel.getName().concat(" ").concat(Long.toString(run(kernel))));
                }
            }
        }
        collectDuringLongLoops();
    }

    /** Collects while another thread is in vector loops, which must stop for it and find their array again. */
    private static void collectDuringLongLoops() throws InterruptedException {
        long[] sum = new long[1];
        Thread worker = new Thread(() -> {
            for (int round = 0; round < 8; round++) {
                int[] values = new int[16 * LONGER_THAN_A_STRIP];
                Kernels.Vector.wholeArray(values, values);
                sum[0] += Kernels.Vector.prefixSum(values, values, 0, values.length, round);
                sum[0] += Kernels.Vector.sum(values, 0, values.length, round);
            }
        });
        worker.start();
        for (int i = 0; i < 30 && worker.isAlive(); i++) System.gc();
        worker.join();
        System.out.println(sum[0]);
    }

    private static final class ByName implements Comparator<Method> {
        @Override
        public int compare(Method a, Method b) {
            return a.getName().compareTo(b.getName());
        }
    }

    private static long run(Method kernel) throws IllegalAccessException {
        SplittableRandom random = new SplittableRandom(kernel.getName().hashCode());
        // Some are optimized for short loops, and then meet a long one.
        boolean isShort = random.nextBoolean();
        long hash = 0;
        for (int call = 0; call < WARM_CALLS + WILD_CALLS; call++) {
            boolean isLong = call == WARM_CALLS - 1 && !kernel.getName().equals("nested");
            int length = isLong ? LONGER_THAN_A_STRIP
                    : isShort && call < WARM_CALLS ? 90 : 300 - random.nextInt(call < WARM_CALLS ? 40 : 300);
            Object[] arguments = arguments(kernel, length, call >= WARM_CALLS, random);
            Object result;
            try {
                result = kernel.invoke(null, arguments);
            } catch (InvocationTargetException e) {
                result = e.getCause().getClass().getName();
            }
            hash = 31 * hash + Arrays.deepHashCode(new Object[] {result, arguments});
        }
        return hash;
    }

    private static Object[] arguments(Method kernel, int length, boolean isWild, SplittableRandom random) {
        Class<?>[] types = kernel.getParameterTypes();
        Object[] arguments = new Object[types.length];
        int ints = 0;
        for (int i = 0; i < types.length; i++) {
            boolean isOdd = isWild && random.nextInt(12) == 0;
            if (!types[i].isArray()) {
                int role = types[i] == int.class ? ints++ : 2;
                arguments[i] = role == 0 ? random.nextInt(3) - (isOdd ? 3 : 0)
                        : role == 1 ? length + (isOdd ? 1 : -1) : isWild ? random.nextInt(9) - 3 : 2;
            } else if (isOdd && i > 0 && types[i] == types[i - 1]) {
                arguments[i] = arguments[i - 1];
            } else if (!isOdd || random.nextBoolean()) {
                arguments[i] = array(types[i].getComponentType(), isOdd ? length / 2 : length, random.nextInt());
            }
        }
        return arguments;
    }

    private static Object array(Class<?> element, int length, int seed) {
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            seed = seed * 1103515245 + 12345;
            int value = seed >> 9 | 4;
            if (array instanceof byte[] bytes) bytes[i] = (byte) value;
            else if (array instanceof short[] shorts) shorts[i] = (short) value;
            else if (array instanceof char[] chars) chars[i] = (char) value;
            else if (array instanceof int[] ints) ints[i] = value;
            else if (array instanceof long[] longs) longs[i] = (long) value * seed;
            else if (array instanceof float[] floats) floats[i] = value / 1e6f;
            else ((double[]) array)[i] = value / 1e6;
        }
        return array;
    }
}
