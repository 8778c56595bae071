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
