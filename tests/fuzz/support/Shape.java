import java.util.function.IntUnaryOperator;

/** A hierarchy whose subclasses load only when a wild input first needs them. */
class Shape implements IntUnaryOperator {
    int size;

    int area(int scale) {
        return size * scale;
    }

    @Override
    public int applyAsInt(int value) {
        return value + size;
    }

    static Shape of(int kind, int size) {
        Shape shape = kind == 0 ? new Shape() : (Shape) subclass(kind);
        shape.size = size;
        return shape;
    }

    /** Returns Object, so that the verifier loads none of them. */
    private static Object subclass(int kind) {
        if (kind == 1) return new Square();
        if (kind == 2) return new Ring();
        return new Dot();
    }

    static class Square extends Shape {
        @Override
        int area(int scale) {
            return size++ * size + scale;
        }
    }

    static final class Ring extends Square {
        @Override
        int area(int scale) {
            return size / scale;
        }

        @Override
        public int applyAsInt(int value) {
            return value ^ size;
        }
    }

    static final class Dot extends Shape {
        @Override
        public int applyAsInt(int value) {
            if (value < 0) throw new IllegalStateException();
            return 1;
        }
    }
}
