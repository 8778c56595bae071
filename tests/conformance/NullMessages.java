import java.util.List;

/** The message of each kind of NullPointerException, and the frames of a stack trace. */
public class NullMessages {
    NullMessages next;
    long[][] grid;
    static NullMessages head;
    static int index = 1;
    int count;

    static String text(int width, Object[] parts, List<String> more) { return null; }
    int depth() { return next.next.count; }
    static int loop(NullMessages node) { for (;;) node = node.next; }

    public static void main(String[] args) {
        NullMessages none = null, one = new NullMessages(), ring = new NullMessages();
        ring.next = ring;
        ring.grid = new long[2][];
        int[] ints = null, indices = {1};
        boolean[] flags = null;
        Object[] objects = new Object[300];
        Runnable[] cases = {
            () -> none.count++, () -> none.count = 1, () -> head.depth(), () -> one.depth(), () -> loop(one),
            () -> index = ints.length, () -> index = ints[0], () -> flags[0] = true, () -> one.grid[0] = null,
            () -> ring.grid[index][0] = 5, () -> ring.grid[indices[0]][0]++, () -> ring.grid[index * index][0]++,
            () -> objects[200].hashCode(), () -> ((String) objects[3]).indexOf("a", 2),
            () -> text(1, null, null).length(), () -> (index > 0 ? none : one).count++,
            () -> ring.next.next.next.next.next.next.grid[0][0]++, () -> ((List<?>) null).size(),
            () -> { synchronized (none) { index++; } }, () -> { throw (Error) objects[0]; },
            () -> index = (Integer) objects[1], () -> { throw new NullPointerException(); },
            () -> System.arraycopy(null, 0, null, 0, 0), () -> new NullMessages().next.toString()};
        for (Runnable step : cases) {
            try {
                step.run();
            } catch (NullPointerException e) {
                System.out.println(e.getMessage() + " at " + e.getStackTrace()[0] + " of " + e.getStackTrace().length);
            }
        }
    }
}
