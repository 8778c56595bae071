import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Races threads through small programs, and fails on any outcome that the memory model forbids.
 *
 * <pre>Litmus BATCHES [PART OF A NAME]</pre>
 *
 * A batch is a row of fresh cells, which each actor of a test walks on a thread of its own. A control has an
 * outcome that is allowed, and that shows only if the threads do overlap.
 */
public class Litmus {
    static final int BATCH = 1000;

    static final class Cell {
        int x, y;
        long wide;
        volatile int vx, vy;
        Object object;
        final int[] array = new int[2];
        final ReentrantLock lock = new ReentrantLock();
        /** What the actors saw. */
        int a, b, c, d;
    }

    static final class Frozen {
        final int value;
        final int[] values;

        Frozen(int value) {
            this.value = value;
            values = new int[] {value, value};
        }
    }

    static final VarHandle X = field("x", int.class), Y = field("y", int.class), WIDE = field("wide", long.class);
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
    static final Object SHARED = new Object();

    static VarHandle field(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(Cell.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    interface Actor extends Consumer<Cell> {}

    record Test(String name, boolean isControl, Predicate<Cell> outcome, Actor... actors) {}

    static final List<Test> TESTS = new ArrayList<>();

    static void forbid(String name, Predicate<Cell> outcome, Actor... actors) {
        TESTS.add(new Test(name, false, outcome, actors));
    }

    /** Each thread writes, then reads what the other writes. One of them must see the other. */
    static void storeBuffering() {
        Predicate<Cell> neither = s -> s.a == 0 && s.b == 0;
        TESTS.add(new Test("store buffering, plain", true, neither,
                s -> { s.x = 1; s.a = s.y; },
                s -> { s.y = 1; s.b = s.x; }));
        forbid("store buffering, volatile", neither,
                s -> { s.vx = 1; s.a = s.vy; },
                s -> { s.vy = 1; s.b = s.vx; });
        forbid("store buffering, setVolatile", neither,
                s -> { X.setVolatile(s, 1); s.a = (int) Y.getVolatile(s); },
                s -> { Y.setVolatile(s, 1); s.b = (int) X.getVolatile(s); });
        forbid("store buffering, elements", neither,
                s -> { ELEMENT.setVolatile(s.array, 0, 1); s.a = (int) ELEMENT.getVolatile(s.array, 1); },
                s -> { ELEMENT.setVolatile(s.array, 1, 1); s.b = (int) ELEMENT.getVolatile(s.array, 0); });
        forbid("store buffering, two stores", neither,
                s -> { s.vx = 1; s.vx = 2; s.c = 1; s.a = s.vy; },
                s -> { s.vy = 1; s.vy = 2; s.d = 1; s.b = s.vx; });
        forbid("store buffering, fullFence", neither,
                s -> { s.x = 1; VarHandle.fullFence(); s.a = s.y; },
                s -> { s.y = 1; VarHandle.fullFence(); s.b = s.x; });
        forbid("store buffering, atomics", neither,
                s -> { X.getAndAdd(s, 1); s.a = (int) Y.getVolatile(s); },
                s -> { Y.compareAndSet(s, 0, 1); s.b = (int) X.getVolatile(s); });
        forbid("store buffering, monitors", neither,
                s -> { synchronized (s) { s.x = 1; } synchronized (s.array) { s.a = s.y; } },
                s -> { synchronized (s.array) { s.y = 1; } synchronized (s) { s.b = s.x; } });
    }

    /** The reader also reads the data first, which tempts a compiler to use that value again. */
    static void messagePassing() {
        Predicate<Cell> stale = s -> s.a == 1 && s.b != 2;
        forbid("message passing, volatile", stale,
                s -> { s.x = 2; s.vy = 1; },
                s -> { s.c = s.x; s.a = s.vy; s.b = s.x; });
        forbid("message passing, release and acquire", stale,
                s -> { s.x = 2; Y.setRelease(s, 1); },
                s -> { s.c = s.x; s.a = (int) Y.getAcquire(s); s.b = s.x; });
        forbid("message passing, release and acquire fences", stale,
                s -> { s.x = 2; VarHandle.releaseFence(); Y.setOpaque(s, 1); },
                s -> { s.c = s.x; s.a = (int) Y.getOpaque(s); VarHandle.acquireFence(); s.b = s.x; });
        forbid("message passing, store and load fences", stale,
                s -> { s.array[0] = 2; VarHandle.storeStoreFence(); s.y = 1; },
                s -> { s.c = s.array[0]; s.a = s.y; VarHandle.loadLoadFence(); s.b = s.array[0]; });
        forbid("message passing, atomics", stale,
                s -> { s.x = 2; Y.getAndSet(s, 1); },
                s -> { s.c = s.x; s.a = (int) Y.compareAndExchange(s, 1, 3); s.b = s.x; });
        forbid("message passing, monitor", stale,
                s -> { s.x = 2; synchronized (s) { s.y = 1; } },
                s -> { s.c = s.x; synchronized (s) { s.a = s.y; } s.b = s.x; });
        forbid("message passing, data overwritten", s -> s.a == 1 && s.b == 0,
                s -> { s.x = 2; s.vy = 1; s.x = 3; },
                s -> { s.a = s.vy; s.b = s.x; });
    }

    static void orders() {
        forbid("load buffering, acquire and release", s -> s.a == 1 && s.b == 1,
                s -> { s.a = (int) X.getAcquire(s); Y.setRelease(s, 1); },
                s -> { s.b = (int) Y.getAcquire(s); X.setRelease(s, 1); });
        forbid("coherence, opaque", s -> s.a > s.b,
                s -> { X.setOpaque(s, 1); X.setOpaque(s, 2); },
                s -> { s.c = s.x; s.a = (int) X.getOpaque(s); s.b = (int) X.getOpaque(s); });
        forbid("two writers, volatile", s -> s.vx == 1 && s.vy == 1,
                s -> { s.vx = 1; s.vy = 2; },
                s -> { s.vy = 1; s.vx = 2; });
        forbid("causality, volatile", s -> s.a == 1 && s.b == 1 && s.c == 0,
                s -> s.vx = 1,
                s -> { s.a = s.vx; s.vy = 1; },
                s -> { s.b = s.vy; s.c = s.vx; });
        forbid("independent reads of independent writes", s -> s.a == 1 && s.b == 0 && s.c == 1 && s.d == 0,
                s -> s.vx = 1,
                s -> s.vy = 1,
                s -> { s.a = s.vx; s.b = s.vy; },
                s -> { s.c = s.vy; s.d = s.vx; });
    }

    static void publication() {
        forbid("final fields", s -> s.a != 0 && s.a != 21,
                s -> s.object = new Frozen(7),
                s -> { if (s.object instanceof Frozen f) s.a = f.value + f.values[0] + f.values[1]; });
        forbid("an array's length", s -> s.a != 0 && s.a != 6,
                s -> s.object = new long[5],
                s -> { if (s.object instanceof long[] longs) s.a = longs.length + 1 + (int) longs[4]; });
        forbid("a string's contents", s -> s.a != 0 && s.a != "n0".hashCode(),
                s -> s.object = "n" + s.x,
                s -> { if (s.object instanceof String text) s.a = text.hashCode(); });
    }

    static void atomicity() {
        Predicate<Cell> lost = s -> s.x != 2;
        Actor add = s -> X.getAndAdd(s, 1);
        Actor locked = s -> { synchronized (s) { s.x++; } };
        Actor contended = s -> { synchronized (SHARED) { s.x++; } };
        Actor reentrant = s -> { s.lock.lock(); s.x++; s.lock.unlock(); };
        forbid("increments, getAndAdd", lost, add, add);
        forbid("increments, fresh monitor", lost, locked, locked);
        forbid("increments, contended monitor", lost, contended, contended);
        forbid("increments, ReentrantLock", lost, reentrant, reentrant);
        forbid("increments, nested and hashed", s -> s.x != 2 || s.a != s.hashCode() || s.b != s.a,
                s -> { synchronized (s) { synchronized (s) { s.x++; } s.a = s.hashCode(); } },
                s -> { s.b = s.hashCode(); synchronized (s) { s.x++; } });
        forbid("one winner of compareAndSet", s -> s.a + s.b != 1,
                s -> s.a = X.compareAndSet(s, 0, 1) ? 1 : 0,
                s -> s.b = X.compareAndSet(s, 0, 2) ? 1 : 0);
        forbid("a long is whole", s -> s.a != s.b,
                s -> WIDE.setOpaque(s, -1L),
                s -> { long seen = (long) WIDE.getOpaque(s); s.a = (int) seen; s.b = (int) (seen >> 32); });
        forbid("neighbouring elements", s -> s.array[0] + s.array[1] != 2, s -> s.array[0] = 1, s -> s.array[1] = 1);
    }

    /** A read that is hoisted out of its loop never ends. */
    static void progress() {
        forbid("progress, volatile", s -> s.a != 2,
                s -> { s.x = 2; s.vy = 1; },
                s -> { while (s.vy == 0) {} s.a = s.x; });
        forbid("progress, opaque", s -> s.a != 1,
                s -> Y.setOpaque(s, 1),
                s -> { while ((int) Y.getOpaque(s) == 0) {} s.a = s.y; });
    }

    /** Lets all go at nearly the same moment. It spins at first, and yields once that seems in vain. */
    static final class Barrier {
        final AtomicInteger arrivals = new AtomicInteger();
        final int parties;

        Barrier(int parties) { this.parties = parties; }

        void await() {
            int goal = (arrivals.getAndIncrement() / parties + 1) * parties;
            for (int spins = 0; arrivals.get() < goal; spins++) {
                if (spins > 2000) Thread.yield();
            }
        }
    }

    /** How many cells ended with the test's outcome. */
    static long run(Test test, int batches) throws InterruptedException {
        Cell[] cells = new Cell[BATCH];
        Barrier barrier = new Barrier(test.actors.length);
        long[] seen = new long[1];
        List<Thread> threads = new ArrayList<>();
        for (Actor actor : test.actors) {
            boolean leads = threads.isEmpty();
            threads.add(new Thread(() -> {
                for (int batch = 0; batch < batches; batch++) {
                    for (int i = 0; leads && i < BATCH; i++) cells[i] = new Cell();
                    barrier.await();
                    for (Cell cell : cells) actor.accept(cell);
                    barrier.await();
                    for (int i = 0; leads && i < BATCH; i++) seen[0] += test.outcome.test(cells[i]) ? 1 : 0;
                }
            }));
        }
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        return seen[0];
    }

    public static void main(String[] args) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
        storeBuffering();
        messagePassing();
        orders();
        publication();
        atomicity();
        progress();
        TESTS.removeIf(test -> args.length > 1 && !test.name.contains(args[1]));
        int batches = Integer.parseInt(args[0]), failures = 0;
        for (Test test : TESTS) {
            long seen = run(test, batches);
            boolean fails = seen != 0 && !test.isControl;
            failures += fails ? 1 : 0;
            System.out.printf("%-46s %d of %d%s%n", test.name, seen, (long) batches * BATCH,
                    fails ? " FORBIDDEN" : test.isControl ? " (allowed)" : "");
        }
        System.exit(failures == 0 && !TESTS.isEmpty() ? 0 : 1);
    }
}
