import static support.Support.*;

import java.util.concurrent.locks.ReentrantLock;

/** A stack that overflows within lock() or unlock() never leaves the lock held by nobody. */
public class ReservedStack {
    static final ReentrantLock[] LOCKS = new ReentrantLock[400];
    static int next;

    /** Overflows, and tries a new lock at each depth on the way back. */
    static void descend(boolean unlocks) {
        try {
            descend(unlocks);
        } catch (StackOverflowError e) {
            // This is the depth that is wanted.
        }
        if (next == LOCKS.length) return;
        ReentrantLock lock = LOCKS[next++];
        if (unlocks) lock.unlock();
        else lock.lock();
    }

    /** A sound lock is free, or this thread's. */
    static long countCorrupted(boolean unlocks) {
        for (int i = 0; i < LOCKS.length; i++) {
            LOCKS[i] = new ReentrantLock();
            if (unlocks) LOCKS[i].lock();
        }
        next = 0;
        descend(unlocks);
        long corrupted = 0;
        for (ReentrantLock lock : LOCKS) corrupted += bit(lock.isLocked() != lock.isHeldByCurrentThread());
        return corrupted;
    }

    public static void main(String[] args) throws Exception {
        Thread thread = new Thread(null, () -> {
            for (int round = 0; round < 4; round++) line("corrupted", countCorrupted(round % 2 == 1));
        }, "small", 256 << 10);
        thread.start();
        thread.join();
    }
}
