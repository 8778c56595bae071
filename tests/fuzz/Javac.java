import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.spi.ToolProvider;

/** javac, kept warm. Each line of input is its arguments, between tabs. Its messages follow, and then "done". */
public final class Javac {
    private Javac() {}

    public static void main(String[] unused) throws IOException {
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            javac.run(System.out, System.out, line.split("\t"));
            System.out.println("done");
        }
    }
}
