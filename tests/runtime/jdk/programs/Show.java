import java.util.Arrays;
import java.util.concurrent.Callable;

/** Prints what an expression yields or throws, so that two VMs' outputs can be compared. */
final class Show {
    interface Action {
        void run() throws Throwable;
    }

    static void value(String label, Callable<Object> expression) {
        try {
            System.out.println(label + ": " + Arrays.deepToString(new Object[] {expression.call()}));
        } catch (Throwable thrown) {
            System.out.println(label + " threw " + thrown + (thrown.getCause() == null ? "" : " from " + thrown.getCause()));
        }
    }

    static void effect(String label, Action action) {
        value(label, () -> {
            try {
                action.run();
            } catch (Exception | Error e) {
                throw e;
            } catch (Throwable other) {
                throw new AssertionError(other);
            }
            return "done";
        });
    }

    static Object sorted(Object[] values) {
        return Arrays.stream(values).map(String::valueOf).sorted().toList();
    }
}
