package work;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The families of bulk operations that {@link Intrinsics} leaves out, in the same manner. */
public final class MoreIntrinsics {
    public static final int[] SIZES = {11, 200, 65537};

    // Elements processed per call, by how much one element costs.
    private static final int CHEAP = 1 << 22;
    private static final int COSTLY = 1 << 19;

    /** The fixed cost of one operation, in elements. */
    private static final int OVERHEAD = 48;

    private static final int ROWS = 4;
    private static final int ROW_MASK = ROWS - 1;
    private static final int MAX_MODULUS_BYTES = 256;

    private static int size;
    private static int probeMask;

    private static String[] texts;
    private static char[][] textChars;
    private static String[] wideTexts; // every vowel is outside Latin-1
    private static String[] markedWideTexts;
    private static byte[][] wideBytes;
    private static byte[][] bytes;
    private static int[][] ints;
    private static Object[][] references;
    private static BigInteger[] numbers;
    private static SecretKeySpec key;

    private static byte[] byteOut;
    private static int[] intOut;

    private MoreIntrinsics() {}

    public static void setUp(int size, long seed) {
        Rng rng = new Rng(seed);
        Words words = new Words(rng, 2000);
        MoreIntrinsics.size = size;
        probeMask = Integer.highestOneBit(size) - 1;

        texts = new String[ROWS];
        textChars = new char[ROWS][];
        wideTexts = new String[ROWS];
        markedWideTexts = new String[ROWS];
        wideBytes = new byte[ROWS][];
        bytes = new byte[ROWS][];
        ints = new int[ROWS][];
        references = new Object[ROWS][size];
        numbers = new BigInteger[ROWS];
        for (int row = 0; row < ROWS; row++) {
            texts[row] = words.text(size);
            textChars[row] = texts[row].toCharArray();
            wideTexts[row] = texts[row].replace('a', '\u0430').replace('e', '\u0435').replace('i', '\u4e00').replace('o', '\u043e').replace('u', '\u4e8c');
            markedWideTexts[row] = wideTexts[row].substring(0, size - 1).concat("\u20ac");
            wideBytes[row] = wideTexts[row].getBytes(UTF_8);
            bytes[row] = rng.bytes(size);
            ints[row] = rng.ints(size);
            for (int i = 0; i < size; i++) {
                references[row][i] = words.next();
            }
            numbers[row] = new BigInteger(1, rng.bytes(Math.min(size, MAX_MODULUS_BYTES))).setBit(0);
        }
        key = new SecretKeySpec(rng.bytes(16), "AES");
        byteOut = new byte[size + 32];
        intOut = new int[size];
    }

    private static int repeats(int work) {
        return Math.max(1, work / (size + OVERHEAD));
    }

    // ---- Strings ----

    public static long wideCompareTo() {
        long sum = 0;
        for (int r = repeats(CHEAP); r > 0; r--) {
            sum += wideTexts[r & ROW_MASK].compareTo(markedWideTexts[r & ROW_MASK]);
        }
        return sum;
    }

    public static long wideIndexOf() {
        long sum = 0;
        for (int r = repeats(CHEAP); r > 0; r--) {
            sum += markedWideTexts[r & ROW_MASK].indexOf('\u20ac') + wideTexts[r & ROW_MASK].indexOf("b\u20ac");
        }
        return sum;
    }

    public static long toCharArray() {
        long sum = 0;
        char[] result = null;
        for (int r = repeats(CHEAP); r > 0; r--) {
            result = texts[r & ROW_MASK].toCharArray();
            sum += result[r & probeMask];
        }
        return Checksum.mix(sum, result[size - 1]);
    }

    public static long fromCharArray() {
        long sum = 0;
        String result = null;
        for (int r = repeats(CHEAP); r > 0; r--) {
            result = new String(textChars[r & ROW_MASK]);
            sum += result.charAt(r & probeMask);
        }
        return Checksum.mix(sum, result.hashCode());
    }

    public static long wideToUtf8() {
        long sum = 0;
        byte[] result = null;
        for (int r = repeats(COSTLY); r > 0; r--) {
            result = wideTexts[r & ROW_MASK].getBytes(UTF_8);
            sum += result[r & probeMask];
        }
        return Checksum.sample(sum, result);
    }

    public static long wideFromUtf8() {
        long sum = 0;
        String result = null;
        for (int r = repeats(COSTLY); r > 0; r--) {
            result = new String(wideBytes[r & ROW_MASK], UTF_8);
            sum += result.charAt(r & probeMask);
        }
        return Checksum.mix(sum, result.hashCode());
    }

