package fathom.bench;

import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.explicitCastArguments;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.internal.misc.Unsafe;

/**
 * One operation, as a handle from (Data, int, feed) to the feed's type, which is long or double. The feed is
 * added to the first numeric argument, so that a loop can make each step wait for the last.
 */
record Step(MethodHandle handle, Kind kind) {
    enum Kind { SCALAR, FIXED, SIZED }

    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    private static final long[] PRIMITIVE_CELL = new long[1];
    private static final Object[] REFERENCE_CELL = new Object[1];

    /** The id is empty for a user's method, and the descriptor may be. */
    static Step of(String id, String className, String name, String descriptor) throws Exception {
        Cases.Operation sized = Cases.sized(id);
        Cases.Operation operation = sized != null ? sized : Cases.fixed(id);
        if (operation == null) {
            return calling(find(Class.forName(className), name, descriptor));
        }
        MethodHandle apply = LOOKUP.bind(operation, "apply", methodType(long.class, Data.class, int.class));
        return new Step(dropArguments(apply, 2, long.class), sized != null ? Kind.SIZED : Kind.FIXED);
    }

    /** Puts back what the atomics change, so that a run can be repeated. */
    static void reset() {
        PRIMITIVE_CELL[0] = 0;
        REFERENCE_CELL[0] = null;
    }

    private static Method find(Class<?> holder, String name, String descriptor) throws NoSuchMethodException {
        List<Method> found = new ArrayList<>();
        for (Method method : holder.getDeclaredMethods()) {
            String actual = methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString();
            if (method.getName().equals(name) && actual.startsWith(descriptor)) {
                found.add(method);
            }
        }
        if (found.size() != 1) {
            throw new NoSuchMethodException(holder.getName() + "::" + name + (found.isEmpty() ? " does not exist" : " is overloaded; add its descriptor"));
        }
        return found.get(0);
    }

    private static Step calling(Method method) throws ReflectiveOperationException {
        method.trySetAccessible();
        MethodHandle target = LOOKUP.unreflect(method);
        if (method.getDeclaringClass() == Unsafe.class) {
            target = target.bindTo(Unsafe.getUnsafe());
            if (method.getParameterCount() > 0) {
                target = insertArguments(target, 0, method.getName().contains("Reference") ? REFERENCE_CELL : PRIMITIVE_CELL, 16L);
            }
        } else if (!Modifier.isStatic(method.getModifiers())) {
            throw new IllegalArgumentException(method.getName() + " is not static");
        }
        Class<?> result = target.type().returnType();
        Class<?> feed = isFloating(result) ? double.class : long.class;
        if (!result.isPrimitive()) {
            MethodHandle keep = LOOKUP.findStatic(Step.class, "keep", methodType(long.class, Object.class));
            target = MethodHandles.filterReturnValue(target, keep.asType(methodType(long.class, result)));
        }

        // Each parameter becomes the three of a step, and then all those become one.
        MethodType step = methodType(feed, Data.class, int.class, feed);
        Class<?>[] parameters = target.type().parameterArray();
        target = explicitCastArguments(target, target.type().changeReturnType(feed));
        int[] order = new int[3 * parameters.length];
        Arrays.setAll(order, i -> i % 3);
        Kind kind = parameters.length > 0 && parameters[0].isPrimitive() && result != void.class ? Kind.SCALAR : Kind.FIXED;
        for (int i = parameters.length - 1; i >= 0; i--) {
            target = MethodHandles.collectArguments(target, i, argument(i, step.changeReturnType(parameters[i])));
            kind = parameters[i].isArray() || parameters[i] == String.class ? Kind.SIZED : kind;
        }
        return new Step(MethodHandles.permuteArguments(target, step, order), kind);
    }

    private static MethodHandle argument(int position, MethodType wanted) throws ReflectiveOperationException {
        Class<?> type = wanted.returnType();
        if (type.isPrimitive()) {
            Class<?> number = isFloating(type) ? double.class : long.class;
            MethodHandle source = LOOKUP.findVirtual(Data.class, isFloating(type) ? "real" : "integer", methodType(number, int.class, int.class, number));
            source = insertArguments(source, 1, position);
            if (position > 0) {
                source = dropArguments(insertArguments(source, 2, 0), 2, wanted.lastParameterType());
            }
            return explicitCastArguments(source, wanted);
        }
        for (Field field : Data.class.getDeclaredFields()) {
            if (field.getType() == type || type == Object.class && field.getType() == String.class) {
                return dropArguments(LOOKUP.unreflectGetter(field), 1, int.class, wanted.lastParameterType()).asType(wanted);
            }
        }
        throw new IllegalArgumentException("cannot make an argument of type " + type.getTypeName());
    }

    private static boolean isFloating(Class<?> type) {
        return type == double.class || type == float.class;
    }

    private static long keep(Object result) {
        Cases.kept = result;
        return result == null ? 0 : 1;
    }
}
