package work;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;

/** What ordinary application code asks of the JDK: text, collections, records, buffers, dates and reflection. */
public final class Everyday {
    public static final int[] SIZES = {5003};

    private enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    private record Point(int x, int y) {}

    private static final MethodHandle SCALE;
    private static final ThreadLocal<long[]> TOTAL = ThreadLocal.withInitial(() -> new long[1]);
    private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(1 << 20).order(ByteOrder.LITTLE_ENDIAN);

    static {
        try {
            MethodType type = MethodType.methodType(long.class, int.class, int.class);
            SCALE = MethodHandles.insertArguments(MethodHandles.lookup().findStatic(Everyday.class, "scale", type), 1, 3);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private static int[] numbers;
    private static String[] words;
    private static String table;
    private static MethodHandle[] handles;

    private Everyday() {}

    public static void setUp(int size, long seed) {
        Rng rng = new Rng(seed);
        Words vocabulary = new Words(rng, 1500);
        numbers = rng.ints(size, 1 << 20);
        words = new String[size];
        StringBuilder rows = new StringBuilder();
        for (int i = 0; i < size; i++) {
            words[i] = vocabulary.next();
            rows.append(words[i]).append(',').append(numbers[i]).append(',').append(numbers[i] / 64.0).append('\n');
        }
        table = rows.toString();
        handles = new MethodHandle[] {SCALE, MethodHandles.dropArguments(MethodHandles.constant(long.class, 5L), 0, int.class)};
    }

    static long scale(int value, int factor) {
        return (long) value * factor;
    }

    public static long concatenation() {
        long sum = 0;
        for (int i = 0; i < words.length; i++) {
            sum += (words[i] + "=" + numbers[i] + ';').hashCode();
        }
        return sum;
    }

    public static long formatting() {
        long sum = 0;
        for (int i = 0; i < words.length; i += 4) {
            sum += String.format(Locale.ROOT, "%-12s %6d %.2f", words[i], numbers[i], numbers[i] / 7.0).length();
        }
        return sum;
    }

    public static long tableParsing() throws IOException {
        double sum = 0;
        BufferedReader reader = new BufferedReader(new StringReader(table));
        for (String line; (line = reader.readLine()) != null; ) {
            String[] cells = line.split(",");
            sum += cells[0].toUpperCase(Locale.ROOT).trim().length() + Integer.parseInt(cells[1]) + Double.parseDouble(cells[2]);
        }
        return Checksum.exact(sum);
    }

    public static long stringSwitch() {
        long sum = 0;
        for (String word : words) {
            sum += switch (word.substring(0, 1)) {
                case "a", "e", "i", "o", "u" -> 1;
                case "s", "t" -> word.replace('s', 't').lastIndexOf('t');
                default -> word.startsWith("re") || word.endsWith("n") ? 3 : word.compareToIgnoreCase("Middle");
            };
        }
        return sum;
    }

    public static long recordKeys() {
        Set<Point> seen = new HashSet<>();
        ArrayDeque<Point> frontier = new ArrayDeque<>(List.of(new Point(0, 0)));
        while (seen.size() < numbers.length) {
            Point at = frontier.remove();
            for (Point next : List.of(new Point(at.x + 1, at.y), new Point(at.x, at.y + 1))) {
                if (seen.add(next)) frontier.add(next);
            }
        }
        return frontier.element().hashCode();
    }

    public static long leastRecentlyUsed() {
        Map<String, Integer> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
                return size() > 300;
            }
        };
        long sum = 0;
        for (String word : words) {
            sum += cache.computeIfAbsent(word, String::length);
        }
        return sum;
    }

    public static long grouping() {
        Map<Suit, Map<Integer, List<String>>> groups = new EnumMap<>(Suit.class);
        for (int i = 0; i < words.length; i++) {
            groups.computeIfAbsent(Suit.values()[numbers[i] & 3], suit -> new HashMap<>())
                    .computeIfAbsent(numbers[i] % 97, key -> new ArrayList<>()).add(words[i]);
        }
        long sum = 0;
        for (Map<Integer, List<String>> group : groups.values()) {
            sum += group.hashCode();
        }
        return sum;
    }

