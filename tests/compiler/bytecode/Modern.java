import java.util.function.IntSupplier;

/** Classes to damage, with the newer constants and attributes. */
public sealed interface Modern {
    default int twice() { return 2 * value(1).getAsInt(); }

    static IntSupplier value(int n) { return () -> ("n" + n).length(); }

    record Pair<T>(@Deprecated T first, long second) implements Modern {
        public int twice() { return Modern.super.twice(); }
    }

    final class Looping implements Modern {
        static Object loopInsideNew(int n) {
            return new StringBuilder(switch (n) {
                case 0 -> 0;
                default -> {
                    while (n > 9) n /= 2;
                    yield n;
                }
            });
        }
    }
}
