/** A small class, for timing the commands. */
public class Small {
    static int sum(int[] values) {
        int sum = 0;
        for (int value : values) {
            sum += Math.abs(value);
        }
        return sum;
    }

    static String label(String name, int count) {
        return name.strip() + ": " + count;
    }
}
