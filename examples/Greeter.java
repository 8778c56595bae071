import java.util.Arrays;
import java.util.stream.Collectors;

/** The Java side of embed_vm.cc. */
public class Greeter {
    static native String shout(String name);

    static String greet(String names) {
        return Arrays.stream(names.split(",")).map(Greeter::shout).collect(Collectors.joining(" and ", "Hello, ", ""));
    }
}
