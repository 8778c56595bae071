import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** What the process holds over time, as a table, and whether it has stopped growing. */
final class Footprint {
    /** A gauge may rise by a twentieth, and by its slack. */
    record Gauge(String name, long slack, Callable<Long> read, List<Long> samples) {
        Gauge(String name, long slack, Callable<Long> read) { this(name, slack, read, new ArrayList<>()); }

        long medianOfQuarter(int quarter) {
            int length = samples.size() / 4;
            return samples.stream().skip(quarter * length).limit(length).sorted().toList().get(length / 2);
        }
    }

    final List<Gauge> gauges = List.of(
            new Gauge("resident KB", 0, () -> status("VmRSS:")),
            new Gauge("heap KB", 512, () -> ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10),
            new Gauge("metadata KB", 0, Footprint::metadata),
            new Gauge("code KB", 64, Footprint::code),
            new Gauge("threads", 2, () -> status("Threads:")),
            new Gauge("mappings", 8, () -> (long) lines("maps").size()));

    Footprint() {
        System.out.printf("%8s%12s%12s", "seconds", "steps", "unloaded");
        for (Gauge gauge : gauges) System.out.printf("%13s", gauge.name);
        System.out.println();
    }

    static List<String> lines(String file) throws IOException { return Files.readAllLines(Path.of("/proc/self", file)); }

    static long numberIn(String line) { return Long.parseLong(line.replaceAll("\\D", "")); }

    static long status(String key) throws IOException {
        return numberIn(lines("status").stream().filter(line -> line.startsWith(key)).findFirst().orElseThrow());
    }

    static long metadata() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) return pool.getUsage().getUsed() >> 10;
        }
        throw new AssertionError("there is no pool of metadata");
    }

    /** The resident part of the code cache, which is the only shared mapping that can be executed. */
    static long code() throws IOException {
        long total = 0;
        boolean isCode = false;
        for (String line : lines("smaps")) {
            if (line.matches("\\p{XDigit}+-.*")) isCode = line.contains(" r-xs ");
            if (isCode && line.startsWith("Rss:")) total += numberIn(line);
        }
        return total;
    }

    void sample(long seconds, long steps) throws Exception {
        System.gc();
        for (Gauge gauge : gauges) gauge.samples.add(gauge.read.call());
        System.out.printf("%8d%12d%12d", seconds, steps, ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
        for (Gauge gauge : gauges) System.out.printf("%13d", gauge.samples.get(gauge.samples.size() - 1));
        System.out.println();
    }

    /** The first quarter is for warming up. The last is compared with the second. */
    boolean isFlat() {
        boolean isFlat = true;
        for (Gauge gauge : gauges) {
            long early = gauge.medianOfQuarter(1), late = gauge.medianOfQuarter(3);
            boolean grew = late > early + early / 20 + gauge.slack;
            System.out.printf("%s: %d, then %d%s%n", gauge.name, early, late, grew ? " GREW" : "");
            isFlat &= !grew;
        }
        return isFlat;
    }
}
