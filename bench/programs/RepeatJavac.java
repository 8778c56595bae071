import java.util.Arrays;
import javax.tools.ToolProvider;

/** RepeatJavac TIMES ARGUMENTS: runs javac that many times in this process. */
public class RepeatJavac {
    public static void main(String[] args) {
        String[] arguments = Arrays.copyOfRange(args, 1, args.length);
        for (int run = Integer.parseInt(args[0]); run > 0; run--) {
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) System.exit(1);
        }
    }
}
