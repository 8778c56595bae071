import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.io.FileOutputStream;
import java.util.*;
import java.util.zip.*;
import jdk.internal.org.objectweb.asm.*;

/**
 * Damages class files at random, and records what the JVM that runs this makes of each.
 * Usage: Mutants OUT.jar COUNT SEED. An entry is named NUMBER.VERDICT.MESSAGE.class.
 */
public class Mutants {
    static final String[] OLD = {"Samples", "Samples$Inner", "Samples$Inner$1", "Samples$Shape"};
    static final String[] NEW = {"Modern", "Modern$Pair", "Modern$Looping"};

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    public static void main(String[] arguments) throws Exception {
        List<byte[]> originals = new ArrayList<>();
        for (String name : NEW) originals.add(read(name, 61));
        for (int version : new int[] {46, 49, 50, 51, 61}) {
            for (String name : OLD) originals.add(read(name, version));
            for (int copies = 0; copies < 3; copies++) originals.add(read("Samples", version));
            originals.add(subroutines(Math.min(version, 50)));
        }
        Random random = new Random(Long.parseLong(arguments[2]));
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(arguments[0]))) {
            out.setLevel(0);
            for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
                byte[] bytes = originals.get(i % originals.size()).clone();
                if (i >= originals.size()) damage(bytes, random);
                out.putNextEntry(new ZipEntry(i + "." + verdict(bytes) + ".class"));
                out.write(bytes);
            }
        }
    }

    static byte[] read(String name, int version) throws Exception {
        byte[] bytes = Mutants.class.getResourceAsStream(name + ".class").readAllBytes();
        bytes[7] = (byte) version;
        return bytes;
    }

    static void damage(byte[] bytes, Random random) {
        int start = random.nextInt(4) == 0 ? 0 : new ClassReader(bytes).header;
        int at = start + random.nextInt(bytes.length - start);
        switch (random.nextInt(4)) {
            case 0 -> bytes[at] ^= 1 << random.nextInt(8);
            case 1 -> bytes[at] += random.nextInt(7) - 3;
            case 2 -> bytes[at] = (byte) random.nextInt(203);
            default -> bytes[at] = bytes[start + random.nextInt(bytes.length - start)];
        }
    }

    static String verdict(byte[] bytes) {
        boolean isDefined = false;
        try {
            Class<?> defined = new Loader().define(bytes);
            isDefined = true;
            defined.getFields(); // Links it, and runs none of its code.
            return "ok";
        } catch (ClassFormatError | VerifyError e) {
            return (isDefined ? "link-" : "parse-") + e.getClass().getSimpleName() + "." + brief(e);
        } catch (LinkageError | SecurityException e) {
            return "other";
        }
    }

    static String brief(Error error) {
        return String.valueOf(error.getMessage()).lines().findFirst().orElse("").replaceAll("[^ -~]", "?");
    }

    /** Nested subroutines, called with different types in a local that they leave alone. */
    static byte[] subroutines(int version) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, ACC_PUBLIC, "Subroutines", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "f", "(IJ)J", null, null);
        Label start = new Label(), other = new Label(), handler = new Label();
        Label outer = new Label(), inner = new Label(), done = new Label();
        code.visitTryCatchBlock(start, other, handler, null);
        code.visitLabel(start);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFEQ, other);
        code.visitVarInsn(LLOAD, 1);
        code.visitVarInsn(LSTORE, 3);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(LLOAD, 3);
        code.visitInsn(LRETURN);
        code.visitLabel(other);
        code.visitJumpInsn(JSR, inner);
        code.visitVarInsn(LLOAD, 1);
        code.visitInsn(LRETURN);
        code.visitLabel(handler);
        code.visitVarInsn(ASTORE, 3);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(ALOAD, 3);
        code.visitInsn(ATHROW);
        code.visitLabel(outer);
        code.visitVarInsn(ASTORE, 5);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFLT, done);
        Label nested = new Label();
        code.visitJumpInsn(JSR, nested);
        code.visitLabel(done);
        code.visitVarInsn(RET, 5);
        for (Label entry : List.of(inner, nested)) {
            code.visitLabel(entry);
            code.visitVarInsn(ASTORE, 6);
            code.visitIincInsn(0, 1);
            code.visitVarInsn(RET, 6);
        }
        code.visitMaxs(2, 7);
        return writer.toByteArray();
    }
}
