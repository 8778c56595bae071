package work;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.function.IntUnaryOperator;
import java.util.zip.Adler32;

/** Reflection, native methods and the exceptions of failed checks. The size is the number of operations. */
public final class Calls {
    public static final int[] SIZES = {1000};

    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final String[] CLASS_NAMES = {"java.util.ArrayList", "work.Rng", "java.lang.String", "work.Calls"};

    private static int[] numbers;
    private static Object[] things;
    private static Account[] accounts;
    private static Method[] methods;
    private static MethodHandle[] handles;
    private static Field balance;
    private static Field owner;
    private static Constructor<Account> constructor;
    private static IntUnaryOperator proxy;

    public static final class Account {
        private long balance;
        private String owner = "nobody";

        public Account(long balance) {
            this.balance = balance;
        }

        public long plus(int amount) {
            return balance + amount;
        }

        public long minus(int amount) {
            return balance - amount;
        }

        public long times(int factor) {
            return balance * factor;
        }
    }

    private Calls() {}

    public static void setUp(int size, long seed) throws ReflectiveOperationException {
        numbers = new Rng(seed).ints(size, 2 * size);
        things = new Object[size];
        accounts = new Account[size];
        for (int i = 0; i < size; i++) {
            accounts[i] = new Account(numbers[i]);
            things[i] = i % 4 == 0 ? null : i % 4 == 1 ? accounts[i] : Integer.toString(numbers[i]);
        }
        String[] names = {"plus", "minus", "times"};
        methods = new Method[names.length];
        handles = new MethodHandle[names.length];
        for (int i = 0; i < names.length; i++) {
            methods[i] = Account.class.getMethod(names[i], int.class);
            handles[i] = MethodHandles.lookup().unreflect(methods[i]);
        }
        balance = Account.class.getDeclaredField("balance");
        owner = Account.class.getDeclaredField("owner");
        constructor = Account.class.getConstructor(long.class);
        proxy = (IntUnaryOperator) Proxy.newProxyInstance(Calls.class.getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> (Integer) arguments[0] + 1);
    }

    // Failed checks.

    public static long ignoredBounds() {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            try {
                sum += numbers[i % 2 * numbers.length + i];
            } catch (ArrayIndexOutOfBoundsException ignored) {
                sum--;
            }
        }
        return sum;
    }

    private static int lengthOf(Object thing) {
        return ((String) thing).length();
    }

    public static long ignoredNullsAndCasts() {
        long sum = 0;
        for (Object thing : things) {
            try {
                sum += lengthOf(thing);
            } catch (NullPointerException | ClassCastException ignored) {
                sum--;
            }
        }
        return sum;
    }

    public static long inspectedDivisions() {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            try {
                sum += numbers[i] / (i & 1);
            } catch (RuntimeException e) {
                sum += e instanceof ArithmeticException ? 1 : 2;
            }
        }
        return sum;
    }

    public static long badNumbers() {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            try {
                sum += Integer.parseInt(i % 2 == 0 ? "12" : "twelve");
            } catch (NumberFormatException e) {
                sum += e.getMessage().length();
            }
        }
        return sum;
    }

    // Reflection.

    public static long methodInvoke() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < accounts.length; i++) {
            sum += (Long) methods[i % methods.length].invoke(accounts[i], numbers[i]);
        }
        return sum;
    }

    public static long fieldGetAndSet() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < accounts.length; i++) {
            balance.setLong(accounts[i], numbers[i]);
            owner.set(accounts[i], CLASS_NAMES[i & 3]);
            sum += (Long) balance.get(accounts[i]) + ((String) owner.get(accounts[i])).length();
        }
        return sum;
    }

    public static long newInstance() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < accounts.length; i++) {
            accounts[i] = constructor.newInstance(numbers[i]);
            sum += accounts[i].balance;
        }
        return sum;
    }

    public static long proxyCall() {
        long sum = 0;
        for (int number : numbers) {
            sum += proxy.applyAsInt(number);
        }
        return sum;
    }

    public static long methodHandles() throws Throwable {
        long sum = 0;
        for (int i = 0; i < accounts.length; i++) {
            MethodHandle handle = handles[i % handles.length];
            sum += (long) handle.invokeExact(accounts[i], i) + (Long) handle.invoke((Object) accounts[i], i);
        }
        return sum;
    }

    public static long findMethod() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            sum += Account.class.getMethod(methods[i % methods.length].getName(), int.class).getModifiers();
        }
        return sum;
    }

    public static long findHandle() throws ReflectiveOperationException {
        MethodType type = MethodType.methodType(long.class, int.class);
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            String name = methods[i % methods.length].getName();
            sum += MethodHandles.lookup().findVirtual(Account.class, name, type).type().parameterCount();
        }
        return sum;
    }

    public static long forName() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            sum += Class.forName(CLASS_NAMES[i & 3]).getModifiers();
        }
        return sum;
    }

    public static long arrayReflection() {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            sum += Array.getInt(numbers, i) + (Array.get(things, i) == null ? 1 : 0);
        }
        return sum;
    }

    private static Class<?> caller() {
        return WALKER.getCallerClass();
    }

    public static long callerClass() {
        long sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            sum += caller().getModifiers();
        }
        return sum;
    }

    @SuppressWarnings("removal")
    public static long doPrivileged() {
        long sum = 0;
        for (Account account : accounts) {
            sum += AccessController.doPrivileged((PrivilegedAction<String>) () -> account.owner).length();
        }
        return sum;
    }

    // Native methods.

    /** The JDK's own JNI function, with nothing but numbers. */
    public static long jniCall() {
        Adler32 checksum = new Adler32();
        for (int number : numbers) {
            checksum.update(number);
        }
        return checksum.getValue();
    }

    /** Methods that the VM itself supplies. */
    public static long vmNatives() {
        long sum = 0;
        for (int i = 0; i < accounts.length; i++) {
            sum += Thread.holdsLock(accounts[i]) ? 0 : CLASS_NAMES[i & 3].intern().length();
        }
        return sum;
    }
}
