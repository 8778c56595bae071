package support;

/** How the programs warm code up, sum up results and print them. */
public final class Support {
    public interface Step { long run(int i) throws Throwable; }

    /** Runs the step the given number of times, in four rounds, and folds its results. */
    public static long warmUp(int calls, Step step) {
        long h = 0;
        try {
            for (int i = 0; i < calls; i++) {
                h = mix(h, step.run(i));
                if ((i + 1) % (calls / 4) == 0) pause(15);
            }
        } catch (Throwable t) {
            throw new AssertionError(t);
        }
        return h;
    }

    public interface Task { Object run() throws Throwable; }

    /** The task's result, or the class of what it threw. */
    public static String attempt(Task task) {
        try {
            return String.valueOf(task.run());
        } catch (Throwable t) {
            return nameOf(t);
        }
    }

    /** Fingerprint of primitive arrays; all NaNs count as one value, the two zeros as two. */
    public static long digest(Object... arrays) {
        long h = 0;
        for (Object o : arrays) {
            if (o instanceof int[] a) { for (int v : a) h = mix(h, v); }
            else if (o instanceof long[] a) { for (long v : a) h = mix(h, v); }
            else if (o instanceof byte[] a) { for (byte v : a) h = mix(h, v); }
            else if (o instanceof short[] a) { for (short v : a) h = mix(h, v); }
            else if (o instanceof char[] a) { for (char v : a) h = mix(h, v); }
            else if (o instanceof float[] a) { for (float v : a) h = mix(h, Float.floatToIntBits(v)); }
            else if (o instanceof double[] a) { for (double v : a) h = mix(h, Double.doubleToLongBits(v)); }
            else { for (boolean v : (boolean[]) o) h = mix(h, v ? 1 : 0); }
        }
        return h;
    }

    public static long fold(long... values) {
        long h = 0;
        for (long v : values) h = Long.rotateLeft((h + v + 0x2545F4914F6CDD1DL) * 0x9E3779B97F4A7C15L, 29);
        return h;
    }

    public static long bits(double d) { return Double.doubleToLongBits(d); }

    public static long bits(float f) { return Float.floatToIntBits(f); }

    public static int bit(boolean b) { return b ? 1 : 0; }

    public static int[] span(int from, int to) {
        int[] r = new int[to - from];
        for (int i = 0; i < r.length; i++) r[i] = from + i;
        return r;
    }

    public static long mix(long h, long v) {
        h = (h * 31 + v + 0x2545F4914F6CDD1DL) * 0x9E3779B97F4A7C15L;
        return h ^ (h >>> 29);
    }

    public static String hex(long v) { return Long.toHexString(v); }

    public static String nameOf(Throwable t) {
        String n = t.getClass().getName();
        return n.substring(Math.max(n.lastIndexOf('.'), n.lastIndexOf('$')) + 1);
    }

    public static void line(String label, Object value) { System.out.println(label + ": " + value); }

    /** Lets a background compiler catch up. No output depends on it; -Dnopause=true skips it. */
    public static void pause(int millis) {
        if (Boolean.getBoolean("nopause")) return;
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
