import java.io.Serializable;
import java.util.*;

/** Classes to damage. They use few features of the constant pool, so they also pass as old versions. */
public class Samples extends AbstractList<String> implements Serializable, Comparable<Samples> {
    static final long BIG = 1L << 40;
    static final String NAME = "s\u00e4mple\0";
    private volatile int count;
    double[][] grid = new double[2][3];

    Samples(int count) { this.count = count > 0 ? count : -count; }

    Samples(boolean flag) { this(flag ? new StringBuilder(flag ? "a" : "b").length() : 2); }

    @Override public String get(int index) { return NAME.substring(index + modCount); }

    @Override public int size() { return count++; }

    @Deprecated public int compareTo(Samples other) { return other == this ? 0 : other.modCount - modCount; }

    static long arithmetic(long a, double b, float c, int[] d, byte[] e, long[] f) {
        for (int i = 0; i < d.length; i++) {
            a += f[i] += d[i]++ << e[i];
            b = c > b ? b * c : -b % a;
        }
        return a ^ (long) b;
    }

    static Number choose(int key, List<Number> numbers, Object[] objects) throws Exception {
        Number result;
        switch (key) {
            case 1: result = Integer.valueOf(1); break;
            case 2: result = Long.valueOf(BIG); break;
            case 3: result = null; break;
            default: result = numbers.get(0);
        }
        switch (key) {
            case -100: objects[0] = new String[] {NAME}; break;
            case 100: return objects[1] instanceof Number ? (Number) objects[1] : result;
        }
        return result;
    }

    synchronized Object guarded(Object lock, int[] array) {
        try {
            synchronized (lock) {
                super.clear();
                return array.clone();
            }
        } catch (IllegalStateException | ArithmeticException e) {
            throw new RuntimeException(e);
        } finally {
            grid[0][1] = count;
        }
    }

    class Inner implements Cloneable {
        Object copy() throws CloneNotSupportedException { return grid == null ? clone() : new Inner() {}; }
    }

    interface Shape {
        int SIDES = 3;

        double area(float scale);
    }
}
