import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Separate compilation gone wrong. Each case is compiled against classes named ...V1, and runs in a loader that
 * gives it ...V2 under that name. It is tried repeatedly, since an error must repeat, in compiled code too.
 */
public class LinkageErrors {
    public static void main(String[] args) throws Exception {
        for (String name : new String[] {
            "MissingMethod", "MissingField", "MissingClass", "PrivateMethod", "PrivateField", "FinalField",
            "NowStaticMethod", "NowInstanceMethod", "NowStaticField", "NowInstanceField", "NowInterface", "NowClass",
            "NowAbstract", "NotImplemented", "NoLongerImplements", "NotPublic", "Conflict", "AbstractSuper",
            "FinalSuper", "FinalOverridden", "InterfaceSuper", "SealedSuper", "Circular", "Failing", "NewDefault"}) {
            Class<?> test = new Swapper(LinkageErrors.class.getClassLoader()).loadClass("LinkageErrors$" + name);
            Supplier<?> step = (Supplier<?>) test.getConstructor().newInstance();
            String first = attempt(step::get), last = first;
            for (int i = 0; i < 200; i++) last = attempt(step::get);
            System.out.println(name + ": " + first + (last.equals(first) ? "" : "\n  then " + last));
        }
        definitions();
        constraints();
    }

    interface Task { Object run() throws Throwable; }

    static String attempt(Task task) {
        try {
            return String.valueOf(task.run());
        } catch (Throwable t) {
            return (t + (t.getCause() == null ? "" : " <- " + t.getCause())).replaceAll(" @(0x)?[0-9a-f]+", "");
        }
    }

    static byte[] bytesOf(String name) {
        try (InputStream in = LinkageErrors.class.getResourceAsStream(name + ".class")) {
            return in == null ? null : in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** Defines the program's other classes itself. */
    static class Swapper extends ClassLoader {
        Swapper(ClassLoader parent) { super("swapper", parent); }

        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("java.") || name.equals("LinkageErrors")) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            byte[] bytes = bytesOf(name.replace("V1", "V2"));
            if (bytes == null) throw new ClassNotFoundException(name);
            String text = new String(bytes, StandardCharsets.ISO_8859_1).replace("V2", "V1");
            return define(name, text.getBytes(StandardCharsets.ISO_8859_1));
        }
    }

    static void definitions() {
        Swapper loader = new Swapper(null);
        byte[] bytes = bytesOf("Token"), newer = bytes.clone();
        newer[7] = 99;
        System.out.println(attempt(() -> loader.define("Token", Arrays.copyOf(bytes, 20))));
        System.out.println(attempt(() -> loader.define("Token", newer)));
        System.out.println(attempt(() -> loader.define("Other", bytes)));
        System.out.println(attempt(() -> loader.define(null, bytes)));
        System.out.println(attempt(() -> loader.define("Token", bytes)));
    }

