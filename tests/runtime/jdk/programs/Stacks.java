import java.security.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import javax.security.auth.Subject;
import javax.security.auth.x500.X500Principal;

/** StackWalker, callers, access-control contexts and other threads' stacks. */
@SuppressWarnings("removal")
public class Stacks {
    static Object walk(int depth, StackWalker walker) {
        if (depth > 0) return walk(depth - 1, walker);
        return walker.walk(frames -> frames.map(frame -> frame + "@" + frame.getByteCodeIndex()).toList());
    }

    static class Callee {
        static Class<?> caller() {
            return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
        }
    }

    static String check(Permission permission) {
        try {
            AccessController.checkPermission(permission);
            return "allowed";
        } catch (AccessControlException e) {
            return "denied";
        }
    }

    /** A privileged call lifts the limits of those around it, and its own context sets new ones. */
    static String privileges() {
        Permission exit = new RuntimePermission("exitVM");
        PrivilegedAction<String> checked = () -> check(exit) + " " + check(new AllPermission());
        AccessControlContext powerless = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        return AccessController.doPrivileged(
                (PrivilegedAction<String>) () -> checked.run() + ", " + AccessController.doPrivileged(checked), powerless)
                + ", " + AccessController.doPrivileged((PrivilegedAction<String>) () -> AccessController.doPrivileged(checked, powerless));
    }

    /** The outer walk goes on to fetch its frames while an inner one is under way. */
    static long nestedWalks(int depth) {
        if (depth > 0) return nestedWalks(depth - 1);
        StackWalker walker = StackWalker.getInstance();
        return walker.walk(outer -> walker.walk(inner -> inner.filter(f -> f.getMethodName().equals("nestedWalks")).count() * 1000
                + outer.count()));
    }

    public static void main(String[] args) throws Exception {
        Show.value("deep", () -> walk(70, StackWalker.getInstance()));
        Show.value("reflected", () -> Stacks.class.getDeclaredMethod("walk", int.class, StackWalker.class)
                .invoke(null, 0, StackWalker.getInstance(StackWalker.Option.SHOW_REFLECT_FRAMES)));
        Show.value("type", () -> StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.map(frame -> frame.getMethodType() + " " + frame.getDescriptor()).toList()));
        Show.value("caller", Callee::caller);
        Show.value("reflected caller", () -> Callee.class.getDeclaredMethod("caller").invoke(null));
        Show.value("context", () -> new SecurityManager() {
            Object classes() { return Arrays.copyOf(getClassContext(), 2); }
        }.classes());

        Show.value("permission", () -> check(new RuntimePermission("exitVM")) + " " + check(new AllPermission()));
        Subject subject = new Subject(true, Set.of(new X500Principal("CN=Duke")), Set.of(), Set.of());
        int found = 0;
        // Long enough for the methods between to be compiled.
        for (int i = 0; i < 5000; i++) {
            if (Subject.doAs(subject, (PrivilegedAction<Subject>) () -> Subject.getSubject(AccessController.getContext())) == subject) found++;
        }
        System.out.println("subject found " + found);
        Set<String> verdicts = new TreeSet<>();
        for (int i = 0; i < 400; i++) verdicts.add(privileges());
        System.out.println(verdicts);
        Show.value("nested walks", () -> nestedWalks(300));

        CountDownLatch release = new CountDownLatch(1);
        Thread waiter = new Thread(() -> Show.effect("waiter", release::await), "waiter");
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        Show.value("other thread", () -> Arrays.stream(waiter.getStackTrace()).map(StackTraceElement::getMethodName).limit(5).toList());
        Show.value("listed", () -> Thread.getAllStackTraces().containsKey(waiter));
        release.countDown();
        waiter.join();
        Show.value("ended", waiter::getStackTrace);
    }
}
