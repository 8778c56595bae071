import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** What holds of the management beans on any VM. */
public class Beans {
    static volatile Object sink;

    static Thread daemon(String name, Show.Action action) {
        Thread thread = new Thread(() -> Show.effect(name, action), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void deadlock(ThreadMXBean threads) throws Exception {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        Phaser both = new Phaser(2);
        Thread first = daemon("first", () -> {
            synchronized (monitor) {
                both.arriveAndAwaitAdvance();
                lock.lock();
            }
        });
        Thread second = daemon("second", () -> {
            lock.lock();
            both.arriveAndAwaitAdvance();
            synchronized (monitor) {}
        });
        while (!lock.hasQueuedThread(first) || first.getState() != Thread.State.WAITING || second.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
        Show.value("on monitors alone", threads::findMonitorDeadlockedThreads);
        for (ThreadInfo info : threads.getThreadInfo(new long[] {first.getId(), second.getId()}, 1)) {
            Show.value(info.getThreadName(), () -> List.of(info.getThreadState(), info.getLockOwnerName(),
                    info.getLockInfo().getClassName(), info.getStackTrace().length));
        }
        Show.value("deadlocked", () -> Show.sorted(Arrays.stream(threads.getThreadInfo(threads.findDeadlockedThreads()))
                .map(ThreadInfo::getThreadName).toArray()));
        for (ThreadInfo info : threads.getThreadInfo(new long[] {first.getId(), second.getId()}, true, true)) {
            Show.value("holds", () -> List.of(
                    Arrays.stream(info.getLockedMonitors()).map(m -> m.getClassName() + " in " + m.getLockedStackFrame().getMethodName()).toList(),
                    Arrays.stream(info.getLockedSynchronizers()).map(LockInfo::getClassName).toList()));
        }
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        Show.value("runtime", () -> List.of(runtime.getInputArguments().contains("-Dkey=value"), runtime.getPid() == ProcessHandle.current().pid(),
                runtime.getUptime() > 0, runtime.getStartTime() <= System.currentTimeMillis()));
        Show.value("classes", () -> ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400);
        Show.value("compiler", () -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime() >= 0);
        Show.value("processors", () -> ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors());

        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long before = collections();
        memory.gc();
        long used = memory.getHeapMemoryUsage().getUsed();
        sink = new byte[32 << 20];
        Show.value("memory", () -> List.of(collections() > before, memory.getHeapMemoryUsage().getUsed() - used > 30 << 20,
                memory.getNonHeapMemoryUsage().getUsed() > 0));
        Show.value("pools", () -> ManagementFactory.getMemoryPoolMXBeans().stream()
                .allMatch(pool -> pool.getUsage().getUsed() <= pool.getPeakUsage().getUsed()));

        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 1000; i++) sink = new byte[984];
        Show.value("allocated", () -> (threads.getCurrentThreadAllocatedBytes() - allocated) / 500_000);
        Show.value("threads", () -> List.of(threads.getCurrentThreadCpuTime() > 0, threads.getCurrentThreadUserTime() >= 0,
                threads.getThreadCount() - threads.getDaemonThreadCount(), threads.getThreadCpuTime(1 << 30)));
        deadlock(threads);
        threads.resetPeakThreadCount();
        Show.value("peak", () -> threads.getPeakThreadCount() == threads.getThreadCount());
        Show.value("server", () -> ManagementFactory.getPlatformMBeanServer()
                .getAttribute(new ObjectName("java.lang:type=Runtime"), "SpecVersion"));
    }
}
