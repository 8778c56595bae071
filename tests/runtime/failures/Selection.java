import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Set;
import java.util.TreeSet;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * An interface's method, overridden by one that is not public. By JVMS 6.5 only invokeinterface refuses that.
 * HotSpot is no oracle here.
 */
public class Selection {
    public interface Named { String name(); }

    public abstract static class Base implements Named {}

    interface Call { String on(Base receiver) throws Throwable; }

    static final MethodHandle VIRTUAL = find(Base.class), INTERFACE = find(Named.class);

    static MethodHandle find(Class<?> holder) {
        try {
            return MethodHandles.lookup().findVirtual(holder, "name", MethodType.methodType(String.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Base heir(String name, int access) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, name, null, "Selection$Base", null);
        MethodVisitor method = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        method.visitVarInsn(ALOAD, 0);
        method.visitMethodInsn(INVOKESPECIAL, "Selection$Base", "<init>", "()V", false);
        method.visitInsn(RETURN);
        method.visitMaxs(0, 0);
        method = writer.visitMethod(access, "name", "()Ljava/lang/String;", null, null);
        if ((access & ACC_ABSTRACT) == 0) {
            method.visitLdcInsn(name);
            method.visitInsn(ARETURN);
            method.visitMaxs(0, 0);
        }
        return (Base) MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance();
    }

    static Set<String> outcomes(Call call, Base receiver) {
        Set<String> seen = new TreeSet<>();
        for (int i = 0; i < 200; i++) {
            try {
                seen.add(call.on(receiver));
            } catch (Throwable e) {
                seen.add(e.getClass().getSimpleName());
            }
        }
        return seen;
    }

    public static void main(String[] args) throws Exception {
        Call[] calls = {r -> r.name(), r -> (String) VIRTUAL.invokeExact(r), r -> ((Named) r).name(),
            r -> (String) INTERFACE.invokeExact((Named) r)};
        for (Base receiver : new Base[] {heir("Package", 0), heir("Protected", ACC_PROTECTED), heir("Abstract", ACC_ABSTRACT)}) {
            for (Call call : calls) System.out.print(outcomes(call, receiver));
            System.out.println();
        }
    }
}
