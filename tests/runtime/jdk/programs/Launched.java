import java.nio.file.*;
import java.util.*;

/** Does what its first argument says, for the launcher's tests. */
public class Launched {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "echo" -> System.out.println(Arrays.asList(args) + " " + System.getProperty("key"));
            case "assert" -> System.out.println(Launched.class.desiredAssertionStatus() + " " + List.class.desiredAssertionStatus());
            case "throw" -> throw new IllegalStateException("uncaught");
            case "open" -> System.out.println(String.class.getDeclaredField("value").trySetAccessible());
            case "loader" -> System.out.println(Launched.class.getClassLoader());
            case "maps" -> System.out.println(System.getProperty("java.vm.vendor") + " "
                    + Files.readString(Path.of("/proc/self/maps")).contains("server/libjvm.so"));
            default -> end(args[0]);
        }
    }

    static void end(String how) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread main = Thread.currentThread();
        switch (how) {
            case "exit" -> System.exit(7);
            case "halt" -> Runtime.getRuntime().halt(8);
            case "terminate" -> {
                sun.misc.Signal.raise(new sun.misc.Signal("TERM"));
                Thread.sleep(60_000);
            }
            case "outlive" -> new Thread(() -> {
                try {
                    main.join();
                    System.out.println("after main");
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }).start();
            default -> throw new IllegalArgumentException(how);
        }
    }
}
