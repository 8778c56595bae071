import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;

/** The steps of Stress that define classes, get them compiled, prove that code wrong and drop them. */
final class Loading {
    static final int ROUNDS = 400;
    static final Map<String, byte[]> FILES = new ConcurrentHashMap<>();
    static final AtomicReferenceArray<LongBinaryOperator> PLUGINS = new AtomicReferenceArray<>(3);
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(long.class, 0L));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static volatile long published;

    static byte[] fileOf(String name) {
        return FILES.computeIfAbsent(name, key -> {
            try (InputStream in = Loading.class.getResourceAsStream(key + ".class")) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Defines a copy of its own of Plugin and the classes within it. */
    static final class PluginLoader extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("Plugin")) return super.loadClass(name, resolve);
            synchronized (this) {
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : defineClass(name, fileOf(name), 0, fileOf(name).length);
            }
        }
    }

    /** All threads share a plugin, so one thread's surprise meets the others' frames. */
    static void runPlugin(SplittableRandom random) throws Exception {
        int slot = random.nextInt(PLUGINS.length());
        LongBinaryOperator plugin = PLUGINS.get(slot);
        if (plugin == null || random.nextInt(300) == 0) {
            plugin = (LongBinaryOperator) new PluginLoader().loadClass("Plugin").getConstructor().newInstance();
            PLUGINS.set(slot, plugin);
        }
        int surprise = random.nextInt(100) == 0 ? random.nextInt(1, Plugin.SURPRISES + 1) : 0;
        long sum = plugin.applyAsLong(ROUNDS, surprise);
        Stress.check(sum == ROUNDS * (ROUNDS - 1L) + surprise, "compiled code went wrong");
    }

    /** No call may see a target older than the one that was published before it. */
    static void callThroughSite(SplittableRandom random) throws Throwable {
        for (int i = 0; i < 200; i++) {
            long least = published;
            Stress.check((long) INVOKER.invokeExact() >= least, "a call reached a stale target");
        }
        if (random.nextInt(100) != 0) return;
        synchronized (SITE) {
            SITE.setTarget(MethodHandles.constant(long.class, published + 1));
            MutableCallSite.syncAll(new MutableCallSite[] {SITE});
            published++;
        }
    }

    public static final class Doubler implements IntUnaryOperator {
        @Override public int applyAsInt(int value) { return 2 * value; }
    }

    static void useHiddenClass(SplittableRandom random) throws Exception {
        if (random.nextInt(10) != 0) return;
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(fileOf("Loading$Doubler"), true).lookupClass();
        IntUnaryOperator doubler = (IntUnaryOperator) hidden.getConstructor().newInstance();
        for (int i = 0; i < 100; i++) Stress.check(doubler.applyAsInt(i) == 2 * i, "a hidden class went wrong");
    }

    static void checkUnloaded() {
        System.gc();
        Stress.check(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 0, "no class was unloaded");
    }
}
