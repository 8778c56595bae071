package support;

import static support.Support.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * A case is a kernel and two lists of (a, b, c) argument triples: ordinary and edge. The kernel runs on the
 * ordinary list until hot and gets the first half of the edges; is heated again and gets the second half; is
 * heated on both lists and gets all the edges once more. Side effects show as "/fingerprint". -Dverbose=true
 * lists every edge result.
 */
public final class Cases {
    public interface Kernel { long run(int a, int b, int c) throws Throwable; }

    private static final class Case {
        String name;
        Kernel kernel;
        int[] ordinary, edges, both;
        long warm, mixed;
        String[] first;
    }

    private static final List<Case> CASES = new ArrayList<>();
    private static LongSupplier state;

    public static void add(String name, Kernel kernel, int[] ordinary, int[] edges) {
        if (ordinary.length % 3 != 0 || edges.length % 3 != 0) throw new IllegalArgumentException(name);
        Case c = new Case();
        c.name = name;
        c.kernel = kernel;
        c.ordinary = ordinary;
        c.edges = edges;
        c.both = join(edges, ordinary);
        c.first = new String[edges.length / 3];
        CASES.add(c);
    }

    public static int[] in(int... values) { return values; }

    public static int[] join(int[] x, int[] y) {
        int[] r = Arrays.copyOf(x, x.length + y.length);
        System.arraycopy(y, 0, r, x.length, y.length);
        return r;
    }

    /** Every combination of one value from each list, as triples. */
    public static int[] grid(int[] as, int[] bs, int[] cs) {
        int[] r = new int[3 * as.length * bs.length * cs.length];
        int p = 0;
        for (int a : as) for (int b : bs) for (int c : cs) { r[p++] = a; r[p++] = b; r[p++] = c; }
        return r;
    }

    private static long repeat(Kernel k, int[] args, int calls, long h) {
        for (int i = 0, p = 0; i < calls; i++, p += 3) {
            if (p == args.length) p = 0;
            try {
                h = mix(h, k.run(args[p], args[p + 1], args[p + 2]));
            } catch (Throwable t) {
                h = mix(h, t.getClass().getName().hashCode());
            }
        }
        return mix(h, state.getAsLong());
    }

    private static void heat(int rounds, int calls, boolean withEdges) {
        for (int r = 0; r < rounds; r++) {
            for (Case c : CASES) {
                if (withEdges) c.mixed = repeat(c.kernel, c.both, Math.max(calls, c.both.length / 3), c.mixed);
                else c.warm = repeat(c.kernel, c.ordinary, calls, c.warm);
            }
            pause(100);
        }
    }

    private static String probe(Case c, int e) {
        String r;
        try {
            long v = c.kernel.run(c.edges[3 * e], c.edges[3 * e + 1], c.edges[3 * e + 2]);
            r = v == (int) v ? Long.toString(v) : "0x".concat(hex(v));
        } catch (Throwable t) {
            r = nameOf(t);
        }
        long s = state.getAsLong();
        return s == 0 ? r : r + "/" + hex(mix(0, s) >>> 32);
    }

    private static String summary(String[] results) {
        if (results.length <= 6) return Arrays.toString(results);
        long h = 0;
        TreeMap<String, Integer> thrown = new TreeMap<>();
        for (String r : results) {
            h = mix(h, r.hashCode());
            if (r.charAt(0) > '9') thrown.merge(r.split("/")[0], 1, Integer::sum);
        }
        return results.length + "#" + hex(h >>> 32) + (thrown.isEmpty() ? "" : thrown.toString());
    }

    public static void runAll(int callsPerRound) { runAll(callsPerRound, () -> 0); }

    /** The fingerprint sums up the kernels' side effects since it was last asked. */
    public static void runAll(int callsPerRound, LongSupplier fingerprint) {
        state = fingerprint;
        state.getAsLong();
        for (int half = 0; half < 2; half++) {
            heat(half == 0 ? 9 : 3, callsPerRound, false);
            for (Case c : CASES) {
                int n = c.first.length, mid = (n + 1) / 2;
                for (int e = half * mid; e < (half == 0 ? mid : n); e++) c.first[e] = probe(c, e);
            }
        }
        heat(4, callsPerRound, true);
        for (Case c : CASES) {
            String[] again = new String[c.first.length];
            for (int e = 0; e < again.length; e++) again[e] = probe(c, e);
            line(c.name, "warm=" + hex(c.warm >>> 32) + " edges=" + summary(c.first) + " mixed=" + hex(c.mixed >>> 32)
                    + " again=" + (Arrays.equals(again, c.first) ? "same" : summary(again)));
            if (!Boolean.getBoolean("verbose")) continue;
            for (int e = 0; e < again.length; e++) {
                line("    " + Arrays.toString(Arrays.copyOfRange(c.edges, 3 * e, 3 * e + 3)), c.first[e] + " then " + again[e]);
            }
        }
    }
}
