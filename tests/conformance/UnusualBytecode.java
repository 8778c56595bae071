import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** What javac never writes: subroutines, wide locals, dynamic constants, unbalanced locks, unverifiable code. */
public class UnusualBytecode {
    static int bootstraps;

    public static long constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object argument) {
        bootstraps++;
        return name.length() * 1_000_000_000_000L + ((Number) argument).longValue();
    }

    public static Object failing(MethodHandles.Lookup lookup, String name, Object type) {
        bootstraps++;
        throw new IllegalStateException(name);
    }

    static Handle bootstrap(String name, Class<?> result, Class<?>... last) {
        MethodType type = MethodType.methodType(result, MethodHandles.Lookup.class, String.class).appendParameterTypes(last);
        return new Handle(H_INVOKESTATIC, "UnusualBytecode", name, type.toMethodDescriptorString(), false);
    }

    /** Makes an IntUnaryOperator of `body`, with a boolean field `flag`, and calls it until it is hot. */
    static void test(String name, int version, Consumer<MethodVisitor> body) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_PUBLIC, "Made", null, "java/lang/Object", new String[] {"java/util/function/IntUnaryOperator"});
        writer.visitField(0, "flag", "Z", null, null);
        writer.visitField(ACC_STATIC | ACC_FINAL, "total", "I", null, null);
        method(writer, "<init>", "()V", m -> {
            m.visitVarInsn(ALOAD, 0);
            m.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
            m.visitInsn(RETURN);
        });
        method(writer, "narrow", "(I)B", m -> { m.visitVarInsn(ILOAD, 1); m.visitInsn(IRETURN); });
        method(writer, "applyAsInt", "(I)I", body.andThen(m -> m.visitInsn(IRETURN)));
        byte[] bytes = writer.toByteArray();
        Class<?> type = new ClassLoader() {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define();

        bootstraps = 0;
        long sum = 0;
        String failures = "";
        IntUnaryOperator operator = null;
        for (int i = 0, failed = 0; i < 20_000 && failed < 3; i++) {
            try {
                if (operator == null) operator = (IntUnaryOperator) type.getConstructor().newInstance();
                sum = sum * 3 + operator.applyAsInt(i);
            } catch (Throwable t) {
                failed++;
                failures += " " + t.getClass().getSimpleName();
            }
        }
        System.out.println(name + ": " + sum + ", " + bootstraps + " bootstraps" + failures);
    }

    static void method(ClassWriter writer, String name, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor method = writer.visitMethod(ACC_PUBLIC, name, descriptor, null, null);
        body.accept(method);
        method.visitMaxs(0, 0);
    }

    static void ops(MethodVisitor method, int... opcodes) { for (int opcode : opcodes) method.visitInsn(opcode); }

    public static void main(String[] args) {
        test("subroutines", V1_1, m -> {
            Label outer = new Label(), inner = new Label(), end = new Label();
            m.visitJumpInsn(JSR, outer);
            m.visitJumpInsn(JSR, outer);
            m.visitJumpInsn(GOTO, end);
            m.visitLabel(inner);
            m.visitVarInsn(ASTORE, 300);
            m.visitIincInsn(1, 1000);
            m.visitVarInsn(RET, 300);
            m.visitLabel(outer);
            m.visitVarInsn(ASTORE, 2);
            m.visitJumpInsn(JSR, inner);
            m.visitIincInsn(1, -7);
            m.visitVarInsn(RET, 2);
            m.visitLabel(end);
            m.visitVarInsn(ILOAD, 1);
        });
        test("wide locals and shuffles", V1_8, m -> {
            m.visitVarInsn(ILOAD, 1);
            ops(m, I2L, ICONST_5, DUP_X2, POP, DUP2_X1, L2I, SWAP, ISUB, I2L, DUP2_X2, LMUL, LXOR);
            m.visitVarInsn(LSTORE, 400);
            m.visitVarInsn(LLOAD, 400);
            ops(m, L2I);
        });
        test("narrowing", V1_8, m -> {
            m.visitVarInsn(ALOAD, 0);
            ops(m, DUP, DUP);
            m.visitVarInsn(ILOAD, 1);
            m.visitFieldInsn(PUTFIELD, "Made", "flag", "Z");
            m.visitFieldInsn(GETFIELD, "Made", "flag", "Z");
            ops(m, SWAP);
            m.visitVarInsn(ILOAD, 1);
            m.visitMethodInsn(INVOKEVIRTUAL, "Made", "narrow", "(I)B", false);
            ops(m, IADD, ICONST_1);
            m.visitIntInsn(NEWARRAY, T_BOOLEAN);
            ops(m, DUP, ICONST_0);
            m.visitVarInsn(ILOAD, 1);
            ops(m, BASTORE, ICONST_0, BALOAD, IADD);
        });
        for (int version : new int[] {V1_8, V9}) {
            test("reassigned final, version " + version, version, m -> {
                m.visitFieldInsn(GETSTATIC, "Made", "total", "I");
                ops(m, ICONST_3, IADD, DUP);
                m.visitFieldInsn(PUTSTATIC, "Made", "total", "I");
            });
        }
        Handle constant = bootstrap("constant", long.class, Class.class, Object.class);
        Handle failing = bootstrap("failing", Object.class, Object.class);
        test("dynamic constant", V11, m -> {
            m.visitLdcInsn(new ConstantDynamic("outer", "J", constant, new ConstantDynamic("in", "J", constant, 5)));
            m.visitVarInsn(ILOAD, 1);
            ops(m, LUSHR, L2I);
        });
        test("failing constant", V11, m -> m.visitLdcInsn(new ConstantDynamic("no", "I", failing)));
        test("failing call site", V11, m -> m.visitInvokeDynamicInsn("no", "()I", failing));
        test("lock left held", V1_8, m -> { m.visitVarInsn(ALOAD, 0); ops(m, MONITORENTER, ICONST_0); });
        test("lock never taken", V1_8, m -> { m.visitVarInsn(ALOAD, 0); ops(m, MONITOREXIT, ICONST_0); });
        test("locks crossed", V1_8, m -> {
            m.visitVarInsn(ALOAD, 0);
            m.visitLdcInsn("lock");
            ops(m, DUP2, MONITORENTER, MONITORENTER, MONITOREXIT, MONITOREXIT, ICONST_1);
        });
        for (int version : new int[] {V1_5, V17}) test("unverifiable", version, m -> m.visitVarInsn(ALOAD, 0));
    }
}
