import java.util.concurrent.atomic.AtomicInteger;

public class Demo {
    static int sum(int[] values) {
        int sum = 0;
        for (int value : values) sum += twice(value);
        return sum;
    }

    static int twice(int value) {
        return value * 2 + 0;
    }

    static boolean claim(AtomicInteger owner, double weight) {
        return owner.compareAndSet(0, (int) Math.sqrt(weight));
    }

    static int divide(int a, int b) {
        return a / b;
    }

    static long divide(long a, long b) {
        return a / b;
    }

    static String[] describe(String text, char c, boolean flag, double[][] grid) {
        return new String[] {text + c + flag, String.valueOf(grid[1][0])};
    }

    public static void main(String[] arguments) {
        int[] values = new int[100];
        for (int i = 0; i < 20000; i++) sum(values);
        System.out.println("warm");
        if (arguments.length > 0) System.exit(3);
    }
}

class Noisy {
    static int counter = announce();

    static int announce() {
        System.out.println("initialized");
        return 1;
    }

    static int next() {
        return counter++;
    }
}

/** The test gives this class and its method names that Java source cannot spell. */
class Placeholder {
    static int placeholder(int n) {
        return "</script><script>document.title = \"pwned\"</script> ]]> \u0001".length() + n / callee(n);
    }

    static int callee(int n) {
        return n > 3 ? callee(n - 1) + callee(n - 2) : n;
    }
}
