package fathom.bench;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.util.Arrays;

/** For each "ID CLASS NAME DESCRIPTOR" among its arguments, runs the bench's operation and prints a checksum. */
public final class EveryCase {
    private static final Data SHORT = new Data(11);
    private static final Data LONG = new Data(100);

    private static String descriptor(Class<?> result, Executable executable) {
        return MethodType.methodType(result, executable.getParameterTypes()).toMethodDescriptorString();
    }

    public static void main(String[] rows) throws Throwable {
        for (String row : rows) {
            String[] words = row.split(" ");
            Class<?> holder = Class.forName(words[1]);
            boolean exists = words[2].equals("<init>")
                    ? Arrays.stream(holder.getDeclaredConstructors()).anyMatch(constructor -> descriptor(void.class, constructor).equals(words[3]))
                    : Arrays.stream(holder.getDeclaredMethods()).anyMatch(method -> method.getName().equals(words[2]) && descriptor(method.getReturnType(), method).equals(words[3]));
            if (!exists) {
                throw new NoSuchMethodException(row);
            }
            MethodHandle step = Step.of(words[0], words[1], words[2], words[3]).handle();
            Step.reset();
            double sum = 0;
            for (Data data : new Data[] {SHORT, LONG}) {
                for (int i = 0; i < 20; i++) {
                    // As floats, since the elementary functions may differ in the last bit.
                    sum += (float) (double) step.invoke(data, i, 0);
                }
            }
            System.out.println(words[0].concat(" ").concat(Double.toString(sum)));
        }
    }
}
