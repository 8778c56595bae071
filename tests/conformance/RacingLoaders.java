import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;

/** Threads race to load, initialize and call classes whose loaders then die; and hierarchies of great size. */
public class RacingLoaders {
    public static final AtomicInteger INITIALIZATIONS = new AtomicInteger();

    interface Step { int apply(int x); default int twice(int x) { return apply(apply(x)); } }
    static class Add implements Step { public int apply(int x) { return x + Table.VALUES[x & 3]; } }
    static class Mix extends Add { @Override public int apply(int x) { return super.apply(x) * 31; } }
    static class Table { static final int[] VALUES = {3, 5, 7, 11}; static { INITIALIZATIONS.incrementAndGet(); } }

    public static class Job implements IntSupplier {
        public int getAsInt() {
            Step step = new Add();
            IntUnaryOperator last = x -> ("x" + x).length();
            int x = 0;
            for (int i = 0; i < 4000; i++) {
                if (i == 3000) step = new Mix();
                x = step.twice(x);
            }
            return x + last.applyAsInt(x);
        }
    }

    /** Takes no lock, so several threads may define one class; all but one are refused. */
    static class Racing extends ClassLoader {
        static { registerAsParallelCapable(); }

        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("RacingLoaders$")) return super.loadClass(name, resolve);
            try (InputStream in = RacingLoaders.class.getResourceAsStream(name + ".class")) {
                return define(in.readAllBytes());
            } catch (LinkageError lost) {
                return findLoadedClass(name);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static void race(int rounds) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(4);
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            Racing loader = new Racing();
            Callable<Integer> job = () ->
                    ((IntSupplier) Class.forName("RacingLoaders$Job", true, loader).getConstructor().newInstance()).getAsInt();
            for (Future<Integer> result : threads.invokeAll(List.of(job, job, job, job))) sum += result.get();
            if (round % 20 == 19) threads.execute(System::gc);
        }
        threads.shutdown();
        System.out.println("race: " + sum + ", " + INITIALIZATIONS + " initializations");
    }

    static Class<?> make(Racing loader, int access, String name, String superName, int fields, String... interfaces) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC | access, name, null, superName, interfaces);
        for (int i = 0; i < fields; i++) writer.visitField(ACC_PUBLIC, "f" + i, "JBSI".substring(i % 4, i % 4 + 1), null, null);
        return loader.define(writer.toByteArray());
    }

    static void hierarchies() {
        Racing loader = new Racing();
        List<Class<?>> types = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            String[] extended = i < 2 ? new String[0] : new String[] {"I" + i / 2};
            types.add(make(loader, ACC_INTERFACE | ACC_ABSTRACT, "I" + i, "java/lang/Object", 0, extended));
            types.add(make(loader, 0, "C" + i, i == 0 ? "java/lang/Object" : "C" + (i - 1), i % 50 == 1 ? 9000 : 1, "I" + i));
        }
        long direct = 0, arrays = 0;
        for (Class<?> to : types) {
            for (Class<?> from : types) {
                direct = direct * 3 + (to.isAssignableFrom(from) ? 1 : 0);
                arrays = arrays * 3 + (to.arrayType().isInstance(Array.newInstance(from, 0)) ? 1 : 0);
            }
        }
        Object deepest = Array.newInstance(types.get(9), new int[255]);
        Class<?> nearly = Array.newInstance(Cloneable.class, new int[254]).getClass();
        System.out.println("hierarchies: " + direct + " " + (arrays == direct) + " " + nearly.isInstance(deepest));
    }

    public static void main(String[] args) throws Exception {
        race(Integer.getInteger("rounds", 60));
        hierarchies();
    }
}
