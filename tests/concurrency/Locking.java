import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** The steps of Stress that lock, wait, park and start threads. */
final class Locking {
    static final class Account {
        long balance;

        synchronized void add(long amount) { balance += amount; }
    }

    static final Account[] ACCOUNTS = new Account[8];
    static final ReentrantLock LOCK = new ReentrantLock();
    static final AtomicLong ATOMIC_COUNT = new AtomicLong();
    static final Object TOKEN = new Object();
    static long lockedCount;
    static Thread tokenHolder;

    static {
        for (int i = 0; i < ACCOUNTS.length; i++) ACCOUNTS[i] = new Account();
    }

    static void transfer(SplittableRandom random) {
        for (int i = 0; i < 50; i++) {
            int first = random.nextInt(ACCOUNTS.length), second = random.nextInt(first, ACCOUNTS.length);
            synchronized (ACCOUNTS[first]) {
                synchronized (ACCOUNTS[second]) {
                    long[] amount = {random.nextInt(1000)};
                    ACCOUNTS[first].add(-amount[0]);
                    if (amount[0] == 0) ACCOUNTS[second].hashCode();
                    if (amount[0] == 1) Thread.yield();
                    ACCOUNTS[second].add(amount[0]);
                }
            }
        }
    }

    static void transferOnNewThread(SplittableRandom random) throws InterruptedException {
        boolean[] wasInterrupted = new boolean[1];
        Thread thread = new Thread(() -> {
            transfer(random);
            try {
                synchronized (wasInterrupted) {
                    for (;;) wasInterrupted.wait();
                }
            } catch (InterruptedException e) {
                wasInterrupted[0] = true;
            }
        });
        thread.start();
        thread.interrupt();
        thread.join();
        Stress.check(wasInterrupted[0], "an interrupt was lost");
    }

    static void countUnderLocks() {
        for (int i = 0; i < 50; i++) {
            LOCK.lock();
            try {
                lockedCount++;
            } finally {
                LOCK.unlock();
            }
            ATOMIC_COUNT.incrementAndGet();
        }
    }

    /** A lock made of wait and notify. A lost notification stalls it. */
    static void passToken(SplittableRandom random) throws InterruptedException {
        synchronized (TOKEN) {
            while (tokenHolder != null) TOKEN.wait(random.nextInt(2));
            tokenHolder = Thread.currentThread();
        }
        Allocating.replaceTree(random);
        synchronized (TOKEN) {
            Stress.check(tokenHolder == Thread.currentThread(), "two threads held the token");
            tokenHolder = null;
            if (random.nextBoolean()) TOKEN.notify();
            else TOKEN.notifyAll();
        }
    }

    static void parkAndUnpark(SplittableRandom random) {
        LockSupport.unpark(Stress.WORKERS.get(random.nextInt(Stress.WORKERS.size())));
        LockSupport.parkNanos(random.nextInt(50_000));
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
    }

    static int recurse(Object lock) {
        synchronized (lock) {
            return recurse(lock) + 1;
        }
    }

    static void overflowWhileLocked() {
        Object lock = new Object();
        try {
            recurse(lock);
        } catch (StackOverflowError expected) {
            Stress.check(!Thread.holdsLock(lock), "an overflow left a lock held");
        }
    }

    static void checkTotals() {
        long total = 0;
        for (Account account : ACCOUNTS) total += account.balance;
        Stress.check(total == 0, "a monitor let two threads in");
        Stress.check(lockedCount == ATOMIC_COUNT.get(), "an increment was lost");
    }
}
