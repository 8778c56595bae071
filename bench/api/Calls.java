/** What the benchmarks of the library's interfaces compile and call. */
public class Calls {
    public static int add(int a, int b) {
        return a + b;
    }

    public static int sum(int[] values) {
        int sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    static native int addNatively(int a, int b);

    static int callNative(int times) {
        int sum = 0;
        for (int i = 0; i < times; i++) {
            sum = addNatively(sum, i);
        }
        return sum;
    }
}
