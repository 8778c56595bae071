package fathom.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;

/** The inputs of one size. They are made at run time, so no compiler can fold them. */
final class Data {
    /** The index of a step is below this. */
    static final int VALUES = 1024;

    private static final int MOST_PARAMETERS = 255;

    final int size;
    final byte[] bytes;
    final byte[] base64;
    final byte[] utf8;
    final ByteBuffer direct;
    final ByteBuffer view = ByteBuffer.allocateDirect(16);
    final Object[] references;
    final BigInteger number;
    final BigInteger other;

    /** Searches and comparisons are decided by the last character, in which the marked texts differ. */
    final String latin1, markedLatin1, utf16, markedUtf16, latin1Needle, utf16Needle;
    final char[] latin1Chars, utf16Chars;

    final char[] chars;
    final short[] shorts;
    final int[] ints;
    final long[] longs;
    final float[] floats;
    final double[] doubles;

    /** Arrays to write to, which start as copies. */
    final byte[] byteCopy, room;
    final char[] charCopy;
    final short[] shortCopy;
    final int[] intCopy;
    final long[] longCopy;
    final float[] floatCopy;
    final double[] doubleCopy;
    final boolean[] booleans;

    /** Scalar arguments: positive, and small enough that no exact operation overflows. */
    private final int[] smallInts;
    private final double[] smallDoubles;

    Data(int size) {
        this.size = size;
        Random random = new Random(size);
        bytes = new byte[size];
        random.nextBytes(bytes);
        base64 = Base64.getEncoder().encode(bytes);
        direct = ByteBuffer.allocateDirect(size).put(bytes);
        references = new String[size];
        Arrays.fill(references, "element");
        int bits = 8 * Math.min(size, 512);
        number = new BigInteger(bits, random).setBit(bits).setBit(0);
        other = new BigInteger(bits, random).setBit(bits - 1);

        byte[] letters = new byte[size - 1];
        chars = new char[size];
        shorts = new short[size];
        floats = new float[size];
        for (int i = 0; i < size; i++) {
            floats[i] = shorts[i] = (short) (chars[i] = (char) random.nextInt());
            if (i < letters.length) {
                letters[i] = (byte) ('a' + random.nextInt(26));
            }
        }
        String start = new String(letters, ISO_8859_1);
        latin1 = start.concat(".");
        markedLatin1 = start.concat("#");
        utf16 = start.concat("\u20ac");
        markedUtf16 = start.concat("\u20ad");
        latin1Needle = latin1.substring(Math.max(0, size - 6));
        utf16Needle = utf16.substring(Math.max(0, size - 6));
        latin1Chars = latin1.toCharArray();
        utf16Chars = utf16.toCharArray();
        utf8 = "\u20ac".concat(start).getBytes(UTF_8);

        ints = new int[size];
        longs = new long[size];
        doubles = new double[size];
        for (int i = 0; i < size; i++) {
            doubles[i] = longs[i] = ints[i] = random.nextInt();
        }
        byteCopy = bytes.clone();
        room = new byte[2 * size + 64];
        charCopy = chars.clone();
        shortCopy = shorts.clone();
        intCopy = ints.clone();
        longCopy = longs.clone();
        floatCopy = floats.clone();
        doubleCopy = doubles.clone();
        booleans = new boolean[size];

        smallInts = new int[VALUES + MOST_PARAMETERS];
        smallDoubles = new double[smallInts.length];
        for (int i = 0; i < smallInts.length; i++) {
            smallInts[i] = 1 + random.nextInt(30000);
            smallDoubles[i] = 0.01 + 10 * random.nextDouble();
        }
    }

    long integer(int position, int i, long feed) {
        return smallInts[i + position] + feed;
    }

    double real(int position, int i, double feed) {
        return smallDoubles[i + position] + feed;
    }
}