    /** A caller and a callee in two loaders, which each have a Token of their own. */
    static void constraints() throws Exception {
        for (boolean isLoadedFirst : new boolean[] {true, false}) {
            Swapper callees = new Swapper(null);
            Class<?> callee = callees.loadClass("LinkageErrors$Callee");
            callees.loadClass("Token");
            Swapper callers = new Swapper(null) {
                @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    return name.equals(callee.getName()) ? callee : super.loadClass(name, resolve);
                }
            };
            if (isLoadedFirst) callers.loadClass("Token");
            Supplier<?> caller = (Supplier<?>) callers.loadClass("LinkageErrors$Caller").getConstructor().newInstance();
            System.out.println(attempt(caller::get));
            System.out.println(attempt(() -> callers.loadClass("Token")));
        }
    }

    public static class Callee { public static String take(Token token) { return "taken"; } }
    public static class Caller implements Supplier<Object> { public Object get() { return Callee.take(null); } }

    public static class MissingMethod implements Supplier<Object> { public Object get() { return new MembersV1().gone(1, null); } }
    public static class MissingField implements Supplier<Object> { public Object get() { return new MembersV1().gone; } }
    public static class MissingClass implements Supplier<Object> { public Object get() { return new GoneV1[1]; } }
    public static class PrivateMethod implements Supplier<Object> { public Object get() { return new MembersV1().secret(); } }
    public static class PrivateField implements Supplier<Object> { public Object get() { return new MembersV1().secret; } }
    public static class FinalField implements Supplier<Object> { public Object get() { return new MembersV1().fixed = 2; } }
    public static class NowStaticMethod implements Supplier<Object> { public Object get() { return new MembersV1().own(); } }
    public static class NowInstanceMethod implements Supplier<Object> { public Object get() { return MembersV1.shared(); } }
    public static class NowStaticField implements Supplier<Object> { public Object get() { return new MembersV1().own; } }
    public static class NowInstanceField implements Supplier<Object> { public Object get() { return MembersV1.shared; } }
    public static class NowInterface implements Supplier<Object> { public Object get() { return WasClassV1.make(); } }
    public static class NowClass implements Supplier<Object> { public Object get() { return WasInterfaceV1.make(); } }
    public static class NowAbstract implements Supplier<Object> { public Object get() { return new BaseV1(); } }
    public static class NotImplemented implements Supplier<Object> { public Object get() { Sized s = new Empty(); return s.size(); } }
    public static class NoLongerImplements implements Supplier<Object> { public Object get() { Sized s = new StrangerV1(); return s.size(); } }
    public static class NotPublic implements Supplier<Object> { public Object get() { Sized s = new ShyUser(); return s.size(); } }
    public static class Conflict implements Supplier<Object> { public Object get() { return new Both().side(); } }
    public static class AbstractSuper implements Supplier<Object> { public Object get() { return new Derived().viaSuper(); } }
    public static class FinalSuper implements Supplier<Object> { public Object get() { return new OfFinal(); } }
    public static class FinalOverridden implements Supplier<Object> { public Object get() { return new Overrider(); } }
    public static class InterfaceSuper implements Supplier<Object> { public Object get() { return new OfInterface(); } }
    public static class SealedSuper implements Supplier<Object> { public Object get() { return new OfSealed(); } }
    public static class Circular implements Supplier<Object> { public Object get() { return new Egg(); } }
    public static class Failing implements Supplier<Object> { public Object get() { return Unlucky.VALUE; } }
    public static class NewDefault implements Supplier<Object> { public Object get() { return new MovedV1().side(); } }
}

class Token {}
class GoneV1 {}

class MembersV1 {
    int gone, secret, fixed, own;
    static int shared;
    int gone(int count, String[] names) { return 1; }
    int secret() { return 1; }
    int own() { return 1; }
    static int shared() { return 1; }
}
class MembersV2 {
    private int secret;
    final int fixed = Integer.parseInt("1");
    static int own;
    int shared;
    private int secret() { return 2; }
    static int own() { return 2; }
    int shared() { return 2; }
}

class WasClassV1 { static int make() { return 1; } }
interface WasClassV2 { static int make() { return 2; } }
class OfInterface extends WasClassV1 {}
interface WasInterfaceV1 { static int make() { return 1; } }
class WasInterfaceV2 { static int make() { return 2; } }

class BaseV1 { int value() { return 1; } }
abstract class BaseV2 { abstract int value(); }
class Derived extends BaseV1 { int viaSuper() { return super.value(); } }

interface Sized { int size(); }
class SizerV1 { public int size() { return 1; } }
class SizerV2 {}
class Empty extends SizerV1 implements Sized {}
class StrangerV1 implements Sized { public int size() { return 1; } }
class StrangerV2 { public int size() { return 2; } }
class ShyBaseV1 { public int size() { return 1; } }
class ShyBaseV2 { int size() { return 2; } }
class ShyUser extends ShyBaseV1 implements Sized {}

interface Left { default String side() { return "left"; } }
interface RightV1 {}
interface RightV2 { default String side() { return "right"; } }
class Both implements Left, RightV1 {}
class MovedV1 { String side() { return "own"; } }
class MovedV2 implements Left {}

class OpenV1 {}
final class OpenV2 {}
class OfFinal extends OpenV1 {}
class VirtualV1 { void act() {} }
class VirtualV2 { final void act() {} }
class Overrider extends VirtualV1 { @Override void act() {} }
interface FreeV1 {}
sealed interface FreeV2 permits Permitted {}
final class Permitted implements FreeV2 {}
class OfSealed implements FreeV1 {}
class HenV1 {}
class HenV2 extends Egg {}
class Egg extends HenV1 {}

class Unlucky { static final int VALUE = Integer.parseInt("thirteen"); }
