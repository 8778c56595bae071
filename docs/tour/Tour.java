import java.util.concurrent.atomic.AtomicInteger;

/** The methods that docs/tour.md shows. */
public class Tour {
    static void scale(float[] values, float factor) {
        for (int i = 0; i < values.length; i++) values[i] *= factor;
    }

    static boolean claim(AtomicInteger owner, double weight) {
        return owner.compareAndSet(0, (int) Math.sqrt(weight));
    }

    record Point(int x, int y) {}

    static int area(int width, int height) {
        Point corner = new Point(width, height);
        return corner.x() * corner.y();
    }

    static int half(int n) {
        if (n < 0) return -(-n >> 1);
        return n >> 1;
    }

    /** Calls half with no negative number, unless it is given an argument, and then only at the end. */
    public static void main(String[] arguments) {
        for (int i = 0; i < 20_000; i++) half(i);
        if (arguments.length > 0) System.out.println(half(-8));
    }
}