    // ---- Arrays ----

    public static long sortInts() {
        long sum = 0;
        for (int r = repeats(COSTLY / 4); r > 0; r--) {
            System.arraycopy(ints[r & ROW_MASK], 0, intOut, 0, size);
            Arrays.sort(intOut);
            sum += intOut[r & probeMask];
        }
        return Checksum.sample(sum, intOut);
    }

    /** Checks every element, as a list's toArray does. */
    public static long copyOfChecked() {
        long sum = 0;
        for (int r = repeats(COSTLY); r > 0; r--) {
            sum += Arrays.copyOf(references[r & ROW_MASK], size, String[].class)[r & probeMask].length();
        }
        return sum;
    }

    public static long directBufferCopy() {
        ByteBuffer direct = ByteBuffer.allocateDirect(size);
        long sum = 0;
        for (int r = repeats(CHEAP); r > 0; r--) {
            sum += direct.put(0, bytes[r & ROW_MASK]).get(r & probeMask);
        }
        return sum;
    }

    // ---- Cryptography ----

    public static long md5() throws GeneralSecurityException {
        return digest("MD5");
    }

    public static long sha1() throws GeneralSecurityException {
        return digest("SHA-1");
    }

    public static long sha512() throws GeneralSecurityException {
        return digest("SHA-512");
    }

    public static long sha3() throws GeneralSecurityException {
        return digest("SHA3-256");
    }

    private static long digest(String algorithm) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        long sum = 0;
        for (int r = repeats(COSTLY); r > 0; r--) {
            sum += digest.digest(bytes[r & ROW_MASK])[r & 15];
        }
        return sum;
    }

    public static long aesEcb() throws GeneralSecurityException {
        return blocks("AES/ECB/NoPadding", Cipher.ENCRYPT_MODE, null);
    }

    public static long aesCbcEncrypt() throws GeneralSecurityException {
        return blocks("AES/CBC/NoPadding", Cipher.ENCRYPT_MODE, new IvParameterSpec(new byte[16]));
    }

    public static long aesCbcDecrypt() throws GeneralSecurityException {
        return blocks("AES/CBC/NoPadding", Cipher.DECRYPT_MODE, new IvParameterSpec(new byte[16]));
    }

    /** Takes the rows as consecutive pieces of one stream. */
    private static long blocks(String transformation, int direction, IvParameterSpec start) throws GeneralSecurityException {
        Cipher aes = Cipher.getInstance(transformation);
        aes.init(direction, key, start);
        Arrays.fill(byteOut, (byte) 0);
        long sum = 0;
        for (int r = repeats(CHEAP / 2); r > 0; r--) {
            sum += aes.update(bytes[r & ROW_MASK], 0, size, byteOut, 0) + byteOut[r & probeMask];
        }
        return Checksum.sample(sum, byteOut);
    }

    /** Each row is a message, with a nonce of its own. */
    public static long aesGcm() throws GeneralSecurityException {
        Cipher aes = Cipher.getInstance("AES/GCM/NoPadding");
        ByteBuffer nonce = ByteBuffer.allocate(12);
        long sum = 0;
        for (int r = repeats(COSTLY); r > 0; r--) {
            aes.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, nonce.putInt(0, r).array()));
            sum += byteOut[aes.doFinal(bytes[r & ROW_MASK], 0, size, byteOut, 0) - 1];
        }
        return sum;
    }

    // ---- BigInteger ----

    public static long modPow() {
        int length = Math.min(size, MAX_MODULUS_BYTES) + OVERHEAD;
        long sum = 0;
        for (int r = Math.max(1, 16 * CHEAP / (length * length * length)); r > 0; r--) {
            sum += numbers[r & ROW_MASK].modPow(numbers[(r + 1) & ROW_MASK], numbers[(r + 2) & ROW_MASK]).intValue();
        }
        return sum;
    }

    public static long squareAndShift() {
        int length = Math.min(size, MAX_MODULUS_BYTES) + OVERHEAD;
        long sum = 0;
        for (int r = 16 * CHEAP / (length * length); r > 0; r--) {
            BigInteger number = numbers[r & ROW_MASK];
            sum += number.multiply(number).shiftRight(13).shiftLeft(r & 15).intValue();
        }
        return sum;
    }
}
