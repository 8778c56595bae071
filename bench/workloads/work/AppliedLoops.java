package work;

/**
 * Loops from twenty fields, written as an application would have them. As in {@link Loops}, each
 * workload repeats the private method of the same name, over a different row of input each time.
 */
public final class AppliedLoops {
    public static final int[] SIZES = {61, 8191};

    private static final int ELEMENTS = 1 << 20;
    // Too many elements for a branch predictor to memorize.
    private static final int POOL_ELEMENTS = 1 << 16;

    private static int size;
    private static int rowMask;
    private static int probeMask;

    private static short[][] samples;
    private static byte[][] text;
    private static byte[][] noise;
    private static int[][] pixels;
    private static int[][] amounts;
    private static long[][] words;
    private static float[][] floats;
    private static double[][] doubles;
    private static Particle[] particles;
    private static int[] columns;
    private static byte[] curve;

    private static short[] shortOut;
    private static byte[] byteOut;
    private static int[] intOut;
    private static long[] longOut;
    private static float[] floatOut;

    private AppliedLoops() {}

    private static final class Particle {
        double position;
        double velocity;
    }

    /** Running statistics that live in an object. */
    private static final class Summary {
        long total;
        int peak;
        int overLimit;
    }

    public static void setUp(int size, long seed) {
        Rng rng = new Rng(seed);
        int rows = Integer.highestOneBit(POOL_ELEMENTS / size);
        AppliedLoops.size = size;
        rowMask = rows - 1;
        probeMask = Integer.highestOneBit(size) - 1;
        samples = new short[rows][size];
        text = new byte[rows][size];
        noise = new byte[rows][];
        pixels = new int[rows][];
        amounts = new int[rows][];
        words = new long[rows][size];
        floats = new float[rows][];
        doubles = new double[rows][];
        for (int row = 0; row < rows; row++) {
            for (int i = 0; i < size; i++) {
                samples[row][i] = (short) rng.nextLong();
                text[row][i] = (byte) "ACGT acgt,\nthe quick Brown fox".charAt(rng.nextInt(30));
                words[row][i] = rng.nextLong();
            }
            noise[row] = rng.bytes(size);
            pixels[row] = rng.ints(size);
            amounts[row] = rng.ints(size, 10000);
            floats[row] = rng.floats(size, -1, 1);
            doubles[row] = rng.doubles(size, 1, 100);
        }
        particles = new Particle[size];
        for (int i = 0; i < size; i++) {
            particles[i] = new Particle();
            particles[i].velocity = rng.nextDouble(-1, 1);
        }
        columns = rng.ints(size, size);
        curve = rng.bytes(256);
        shortOut = new short[size];
        byteOut = new byte[2 * size];
        intOut = new int[size];
        longOut = new long[size];
        floatOut = new float[size];
    }

    private static int repeats() {
        return ELEMENTS / size;
    }

    // ---- Signals and images ----

