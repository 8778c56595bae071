import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.ClassWriter;

/** Asks for more metadata than there is room for, and allocates next to nothing in the heap. */
public class Metadata {
    static final byte[] FILE = largeClass();

    static byte[] largeClass() {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "Large", null, "java/lang/Object", null);
        for (int i = 0; i < 1000; i++) writer.visitMethod(ACC_NATIVE, "m" + i, "()V", null, null);
        return writer.toByteArray();
    }

    static class Loader extends ClassLoader {
        final Class<?> large = defineClass("Large", FILE, 0, FILE.length);
    }

    static String defineMany(boolean keeps) {
        List<Loader> kept = new ArrayList<>();
        try {
            for (int i = 0; i < 400; i++) {
                Loader loader = new Loader();
                if (keeps) kept.add(loader);
            }
            return "defined";
        } catch (OutOfMemoryError e) {
            return e.getMessage();
        }
    }

    /** Each object that has a hash needs a monitor to be locked. */
    static String lockMany() {
        Object[] objects = new Object[600_000];
        for (int i = 0; i < objects.length; i++) (objects[i] = new Object()).hashCode();
        for (Object object : objects) {
            synchronized (object) {
                object.notify();
            }
        }
        long used = java.lang.management.ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed();
        return used < 24 << 20 ? "few monitors" : used + " bytes";
    }

    public static void main(String[] args) {
        System.out.println(args.length > 0 ? lockMany() : List.of(defineMany(false), defineMany(true), defineMany(false)));
    }
}
