import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Resolution, access and selection in random hierarchies. Types of two packages declare a method `m` in any way
 * or not at all, and every call of it is made on every receiver. -Dverbose=true prints each outcome.
 */
public class MethodSelection {
    static final int INTERFACES = 3, CLASSES = 4, CALLS = Integer.getInteger("calls", 3);
    static final int[] CLASS_METHODS = {-1, -1, -1, 0, 0, ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, ACC_PRIVATE,
        ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC};
    static final int[] INTERFACE_METHODS = {-1, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, ACC_PRIVATE,
        ACC_PUBLIC | ACC_STATIC};

    static class World extends ClassLoader {
        final Random random;
        final boolean hasInterfaceMethods;
        final List<String> names = new ArrayList<>();
        final Map<String, byte[]> files = new HashMap<>();

        World(int seed) {
            random = new Random(seed * 7919L);
            hasInterfaceMethods = seed % 3 != 0;
            for (int i = 0; i < INTERFACES + CLASSES; i++) addType(i, i < INTERFACES);
        }

        void addType(int index, boolean isInterface) {
            String name = (random.nextBoolean() ? "p/" : "q/") + (isInterface ? "I" : "C") + index;
            String superName = index > INTERFACES ? names.get(index - 1) : "java/lang/Object";
            String[] interfaces = names.stream().limit(INTERFACES).filter(n -> random.nextInt(3) == 0).toArray(String[]::new);
            ClassWriter writer = start(isInterface ? ACC_INTERFACE | ACC_ABSTRACT : 0, name, superName, interfaces);
            int[] choices = isInterface ? INTERFACE_METHODS : CLASS_METHODS;
            int access = choices[random.nextInt(choices.length)];
            // Where an interface's method meets a class's that is static or not public, HotSpot departs from the
            // specification, or crashes.
            boolean isPlain = (access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC;
            if (hasInterfaceMethods ? !isInterface && !isPlain : isInterface) access = -1;
            if (access != -1) {
                MethodVisitor method = writer.visitMethod(access, "m", "()Ljava/lang/Object;", null, null);
                if ((access & ACC_ABSTRACT) == 0) {
                    method.visitLdcInsn(name);
                    end(method, ARETURN);
                }
            }
            if (Boolean.getBoolean("verbose")) System.out.println(name + List.of(interfaces) + " m=" + access);
            names.add(name);
            files.put(name, writer.toByteArray());
        }

        /** A function that calls `named.m` on its argument or, for invokespecial, on itself. */
        @SuppressWarnings("unchecked")
        Function<Object, Object> caller(int opcode, int named) throws Exception {
            boolean isInterface = named < INTERFACES;
            String name = "p/Caller" + files.size(), target = names.get(named), function = "java/util/function/Function";
            ClassWriter writer = opcode != INVOKESPECIAL ? start(0, name, "java/lang/Object", function)
                    : isInterface ? start(0, name, "java/lang/Object", function, target)
                    : start(0, name, names.get(names.size() - 1), function);
            MethodVisitor apply = writer.visitMethod(ACC_PUBLIC, "apply", "(Ljava/lang/Object;)Ljava/lang/Object;", null, null);
            if (opcode != INVOKESTATIC) apply.visitVarInsn(ALOAD, opcode == INVOKESPECIAL ? 0 : 1);
            if (opcode == INVOKEVIRTUAL) apply.visitTypeInsn(CHECKCAST, target);
            apply.visitMethodInsn(opcode, target, "m", "()Ljava/lang/Object;", isInterface);
            end(apply, ARETURN);
            files.put(name, writer.toByteArray());
            return (Function<Object, Object>) make(name);
        }

        Object make(String name) throws Exception { return loadClass(name.replace('/', '.')).getConstructor().newInstance(); }

        @Override protected Class<?> findClass(String name) {
            byte[] bytes = files.get(name.replace('.', '/'));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static ClassWriter start(int access, String name, String superName, String... interfaces) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC | access, name, null, superName, interfaces);
        if (access == 0) {
            MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            constructor.visitVarInsn(ALOAD, 0);
            constructor.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
            end(constructor, RETURN);
        }
        return writer;
    }

    static void end(MethodVisitor method, int opcode) {
        method.visitInsn(opcode);
        method.visitMaxs(0, 0);
    }

    static String outcome(Function<Object, Object> caller, int opcode, Object receiver) {
        try {
            return (String) caller.apply(receiver);
        } catch (LinkageError | ClassCastException e) {
            // At invokeinterface, HotSpot reports conflicting defaults as this subclass of the specified error.
            boolean isAmbiguous = opcode == INVOKEINTERFACE && e instanceof AbstractMethodError;
            return (isAmbiguous ? IncompatibleClassChangeError.class : e.getClass()).getSimpleName();
        }
    }

    static long tryAll(int seed) throws Exception {
        World world = new World(seed);
        List<Object> receivers = new ArrayList<>();
        for (String name : world.names.subList(INTERFACES, world.names.size())) receivers.add(world.make(name));
        long hash = 0;
        for (int named = 0; named < world.names.size(); named++) {
            for (int opcode : new int[] {named < INTERFACES ? INVOKEINTERFACE : INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC}) {
                Function<Object, Object> caller = world.caller(opcode, named);
                boolean dispatches = opcode == INVOKEINTERFACE || opcode == INVOKEVIRTUAL;
                for (Object receiver : dispatches ? receivers : receivers.subList(0, 1)) {
                    String last = null;
                    for (int i = 0; i < CALLS; i++) hash = hash * 31 + (last = outcome(caller, opcode, receiver)).hashCode();
                    if (Boolean.getBoolean("verbose")) {
                        System.out.println(seed + ": " + opcode + " " + world.names.get(named) + " on " + receiver.getClass().getName() + ": " + last);
                    }
                }
            }
        }
        return hash;
    }

    public static void main(String[] args) throws Exception {
        for (int first = 0; first < Integer.getInteger("worlds", 90); first += 10) {
            long hash = 0;
            for (int seed = first; seed < first + 10; seed++) hash = hash * 31 + tryAll(seed);
            System.out.println("worlds from " + first + ": " + Long.toHexString(hash));
        }
    }
}
