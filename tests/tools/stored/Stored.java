import java.util.concurrent.atomic.AtomicLong;

/** The program behind the files in this folder, which releases wrote. Its bytecode must not change. */
public class Stored {
    interface Shape {
        double area();
    }

    record Square(double side) implements Shape {
        public double area() {
            return side * side;
        }
    }

    record Circle(double radius) implements Shape {
        public double area() {
            return Math.PI * radius * radius;
        }
    }

    static final AtomicLong CALLS = new AtomicLong();

    static void clamp(float[] values, float limit) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] > limit) values[i] = limit;
        }
    }

    static synchronized int[] measure(Shape shape, int kind) {
        CALLS.incrementAndGet();
        int[] result = new int[kind];
        try {
            switch (kind) {
                case 0, 1 -> result[0] = (int) Math.sqrt(shape.area());
                case 2 -> result[1] = shape instanceof Square ? 4 : 1;
                default -> result[0] = (int) new Square(kind).area();
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            return null;
        }
        return result;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 10_000; i++) {
            measure(i % 3 == 0 ? new Circle(i) : new Square(i), i % 4);
            clamp(new float[] {i, -i, 3}, 5);
        }
    }
}