    public static long optionals() {
        long sum = 0;
        for (String word : words) {
            sum += Optional.of(word).filter(text -> text.length() > 3).map(text -> text.charAt(3)).orElse('?');
        }
        return sum;
    }

    public static long primitiveStreams() {
        return IntStream.of(numbers).filter(n -> n % 3 != 0).mapToLong(n -> (long) n * n).sum()
                + IntStream.range(0, words.length).flatMap(i -> words[i].chars()).distinct().count();
    }

    public static long money() {
        BigDecimal rate = new BigDecimal("1.0725");
        BigDecimal total = BigDecimal.ZERO;
        for (int cents : numbers) {
            total = total.add(BigDecimal.valueOf(cents, 2).multiply(rate).setScale(2, RoundingMode.HALF_EVEN));
        }
        return total.unscaledValue().longValue();
    }

    public static long dates() {
        long sum = 0;
        for (int number : numbers) {
            LocalDate date = LocalDate.ofEpochDay(number % 40000).plusMonths(7);
            sum += date.getDayOfWeek().ordinal() + date.toString().length();
        }
        return sum;
    }

    public static long byteBuffers() {
        long sum = 0;
        for (ByteBuffer buffer : List.of(DIRECT.clear(), ByteBuffer.allocate(14 * numbers.length))) {
            for (int number : numbers) {
                buffer.putInt(number).putShort((short) number).putDouble(number);
            }
            for (buffer.flip(); buffer.hasRemaining(); ) {
                sum += buffer.getInt() + buffer.getShort() + (long) buffer.getDouble();
            }
        }
        return sum;
    }

    public static long dataStreams() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (int i = 0; i < words.length; i++) {
            out.writeUTF(words[i]);
            out.writeInt(numbers[i]);
        }
        long sum = 0;
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        while (in.available() > 0) {
            sum += in.readUTF().length() + in.readInt();
        }
        return sum;
    }

    public static long bitSets() {
        BitSet set = new BitSet();
        for (int number : numbers) {
            set.flip(number >> 4, (number >> 4) + 9);
        }
        long sum = 0;
        for (int bit = set.nextSetBit(0); bit >= 0; bit = set.nextSetBit(bit + 1)) {
            sum += bit;
        }
        return sum;
    }

    public static long concurrentCollections() throws InterruptedException {
        ConcurrentSkipListMap<Integer, String> sorted = new ConcurrentSkipListMap<>();
        ArrayBlockingQueue<String> queue = new ArrayBlockingQueue<>(4);
        TOTAL.get()[0] = 0;
        for (int i = 0; i < words.length; i++) {
            queue.put(words[i]);
            sorted.put(numbers[i] & 1023, queue.take());
            TOTAL.get()[0] += sorted.firstKey();
        }
        return TOTAL.get()[0];
    }

    public static long methodHandles() throws Throwable {
        long sum = 0;
        for (int number : numbers) {
            sum += (long) SCALE.invokeExact(number) + (long) handles[number & 1].invokeExact(number);
        }
        return sum;
    }

    public static long reflection() throws ReflectiveOperationException {
        Method scale = Everyday.class.getDeclaredMethod("scale", int.class, int.class);
        long sum = 0;
        for (int number : numbers) {
            sum += (Long) scale.invoke(null, number, 3);
        }
        return sum;
    }

    public static long queens() {
        return placements(new int[9], 0) + numbers[0];
    }

    private static int placements(int[] columns, int row) {
        if (row == columns.length) return 1;
        int count = 0;
        next:
        for (int column = 0; column < columns.length; column++) {
            for (int above = 0; above < row; above++) {
                if (columns[above] == column || Math.abs(columns[above] - column) == row - above) continue next;
            }
            columns[row] = column;
            count += placements(columns, row + 1);
        }
        return count;
    }

    public static long recursion() {
        return ackermann(2, numbers.length / 20) + fibonacci(22);
    }

    private static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
    }

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
}
