import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.function.IntSupplier;

/** A class dies with its loader, but not while anything of it is left; and the VM carries on afterwards. */
public class Unloading {
    public static class Plugin implements IntSupplier {
        static final int[] STATE = new int[1000];

        public int getAsInt() {
            IntSupplier next = () -> ++STATE[0];
            return next.getAsInt();
        }

        @Override public String toString() { throw new IllegalStateException(); }
    }

    public static class Plain implements IntSupplier { public int getAsInt() { return 7; } }

    static byte[] bytesOf(String name) throws Exception {
        try (InputStream in = Unloading.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        }
    }

    static Class<?> load() throws Exception {
        byte[] bytes = bytesOf("Unloading$Plugin");
        return new ClassLoader(null) {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define();
    }

    static Class<?> loadHidden(MethodHandles.Lookup.ClassOption... options) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(bytesOf("Unloading$Plain"), true, options).lookupClass();
    }

    static int use(Class<?> type, int calls) throws Exception {
        IntSupplier plugin = (IntSupplier) type.getConstructor().newInstance();
        int last = 0;
        for (int i = 0; i < calls; i++) last = plugin.getAsInt();
        return last;
    }

    static boolean dies(Reference<?> reference, int collections) throws Exception {
        for (int i = 0; i < collections && !reference.refersTo(null); i++) {
            System.gc();
            Thread.sleep(10);
        }
        return reference.refersTo(null);
    }

    interface Source { Class<?> get() throws Exception; }
    interface Holder { Object hold(Class<?> type) throws Throwable; }

    static Object held;

    static Reference<?> setUp(Source source, Holder holder) throws Throwable {
        Class<?> type = source.get();
        use(type, 10_000);
        held = holder.hold(type);
        return new WeakReference<>(type);
    }

    static void check(String what, Source source, Holder holder) throws Throwable {
        Reference<?> type = setUp(source, holder);
        boolean diedEarly = dies(type, 2);
        held = null;
        System.out.println(what + ": kept " + !diedEarly + ", then freed " + dies(type, 10));
    }

    static Throwable failure(Class<?> type) throws Exception {
        try {
            return new AssertionError(type.getConstructor().newInstance().toString());
        } catch (IllegalStateException e) {
            return e;
        }
    }

    public static void main(String[] args) throws Throwable {
        check("loader", Unloading::load, Class::getClassLoader);
        check("instance", Unloading::load, type -> type.getConstructor().newInstance());
        check("empty array", Unloading::load, type -> Array.newInstance(type, 0, 0));
        check("method", Unloading::load, type -> type.getMethod("getAsInt"));
        check("stack trace", Unloading::load, Unloading::failure);
        check("hidden instance", Unloading::loadHidden, type -> type.getConstructor().newInstance());
        check("hidden array class", Unloading::loadHidden, Class::arrayType);
        check("strong hidden class", () -> loadHidden(MethodHandles.Lookup.ClassOption.STRONG), type -> null);

        Reference<?> last = null;
        for (int i = 0; i < 3; i++) {
            Class<?> type = load();
            last = new WeakReference<>(type);
        }
        System.gc();
        System.out.println("variable of a finished loop: freed " + last.refersTo(null));

        long sum = 0;
        for (int round = 1; round <= 200; round++) {
            sum += use(load(), round) + use(loadHidden(), round);
            if (round % 25 == 0) System.gc();
        }
        System.out.println("churn: " + sum);
    }
}
