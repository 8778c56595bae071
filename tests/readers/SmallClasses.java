import java.io.FileOutputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.tree.AbstractInsnNode;
import jdk.internal.org.objectweb.asm.tree.ClassNode;
import jdk.internal.org.objectweb.asm.tree.FieldInsnNode;
import jdk.internal.org.objectweb.asm.tree.MethodInsnNode;
import jdk.internal.org.objectweb.asm.tree.MethodNode;

/** SmallClasses OUT JAR...: cuts classes down to one method each, with the members that it uses, as seeds. */
final class SmallClasses {
    private static final int FEWEST_INSTRUCTIONS = 12;
    private static final int MOST_BYTES = 2000;

    public static void main(String[] arguments) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(arguments[0]))) {
            int count = 0;
            for (int i = 1; i < arguments.length; i++) {
                try (ZipFile jar = new ZipFile(arguments[i])) {
                    for (ZipEntry entry : jar.stream().filter(e -> e.getName().endsWith(".class")).toList()) {
                        ClassNode whole = new ClassNode();
                        new ClassReader(jar.getInputStream(entry)).accept(whole, ClassReader.SKIP_DEBUG);
                        for (MethodNode method : whole.methods.stream().toList()) {
                            if (method.instructions.size() < FEWEST_INSTRUCTIONS) continue;
                            byte[] small = cutDown(whole, method);
                            if (small.length > MOST_BYTES) continue;
                            out.putNextEntry(new ZipEntry(++count + ".class"));
                            out.write(small);
                        }
                    }
                }
            }
        }
    }

    private static byte[] cutDown(ClassNode whole, MethodNode kept) {
        Set<String> used = new HashSet<>(Set.of(kept.name + kept.desc));
        for (AbstractInsnNode instruction : kept.instructions.toArray()) {
            if (instruction instanceof MethodInsnNode call) used.add(call.name + call.desc);
            if (instruction instanceof FieldInsnNode access) used.add(access.name);
        }
        ClassWriter small = new ClassWriter(0);
        small.visit(whole.version, whole.access, whole.name, null, whole.superName, whole.interfaces.toArray(String[]::new));
        whole.fields.stream().filter(field -> used.contains(field.name)).forEach(field -> field.accept(small));
        whole.methods.stream().filter(method -> used.contains(method.name + method.desc)).forEach(method -> method.accept(small));
        return small.toByteArray();
    }
}
