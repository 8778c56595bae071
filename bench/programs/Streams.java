import java.util.List;
import java.util.stream.Collectors;

/** The start-up cost of lambdas, streams and string concatenation. */
public class Streams {
    public static void main(String[] args) {
        System.out.println(List.of("a", "bb", "cc").stream().map(word -> word + args.length)
                .collect(Collectors.groupingBy(String::length, Collectors.joining("+"))));
    }
}
