import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Threads that allocate, lock, park, load classes and deoptimize at random, each checking its results, while the
 * collector runs.
 *
 * <pre>
 * -Dseed=N      of the threads' choices
 * -Dthreads=N   4 by default
 * -Dsteps=N     to take in all, 20,000 by default; or else
 * -Dsoak=N      seconds to run. It then prints the memory in use, and fails unless that is flat
 * -Dduty=N      the percentage of the time in which the threads work, all at once
 * </pre>
 */
public class Stress {
    static final int SOAK_SECONDS = Integer.getInteger("soak", 0), DUTY = Integer.getInteger("duty", 100);
    static final int SAMPLES = 40, PERIOD_MILLIS = 500, STALL_SECONDS = 120;
    static final AtomicLong STEPS = new AtomicLong();
    static final List<Thread> WORKERS = new ArrayList<>();
    static volatile long lastStep = SOAK_SECONDS > 0 ? Long.MAX_VALUE : Long.getLong("steps", 20_000);

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void step(SplittableRandom random) throws Throwable {
        switch (random.nextInt(16)) {
            case 0, 1, 2 -> Allocating.replaceTree(random);
            case 3 -> Allocating.useReferences(random);
            case 4, 5 -> Locking.transfer(random);
            case 6 -> Locking.countUnderLocks();
            case 7 -> Locking.passToken(random);
            case 8 -> Locking.parkAndUnpark(random);
            case 9, 10, 11 -> Loading.runPlugin(random);
            case 12 -> Loading.callThroughSite(random);
            case 13 -> Loading.useHiddenClass(random);
            default -> rareStep(random);
        }
    }

    static void rareStep(SplittableRandom random) throws Throwable {
        int choice = random.nextInt(1000);
        if (choice < 40) Locking.transferOnNewThread(random.split());
        else if (choice < 60) WORKERS.get(random.nextInt(WORKERS.size())).getStackTrace();
        else if (choice < 64) Locking.overflowWhileLocked();
        else if (choice < 66) System.gc();
    }

    static void work(SplittableRandom random) {
        try {
            while (STEPS.incrementAndGet() <= lastStep) {
                step(random);
                long phase = System.currentTimeMillis() % PERIOD_MILLIS;
                if (phase >= PERIOD_MILLIS * DUTY / 100) Thread.sleep(PERIOD_MILLIS - phase);
            }
        } catch (Throwable error) {
            throw new AssertionError(error);
        }
    }

    static void failIfStalled() {
        try {
            for (long seen = -1; seen != STEPS.get(); Thread.sleep(STALL_SECONDS * 1000)) seen = STEPS.get();
        } catch (InterruptedException e) {
            return;
        }
        Thread.getAllStackTraces().forEach((thread, trace) -> System.err.println(thread + " " + List.of(trace)));
        throw new AssertionError("no thread has taken a step");
    }

    static boolean soak() throws Exception {
        Footprint footprint = new Footprint();
        long start = System.currentTimeMillis();
        for (int i = 1; i <= SAMPLES; i++) {
            Thread.sleep(Math.max(0, start + i * SOAK_SECONDS * 1000L / SAMPLES - System.currentTimeMillis()));
            footprint.sample((System.currentTimeMillis() - start) / 1000, STEPS.get());
        }
        lastStep = 0;
        return footprint.isFlat();
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Thread watchdog = new Thread(Stress::failIfStalled);
        watchdog.setDaemon(true);
        watchdog.start();
        SplittableRandom seeds = new SplittableRandom(Long.getLong("seed", 1));
        for (int i = 0; i < Integer.getInteger("threads", 4); i++) {
            SplittableRandom random = seeds.split();
            WORKERS.add(new Thread(() -> work(random), "worker " + i));
        }
        for (Thread worker : WORKERS) worker.start();
        boolean isFlat = SOAK_SECONDS == 0 || soak();
        for (Thread worker : WORKERS) worker.join();
        Locking.checkTotals();
        Loading.checkUnloaded();
        check(isFlat, "memory has grown");
        System.out.println("passed");
    }
}
