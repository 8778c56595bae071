import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** Reflection, annotations, proxies, arrays and Unsafe. */
public class Reflecting {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD, ElementType.FIELD, ElementType.PARAMETER, ElementType.TYPE_USE,
             ElementType.RECORD_COMPONENT})
    @interface Tag {
        int number() default 7;
        long big() default 1L << 40;
        float small() default 0.5f;
        double real() default 2.5;
        String text() default "caf\u00e9";
    }

    @Tag(number = 1)
    sealed interface Shape permits Circle, Square {}

    record Circle(@Tag double radius, List<@Tag String> names) implements Shape, Serializable {}

    static final class Square implements Shape {
        @Tag protected volatile long side;
        private static final String NAME = new String("square");

        Square() {}

        private Square(int side) throws IOException {
            if (side < 0) throw new IOException("negative");
            this.side = side;
        }

        @Tag
        static <T extends Number> double mix(@Tag final byte a, long b, float c, T d) {
            return a + b + c + d.doubleValue();
        }
    }

    abstract static class Base {
        String name() { return "base"; }
    }

    static class Derived extends Base implements Serializable {
        int kept = 3;
        @Override String name() { return "derived"; }
    }

    static void describe(Class<?> c) {
        Show.value(c.getName(), () -> Arrays.asList(c.getModifiers(), c.getSuperclass(), List.of(c.getInterfaces()),
                c.getSimpleName(), c.getDeclaringClass(), c.getEnclosingMethod(), c.getNestHost(), c.isRecord(),
                Arrays.toString(c.getPermittedSubclasses()), c.toGenericString(), c.getModule().getName(),
                Show.sorted(c.getDeclaredFields()), Show.sorted(c.getDeclaredMethods()),
                Show.sorted(c.getDeclaredConstructors()), Show.sorted(c.getDeclaredClasses()),
                c.getAnnotations().length, c.getSigners(), c.desiredAssertionStatus()));
    }

    static void members() throws Exception {
        Method mix = Square.class.getDeclaredMethod("mix", byte.class, long.class, float.class, Number.class);
        Tag tag = mix.getAnnotation(Tag.class);
        Show.value("tag", () -> List.of(tag.number(), tag.big(), tag.small(), tag.real(), (int) tag.text().charAt(3)));
        Show.value("generic", mix::toGenericString);
        Show.value("parameters", mix::getParameters);
        Show.value("parameter tags", () -> mix.getParameterAnnotations()[0].length);
        Show.value("type tags", () -> mix.getAnnotatedReturnType().getAnnotations().length);
        for (RecordComponent component : Circle.class.getRecordComponents()) {
            Show.value("component", () -> List.of(component, component.getGenericType(), component.getAccessor(),
                    component.getAnnotations().length, component.getAnnotatedType().getAnnotations().length));
        }
        Show.value("nest", () -> Show.sorted(Shape.class.getNestMembers()));

        Show.value("widened", () -> mix.invoke(null, (byte) 1, 'a', 3L, 4));
        Show.value("narrowed", () -> mix.invoke(null, 1, 2, 3, 4));
        Show.value("null primitive", () -> mix.invoke(null, null, 2, 3, 4));
        Show.value("wrong class", () -> mix.invoke(null, (byte) 1, 2, 3, "four"));
        Show.value("too few", () -> mix.invoke(null));
        Method name = Base.class.getDeclaredMethod("name");
        Show.value("wrong receiver", () -> name.invoke("text"));
        for (int i = 0; i < 20; i++) Show.value("virtual", () -> name.invoke(new Derived()));
        Constructor<Square> constructor = Square.class.getDeclaredConstructor(int.class);
        Show.value("constructed", () -> constructor.newInstance(5).side);
        Show.value("constructor throws", () -> constructor.newInstance(-5));
        Show.value("abstract", () -> Base.class.getDeclaredConstructor().newInstance());
        Field radius = Circle.class.getDeclaredField("radius");
        radius.setAccessible(true);
        Show.effect("record field", () -> radius.set(new Circle(1, null), 2.0));
        Show.value("static field", () -> Square.class.getDeclaredField("NAME").get(null));
    }

    static void arrays() {
        Show.value("new", () -> Array.newInstance(int.class, 2, 3));
        Show.value("new of arrays", () -> Array.newInstance(String[].class, 2).getClass());
        Show.value("void", () -> Array.newInstance(void.class, 1));
        Show.value("negative", () -> Array.newInstance(int.class, 2, -3));
        Show.value("too deep", () -> Array.newInstance(int[].class, new int[255]));
        Show.value("no dimension", () -> Array.newInstance(int.class, new int[0]));
        Show.value("widened", () -> List.of(Array.getDouble(new char[] {'a'}, 0), Array.getLong(new byte[] {-1}, 0)));
        Show.value("narrowed", () -> Array.getShort(new char[] {'a'}, 0));
        Show.value("of objects", () -> Array.getInt(new Integer[] {1}, 0));
        Show.value("no array", () -> Array.getLength("text"));
        Show.value("index", () -> Array.get(new int[1], 1));
        Show.value("set", () -> {
            float[] values = new float[2];
            Array.setByte(values, 0, (byte) -3);
            Array.set(values, 1, 7L);
            return values;
        });
        Show.effect("store", () -> Array.set(new String[1], 0, 1));

        Object[] operands = {null, "text", new int[2], new long[2], new String[] {"a", "b"}, new Object[] {"a", 1},
                             new Integer[] {1, 2}};
        for (Object from : operands) {
            for (Object to : operands) Show.effect("copy", () -> System.arraycopy(from, 0, to, 0, 2));
        }
        for (int[] range : new int[][] {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {2, 0, 2}, {0, 3, 2}, {1, 1, Integer.MAX_VALUE}}) {
            Show.effect("range", () -> System.arraycopy(new int[3], range[0], new int[4], range[1], range[2]));
            Show.effect("range", () -> System.arraycopy(new String[3], range[0], new Object[4], range[1], range[2]));
        }
    }

    static void unsafe() throws Exception {
        Field instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) instance.get(null);
        Show.value("unconstructed", () -> ((Derived) unsafe.allocateInstance(Derived.class)).kept);
        Show.value("of an interface", () -> unsafe.allocateInstance(Shape.class));
        long address = unsafe.reallocateMemory(unsafe.allocateMemory(4), 32);
        unsafe.setMemory(address, 32, (byte) 1);
        unsafe.putLong(address + 3, 0x1122334455667788L);
        byte[] bytes = new byte[12];
        unsafe.copyMemory(null, address, bytes, unsafe.arrayBaseOffset(byte[].class), 12);
        unsafe.freeMemory(address);
        Show.value("memory", () -> bytes);
        Show.effect("throw", () -> unsafe.throwException(new IOException("unchecked")));
    }

    static Object copyOf(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(value);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> c : List.of(Shape.class, Circle.class, Square.class, Tag.class, Local.class, new Object() {}.getClass(),
                                  int.class, void.class, int[][].class, Derived[].class, Map.Entry.class)) {
            describe(c);
        }
        members();
        arrays();
        unsafe();
        Show.value("proxy", () -> ((Comparable<?>) Proxy.newProxyInstance(Reflecting.class.getClassLoader(),
                new Class<?>[] {Comparable.class}, (proxy, method, arguments) -> method.getName().length())).compareTo(null));
        Show.value("serialized", () -> List.of(((Derived) copyOf(new Derived())).kept, copyOf(new Circle(2, List.of("a")))));
        Show.value("public lookup", () -> MethodHandles.publicLookup().findConstructor(Reflecting.class, MethodType.methodType(void.class)));
        Show.value("missing", () -> Class.forName("no.Such"));
        for (String name : new String[] {"java/lang/String", "java..String", "", "[[I", "[V", "[Ljava.lang.String;", "a;b", null}) {
            Show.value("named " + name, () -> Class.forName(name));
        }
        Show.value("missing array", () -> Class.forName("[Lno.Such;"));
        Show.value("package", () -> String.class.getPackage());
        Show.value("hidden", () -> {
            byte[] bytes = Reflecting.class.getResourceAsStream("Show.class").readAllBytes();
            Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            return List.of(hidden.isHidden(), hidden.getName().startsWith("Show/"), hidden.getNestHost() == hidden);
        });
    }
}
