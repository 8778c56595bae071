import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Semaphore;

/** Heaps SCENARIO: each prints what it found. */
public class Heaps {
    static Object sink;

    static void litter(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1008];
    }

    static int peakMegabytes() throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(l -> l.startsWith("VmHWM")).findAny().get();
        return Integer.parseInt(line.replaceAll("\\D", "")) / 1024;
    }

    static class Mixed {
        int before;
        int[] reference;
        int after;
    }

    // Too large for its references to be described by one word.
    static final class Wide extends Mixed {
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, ab, ac, ad, ae, af;
    }

    /** Numbers that look like young references lie in dirty cards, beside real ones, and must not change. */
    static String lookAlikes() throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        long offset = unsafe.objectFieldOffset(Mixed.class.getDeclaredField("reference"));
        Mixed[] holders = new Mixed[3000];
        int[][] numbers = new int[holders.length][];
        Random random = new Random(1);
        for (int i = 0; i < holders.length; i++) {
            holders[i] = random.nextInt(8) == 0 ? new Wide() : new Mixed();
            holders[i].reference = numbers[i] = new int[1 + random.nextInt(200)];
        }
        System.gc();
        int[] expected = new int[holders.length];
        int wrong = 0;
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < holders.length; i++) {
                holders[i].reference = new int[] {i + round};
                expected[i] = holders[i].before = holders[i].after = unsafe.getInt(holders[i], offset);
                Arrays.fill(numbers[i], expected[i]);
            }
            litter(4);
            for (int i = 0; i < holders.length; i++) {
                if (holders[i].reference[0] != i + round || holders[i].before != expected[i] || holders[i].after != expected[i]) wrong++;
                for (int number : numbers[i]) if (number != expected[i]) wrong++;
            }
        }
        return wrong + " wrong";
    }

    static Object[] nest(int depth) {
        Object[] array = new Object[31 + depth];
        for (int i = 0; i < array.length; i++) array[i] = depth > 0 && i % 11 == 0 ? nest(depth - 1) : new int[] {i};
        return array;
    }

    static long total(Object object) {
        return object instanceof int[] leaf ? leaf[0] : Arrays.stream((Object[]) object).mapToLong(Heaps::total).sum();
    }

    /** Arrays of around the length at which the collectors start to scan them in pieces. */
    static String longArrays() {
        Object[] root = nest(5);
        long before = total(root);
        litter(16);
        long afterYoung = total(root);
        System.gc();
        return (before == afterYoung) + " " + (before == total(root));
    }

    static String grids(int columns) {
        try {
            return Arrays.deepToString(new Object[] {new int[2][columns], new byte[2][2][columns], new String[1][columns][]});
        } catch (NegativeArraySizeException e) {
            return e.getMessage();
        }
    }

    static int emptyGrid(int columns) {
        try {
            return new long[0][columns].length;
        } catch (NegativeArraySizeException e) {
            return -1;
        }
    }

    static int rowsAreDistinct(int value) {
        int[][] grid = new int[3][3];
        grid[1][2] = value;
        return grid[0][2] + grid[1][2] + grid[2][2];
    }

    static String nestedArrays() {
        for (int i = 0; i < 5000; i++) sink = grids(i % 3).length() + emptyGrid(i) + rowsAreDistinct(i);
        return grids(1) + " " + grids(-3) + " " + emptyGrid(-1) + " " + rowsAreDistinct(7);
    }

    /** First eden grows, and then the old generation fills up. */
    static String staysWithinHeap() throws Exception {
        int start = peakMegabytes();
        for (int slots : new int[] {8_000, 100_000}) {
            Object[] ring = new Object[slots];
            for (int i = 0; i < 400_000; i++) ring[i % slots] = new byte[1008];
        }
        return Integer.toString(peakMegabytes() - start);
    }

    static String largeGarbage() {
        for (int i = 0; i < 100; i++) sink = new byte[5 << 20];
        return "done";
    }

    /** A promoted holder would, once dead, keep its array alive, which would look like a reason to promote the next. */
    static String shortLivedHolders() {
        Object[] lasting = new Object[20_000];
        for (int i = 0; i < lasting.length; i++) lasting[i] = new byte[1008];
        long before = 0;
        for (int i = 0; i < 1200; i++) {
            if (i == 200) before = used();
            Object[] holder = new Object[1];
            holder[0] = new byte[256 << 10];
        }
        sink = lasting;
        return "promoted " + (used() - before > 8 << 20);
    }

    static long used() { return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory(); }

    static String refusesHugeArray() {
        try {
            sink = new long[Integer.MAX_VALUE - 8];
        } catch (OutOfMemoryError e) {
            litter(32);
            return e.getMessage();
        }
        return "allocated";
    }

    static int recurse(int depth) { return recurse(depth + 1) + 1; }

    /** It allocates nothing but the errors, and keeps them until it is given the same one twice. */
    static String keepsOverflows() {
        Throwable[] kept = new Throwable[10_000];
        int count = 0;
        while (count < 2 || (count < kept.length && kept[count - 1] != kept[count - 2])) {
            try {
                recurse(0);
            } catch (StackOverflowError e) {
                kept[count++] = e;
            }
        }
        Arrays.fill(kept, null);
        return "shared " + (count < kept.length);
    }

    static final Semaphore FINALIZED = new Semaphore(0);

    static final class Phoenix {
        final int[] data = {42};

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            sink = this;
            FINALIZED.release();
        }
    }

    static String resurrection() throws Exception {
        var queue = new ReferenceQueue<Object>();
        sink = new Phoenix();
        Reference<Object> weak = new WeakReference<>(sink);
        Reference<Object> phantom = new PhantomReference<>(sink, queue);
        sink = null;
        System.gc();
        FINALIZED.acquire();
        System.gc();
        String revived = weak.refersTo(null) + " " + phantom.refersTo(null) + " " + ((Phoenix) sink).data[0];
        sink = null;
        do System.gc(); while (queue.remove(20) != phantom);
        return revived + " " + FINALIZED.availablePermits();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Heaps.class.getDeclaredMethod(args[0]).invoke(null));
    }
}