    public static long mixAudio() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            mixAudio(samples[r & rowMask], samples[(r + 1) & rowMask], shortOut, r & 511);
            sum += shortOut[r & probeMask];
        }
        return sum;
    }

    private static void mixAudio(short[] voice, short[] music, short[] mix, int gain) {
        for (int i = 0; i < mix.length; i++) {
            int sample = voice[i] + (music[i] * gain >> 8);
            if (sample > Short.MAX_VALUE) {
                sample = Short.MAX_VALUE;
            } else if (sample < Short.MIN_VALUE) {
                sample = Short.MIN_VALUE;
            }
            mix[i] = (short) sample;
        }
    }

    public static long firFilter() {
        float[] taps = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            firFilter(floats[r & rowMask], taps, floatOut);
            sum += Float.floatToRawIntBits(floatOut[r & probeMask]);
        }
        return Checksum.sample(sum, floatOut);
    }

    private static void firFilter(float[] signal, float[] taps, float[] out) {
        for (int i = 0; i + 5 <= signal.length; i++) {
            float sum = 0;
            for (int k = 0; k < 5; k++) {
                sum += taps[k] * signal[i + k];
            }
            out[i] = sum;
        }
    }

    public static long zeroCrossings() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += zeroCrossings(floats[r & rowMask]);
        }
        return sum;
    }

    private static int zeroCrossings(float[] signal) {
        int crossings = 0;
        boolean wasNegative = false;
        for (float sample : signal) {
            boolean isNegative = sample < 0;
            if (isNegative != wasNegative) {
                crossings++;
            }
            wasNegative = isNegative;
        }
        return crossings;
    }

    public static long premultiplyAlpha() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            premultiplyAlpha(pixels[r & rowMask], intOut);
            sum += intOut[r & probeMask];
        }
        return Checksum.sample(sum, intOut);
    }

    private static void premultiplyAlpha(int[] argb, int[] out) {
        for (int i = 0; i < argb.length; i++) {
            int pixel = argb[i];
            int alpha = pixel >>> 24;
            int red = (pixel >> 16 & 0xFF) * alpha / 255;
            int green = (pixel >> 8 & 0xFF) * alpha / 255;
            int blue = (pixel & 0xFF) * alpha / 255;
            out[i] = alpha << 24 | red << 16 | green << 8 | blue;
        }
    }

    public static long gammaCurve() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            gammaCurve(noise[r & rowMask], curve, byteOut);
            sum += byteOut[r & probeMask];
        }
        return Checksum.sample(sum, byteOut);
    }

    private static void gammaCurve(byte[] image, byte[] curve, byte[] out) {
        for (int i = 0; i < image.length; i++) {
            out[i] = curve[image[i] & 0xFF];
        }
    }

    public static long motionCost() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += motionCost(noise[r & rowMask], noise[(r + 1) & rowMask], r & 3, size - 3);
        }
        return sum;
    }

    private static int motionCost(byte[] frame, byte[] reference, int offset, int length) {
        int cost = 0;
        for (int i = 0; i < length; i++) {
            cost += Math.abs((frame[i] & 0xFF) - (reference[offset + i] & 0xFF));
        }
        return cost;
    }

    // ---- Text, genomes and networks ----

    public static long countWords() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += countWords(text[r & rowMask]);
        }
        return sum;
    }

    private static int countWords(byte[] line) {
        int words = 0;
        boolean inWord = false;
        for (byte b : line) {
            if (b == ' ' || b == '\n' || b == ',') {
                inWord = false;
            } else if (!inWord) {
                inWord = true;
                words++;
            }
        }
        return words;
    }

    public static long complementStrand() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            complementStrand(text[r & rowMask], byteOut);
            sum += byteOut[r & probeMask];
        }
        return Checksum.sample(sum, byteOut);
    }

    private static void complementStrand(byte[] strand, byte[] out) {
        for (int i = 0; i < strand.length; i++) {
            out[strand.length - 1 - i] = switch (strand[i]) {
                case 'A' -> 'T';
                case 'C' -> 'G';
                case 'G' -> 'C';
                case 'T' -> 'A';
                default -> 'N';
            };
        }
    }

    public static long hexEncode() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            hexEncode(noise[r & rowMask], byteOut);
            sum += byteOut[r & probeMask];
        }
        return Checksum.sample(sum, byteOut);
    }

    private static void hexEncode(byte[] data, byte[] out) {
        int position = 0;
        for (byte b : data) {
            out[position++] = (byte) Character.forDigit(b >> 4 & 15, 16);
            out[position++] = (byte) Character.forDigit(b & 15, 16);
        }
    }

    public static long internetChecksum() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += internetChecksum(noise[r & rowMask]);
        }
        return sum;
    }

    private static int internetChecksum(byte[] packet) {
        long sum = 0;
        for (int i = 0; i + 1 < packet.length; i += 2) {
            sum += (packet[i] & 0xFF) << 8 | packet[i + 1] & 0xFF;
        }
        while (sum >> 16 != 0) {
            sum = (sum & 0xFFFF) + (sum >> 16);
        }
        return (int) ~sum & 0xFFFF;
    }

    // ---- Databases and finance ----

    public static long selectRows() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += selectRows(amounts[r & rowMask], 2000, 7000, intOut) + intOut[0];
        }
        return sum;
    }

    private static int selectRows(int[] column, int low, int high, int[] rows) {
        int count = 0;
        for (int row = 0; row < column.length; row++) {
            if (column[row] >= low && column[row] < high) {
                rows[count++] = row;
            }
        }
        return count;
    }

    public static long intersectBitmaps() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += intersectBitmaps(words[r & rowMask], words[(r + 1) & rowMask], longOut);
        }
        return sum;
    }

    private static int intersectBitmaps(long[] first, long[] second, long[] both) {
        int cardinality = 0;
        for (int i = 0; i < both.length; i++) {
            both[i] = first[i] & second[i];
            cardinality += Long.bitCount(both[i]);
        }
        return cardinality;
    }

    public static long summarize() {
        Summary summary = new Summary();
        for (int r = repeats(); r > 0; r--) {
            summarize(amounts[r & rowMask], 9000, summary);
        }
        return summary.total + summary.peak + summary.overLimit;
    }

    private static void summarize(int[] latencies, int limit, Summary summary) {
        for (int latency : latencies) {
            summary.total += latency;
            summary.peak = Math.max(summary.peak, latency);
            if (latency > limit) {
                summary.overLimit++;
            }
        }
    }

    public static long maxDrawdown() {
        double sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += maxDrawdown(doubles[r & rowMask]);
        }
        return Checksum.exact(sum);
    }

    private static double maxDrawdown(double[] prices) {
        double peak = prices[0];
        double worst = 0;
        for (double price : prices) {
            peak = Math.max(peak, price);
            worst = Math.max(worst, (peak - price) / peak);
        }
        return worst;
    }

    // ---- Learning, geometry and simulation ----

    public static long quantize() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            quantize(floats[r & rowMask], 100 + (r & 63), byteOut);
            sum += byteOut[r & probeMask];
        }
        return Checksum.sample(sum, byteOut);
    }

    private static void quantize(float[] weights, float scale, byte[] out) {
        for (int i = 0; i < weights.length; i++) {
            out[i] = (byte) Math.max(-127, Math.min(127, Math.round(weights[i] * scale)));
        }
    }

    public static long nearestSite() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += nearestSite(floats[r & rowMask], floats[(r + 1) & rowMask], 0.25f, (r & 15) / 16f);
        }
        return sum;
    }

    private static int nearestSite(float[] xs, float[] ys, float x, float y) {
        int nearest = -1;
        float least = Float.MAX_VALUE;
        for (int i = 0; i < xs.length; i++) {
            float distance = (xs[i] - x) * (xs[i] - x) + (ys[i] - y) * (ys[i] - y);
            if (distance < least) {
                least = distance;
                nearest = i;
            }
        }
        return nearest;
    }

    public static long cheapestOffer() {
        long sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += cheapestOffer(amounts[r & rowMask]);
        }
        return sum;
    }

    private static int cheapestOffer(int[] prices) {
        int cheapest = 0;
        for (int i = 1; i < prices.length; i++) {
            if (prices[i] < prices[cheapest]) {
                cheapest = i;
            }
        }
        return cheapest;
    }

    public static long sparseDot() {
        double sum = 0;
        for (int r = repeats(); r > 0; r--) {
            sum += sparseDot(doubles[r & rowMask], columns, doubles[(r + 1) & rowMask]);
        }
        return Checksum.exact(sum);
    }

    private static double sparseDot(double[] values, int[] columns, double[] dense) {
        double sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += values[i] * dense[columns[i]];
        }
        return sum;
    }

    public static long knapsack() {
        java.util.Arrays.fill(intOut, 0);
        for (int r = repeats(); r > 0; r--) {
            knapsack(intOut, 1 + r % 29, amounts[r & rowMask][r & probeMask]);
        }
        return Checksum.sample(0, intOut);
    }

    private static void knapsack(int[] best, int weight, int value) {
        for (int capacity = best.length - 1; capacity >= weight; capacity--) {
            best[capacity] = Math.max(best[capacity], best[capacity - weight] + value);
        }
    }

    public static long moveParticles() {
        for (Particle particle : particles) {
            particle.position = 0;
        }
        for (int r = repeats(); r > 0; r--) {
            moveParticles(particles, 0.01);
        }
        return Checksum.exact(particles[size / 2].position);
    }

    private static void moveParticles(Particle[] particles, double dt) {
        for (Particle particle : particles) {
            particle.position += particle.velocity * dt;
        }
    }
}
