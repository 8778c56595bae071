/** Chains of StringBuilder calls, warmed up on plain pieces and then given ones that a fused chain cannot take. */
public class Concatenation {
    static String prefix = "id";
    String name = "n";
    int[] numbers = {7, -70};

    static String all(String s, char c, int i, long l) {
        return new StringBuilder().append(s).append(c).append(i).append(":").append(l).append(s).toString();
    }

    static String numbers(int i, long l) {
        return new StringBuilder().append(i).append(l * 3).toString();
    }

    static String empty() {
        return new StringBuilder().toString();
    }

    static String computed(Concatenation from, int index) {
        try {
            return new StringBuilder().append(prefix).append(from.name).append(100 / from.numbers[index]).toString();
        } catch (RuntimeException e) {
            return e.getClass().getName();
        }
    }

    public static void main(String[] args) {
        long[] edges = {0, 9, 10, -1, -9, -10, 99, 100, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
        String text = "0123456789\u00e9".repeat(20);
        Concatenation from = new Concatenation();
        for (int round = 0; round < 5; round++) {
            int hash = 0;
            for (int i = 0; i < 20000; i++) {
                boolean odd = i % 5000 == 4999;
                long edge = edges[i % edges.length];
                String piece = odd && round == 1 ? null : odd && round == 2 ? "\u20ac" : text.substring(0, i % 150);
                hash = 31 * hash + all(piece, (char) (odd && round == 3 ? 0x100 : i & 255), (int) edge, edge).hashCode();
                hash = 31 * hash + numbers((int) edge, edge).hashCode() + empty().length();
                hash = 31 * hash + computed(odd && round == 2 ? null : from, odd ? round : i & 1).hashCode();
            }
            System.out.println(hash);
        }
    }
}
