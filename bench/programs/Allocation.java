import java.util.function.IntConsumer;

/** Allocation KIND SIZE THREADS: prints the nanoseconds that each thread takes for one short-lived allocation. */
public class Allocation {
    static final long WARM_NANOS = 250_000_000;
    static final long SLICE_NANOS = 50_000_000;
    static final int SLICES = 5;
    // Stores into a ring keep allocations from being removed.
    static final int RING = 16;

    record Pair(int key, Object value) {}

    static void objects(int count) {
        Object[] ring = new Object[RING];
        for (int i = 0; i < count; i++) ring[i % RING] = new Pair(i, ring);
    }

    static void bytes(int count, int size) {
        Object[] ring = new Object[RING];
        for (int i = 0; i < count; i++) ring[i % RING] = new byte[size];
    }

    static void references(int count, int size) {
        Object[] ring = new Object[RING];
        for (int i = 0; i < count; i++) ring[i % RING] = new Object[size];
    }

    static void threeByThree(int count) {
        Object[] ring = new Object[RING];
        for (int i = 0; i < count; i++) ring[i % RING] = new int[3][3];
    }

    static void squares(int count, int size) {
        Object[] ring = new Object[RING];
        for (int i = 0; i < count; i++) ring[i % RING] = new double[size][size];
    }

    static double nanosEach(IntConsumer work, int batch, long duration) {
        long start = System.nanoTime();
        long count = 0;
        for (; System.nanoTime() - start < duration; count += batch) work.accept(batch);
        return (System.nanoTime() - start) / (double) count;
    }

    static double medianSlice(IntConsumer work, int batch) {
        nanosEach(work, batch, WARM_NANOS);
        double[] slices = new double[SLICES];
        for (int i = 0; i < SLICES; i++) slices[i] = nanosEach(work, batch, SLICE_NANOS);
        java.util.Arrays.sort(slices);
        return slices[SLICES / 2];
    }

    public static void main(String[] args) {
        int size = Integer.parseInt(args[1]);
        IntConsumer work = switch (args[0]) {
            case "objects" -> Allocation::objects;
            case "bytes" -> count -> bytes(count, size);
            case "references" -> count -> references(count, size);
            case "threeByThree" -> Allocation::threeByThree;
            case "squares" -> count -> squares(count, size);
            default -> throw new IllegalArgumentException(args[0]);
        };
        int batch = Math.max(2000 / (1 + size / 16), 1);
        for (int others = Integer.parseInt(args[2]) - 1; others > 0; others--) {
            Thread other = new Thread(() -> nanosEach(work, batch, Long.MAX_VALUE));
            other.setDaemon(true);
            other.start();
        }
        System.out.println(medianSlice(work, batch));
    }
}
