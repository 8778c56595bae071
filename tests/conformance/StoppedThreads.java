import static support.Support.*;

import java.util.concurrent.locks.LockSupport;

/** Thread.stop and Thread.suspend, of threads that loop, call, sleep, wait and park. */
@SuppressWarnings({"deprecation", "removal"})
public class StoppedThreads {
    static final Object LOCK = new Object();
    static volatile long progress;

    static void stop(String name, Task endless) throws Exception {
        String[] result = new String[1];
        Thread thread = new Thread(() -> result[0] = attempt(endless));
        getUnderWay(thread);
        thread.stop();
        thread.join();
        synchronized (LOCK) {
            line(name, result[0]);
        }
    }

    static void getUnderWay(Thread thread) throws Exception {
        progress = 0;
        thread.start();
        while (progress == 0) Thread.sleep(1);
        Thread.sleep(50);
    }

    static Object spinLocked(Object lock, String kept) {
        try {
            synchronized (lock) {
                progress = 1;
                for (long i = 1;; i = i * 3 + 1) {}
            }
        } catch (ThreadDeath death) {
            return kept + " " + Thread.holdsLock(lock);
        }
    }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static void suspend() throws Exception {
        Thread thread = new Thread(() -> { for (;;) progress++; });
        thread.setDaemon(true);
        getUnderWay(thread);
        thread.suspend();
        Thread.sleep(20);
        long seen = progress;
        System.gc();
        Thread.sleep(20);
        line("suspended", progress - seen <= 1);
        thread.resume();
        while (progress <= seen + 1) Thread.sleep(1);
        thread.suspend();
        thread.stop();
        thread.join();
        line("resumed, and stopped while suspended", thread.getState());
    }

    public static void main(String[] args) throws Exception {
        stop("loop", () -> { for (;;) progress = 1; });
        stop("loop with a handler and a lock", () -> spinLocked(LOCK, "kept"));
        stop("recursion", () -> fibonacci((int) (progress = 90)));
        stop("sleep", () -> { Thread.sleep(progress = 1 << 30); return null; });
        stop("wait", () -> { synchronized (LOCK) { LOCK.wait(progress = 1 << 30); return null; } });
        stop("park", () -> { for (progress = 1;;) LockSupport.park(); });
        suspend();
    }
}
