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
}
