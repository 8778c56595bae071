package work;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Two threads that contend for locks and atomics, or take turns. No checksum depends on their order. */
public final class Threads {
    /** In a shorter run, the kernel often leaves both threads on one processor. */
    public static final int[] SIZES = {1000003};

    /** A turn costs about as much as this many uses of a lock. */
    private static final int TURN_COST = 400;

    private static int[] amounts;

    private Threads() {}

    public static void setUp(int size, long seed) {
        amounts = new Rng(seed).ints(size, 1 << 20);
    }

    private interface Side {
        void run(int side) throws InterruptedException;
    }

    private static final class Ledger {
        final long[] buckets = new long[4];
        long total;
        volatile int turn;
        volatile Thread second;

        void post(int amount) {
            buckets[amount & 3] += amount;
            total += amount;
        }

        synchronized void postLocked(int amount) {
            post(amount);
        }

        synchronized long total() {
            return total;
        }

        long checksum() {
            return total * 31 + buckets[1];
        }
    }

    /** Side 0 runs on the calling thread, and side 1 on a new one. */
    private static void onTwoThreads(Side work) {
        Thread other = new Thread(() -> runSide(work, 1));
        other.start();
        runSide(work, 0);
        runSide(side -> other.join(), 0);
    }

    private static void runSide(Side work, int side) {
        try {
            work.run(side);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Some tens of nanoseconds of work that needs no lock. */
    private static int think(int value) {
        for (int i = 0; i < 24; i++) {
            value = (value ^ value >>> 7) * 0x2c1b3c6d;
        }
        return value >>> 12;
    }

    /** A monitor that both threads want all the time. */
    public static long synchronizedTight() {
        Ledger ledger = new Ledger();
        onTwoThreads(side -> {
            for (int amount : amounts) {
                ledger.postLocked(amount);
            }
        });
        return ledger.checksum();
    }

    /** The same, with work between the locks. */
    public static long synchronizedLoose() {
        Ledger ledger = new Ledger();
        onTwoThreads(side -> {
            for (int amount : amounts) {
                ledger.postLocked(think(amount));
            }
        });
        return ledger.checksum();
    }

    /** Synchronized methods, called with the monitor held. */
    public static long synchronizedNested() {
        Ledger ledger = new Ledger();
        onTwoThreads(side -> {
            for (int amount : amounts) {
                synchronized (ledger) {
                    if (ledger.total() >= 0) {
                        ledger.postLocked(amount);
                    }
                }
            }
        });
        return ledger.checksum();
    }

    public static long reentrantLock() {
        Ledger ledger = new Ledger();
        ReentrantLock lock = new ReentrantLock();
        onTwoThreads(side -> {
            for (int amount : amounts) {
                lock.lock();
                try {
                    ledger.post(amount);
                } finally {
                    lock.unlock();
                }
            }
        });
        return ledger.checksum();
    }

    /** A fetch-and-add and a compare-and-set loop. */
    public static long atomics() {
        AtomicLong sum = new AtomicLong();
        AtomicLong squares = new AtomicLong();
        onTwoThreads(side -> {
            for (int amount : amounts) {
                sum.addAndGet(amount);
                squares.accumulateAndGet(amount, (old, added) -> old + added * added);
            }
        });
        return sum.get() * 31 + squares.get();
    }

    public static long waitNotify() {
        Ledger ledger = new Ledger();
        onTwoThreads(side -> {
            for (int i = 0; i < amounts.length / TURN_COST; i++) {
                synchronized (ledger) {
                    while (ledger.turn != side) {
                        ledger.wait();
                    }
                    ledger.post(amounts[i]);
                    ledger.turn = 1 - side;
                    ledger.notify();
                }
            }
        });
        return ledger.checksum();
    }

    public static long parkUnpark() {
        Ledger ledger = new Ledger();
        Thread first = Thread.currentThread();
        ledger.turn = 1;
        onTwoThreads(side -> {
            if (side == 1) {
                ledger.second = Thread.currentThread();
            }
            for (int i = 0; i < amounts.length / TURN_COST; i++) {
                while (ledger.turn != side) {
                    LockSupport.park();
                }
                ledger.post(amounts[i]);
                ledger.turn = 1 - side;
                LockSupport.unpark(side == 0 ? ledger.second : first);
            }
        });
        return ledger.checksum();
    }

    /** A producer and a consumer, with a lock and two conditions between them. */
    public static long blockingQueue() {
        Ledger ledger = new Ledger();
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(64);
        onTwoThreads(side -> {
            for (int i = 0; i < amounts.length / 8; i++) {
                if (side == 0) {
                    queue.put(amounts[i]);
                } else {
                    ledger.post(queue.take());
                }
            }
        });
        return ledger.checksum();
    }
}
