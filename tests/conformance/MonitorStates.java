import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Takes an object's header through every state, from one thread and from several, across collections. */
public class MonitorStates {
    static final class Handed { int count; }
    static final class Hashed { int count; }
    static final class Fought { long count; }

    interface Task { void run() throws Exception; }

    public static void main(String[] args) throws Exception {
        System.out.println("deep recursion: " + nest(new Object(), 1000));
        System.out.println("handed between threads: " + handOver());
        System.out.println("hashed by another thread while held: " + hashWhileHeld());
        System.out.println("hashed, then locked: " + lockHashed());
        System.out.println("many locks, fought over: " + fight());
        System.out.println("notified and interrupted: " + notifyAndInterrupt());
        System.out.println("timed waits among notifications: " + timeOut());
    }

    static Thread start(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        thread.start();
        return thread;
    }

    static void inParallel(int threads, Task task) throws Exception {
        List<Thread> all = new ArrayList<>();
        for (int i = 0; i < threads; i++) all.add(start(task));
        for (Thread thread : all) thread.join();
    }

    static boolean nest(Object lock, int depth) {
        if (depth == 0) return Thread.holdsLock(lock);
        boolean wasHeld = Thread.holdsLock(lock);
        boolean inner;
        synchronized (lock) {
            inner = nest(lock, depth - 1);
        }
        return inner && Thread.holdsLock(lock) == wasHeld;
    }

    static int handOver() throws Exception {
        Handed[] items = new Handed[20_000];
        for (int i = 0; i < items.length; i++) items[i] = new Handed();
        Task visit = () -> {
            for (Handed item : items) {
                synchronized (item) {
                    item.count++;
                }
            }
        };
        visit.run();
        inParallel(3, visit);
        int total = 0;
        for (Handed item : items) total += item.count;
        return total;
    }

    static boolean hashWhileHeld() throws Exception {
        Object lock = new Object();
        int[] seen = new int[1];
        synchronized (lock) {
            start(() -> seen[0] = lock.hashCode()).join();
            System.gc();
            if (!Thread.holdsLock(lock) || lock.hashCode() != seen[0]) return false;
        }
        System.gc();
        return !Thread.holdsLock(lock) && lock.hashCode() == seen[0];
    }

    static int lockHashed() {
        int changed = 0;
        for (int i = 0; i < 200_000; i++) {
            Hashed item = new Hashed();
            int hash = item.hashCode();
            synchronized (item) {
                if (i % 50_000 == 0) System.gc();
                item.count++;
            }
            if (item.hashCode() != hash) changed++;
        }
        return changed;
    }

    static volatile Object garbage;

    static long fight() throws Exception {
        Fought[] items = new Fought[7];
        for (int i = 0; i < items.length; i++) items[i] = new Fought();
        inParallel(4, () -> {
            for (int i = 0; i < 300_000; i++) {
                Fought item = items[i % items.length];
                synchronized (item) {
                    item.count++;
                    garbage = new int[16];
                }
            }
        });
        long total = 0;
        for (Fought item : items) total += item.count;
        return total;
    }

    /** Either the waiter returns with its interrupt pending, or it throws and has none. */
    static boolean notifyAndInterrupt() throws Exception {
        Object lock = new Object();
        CountDownLatch holding = new CountDownLatch(1);
        boolean[] consistent = new boolean[1];
        Thread waiter = start(() -> {
            synchronized (lock) {
                holding.countDown();
                try {
                    lock.wait();
                    consistent[0] = Thread.interrupted();
                } catch (InterruptedException e) {
                    consistent[0] = !Thread.interrupted();
                }
            }
        });
        holding.await();
        synchronized (lock) {
            lock.notify();
            waiter.interrupt();
        }
        waiter.join();
        return consistent[0];
    }

    static int timeOut() throws Exception {
        Object lock = new Object();
        int[] rounds = new int[1];
        inParallel(4, () -> {
            for (int i = 0; i < 100; i++) {
                synchronized (lock) {
                    if (i % 3 != 0) lock.notify();
                    lock.wait(1);
                    rounds[0]++;
                }
            }
        });
        return rounds[0];
    }
}
