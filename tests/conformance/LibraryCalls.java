import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import sun.misc.Unsafe;

/**
 * Reaches each bulk and object intrinsic through the JDK's public methods, at every length around a vector's. The
 * first pass has only good arguments, so that the compiler bets on them; the later ones have bad ones too.
 */
public class LibraryCalls {
    interface Case {
        /** `at` is an index up to n, or in the later passes anything. */
        Object run(int n, int at) throws Exception;
    }

    static final int LONGEST = 300;
    static final int[] BAD = {-1, Integer.MIN_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE - 40, LONGEST + 1};
    static final Class<?>[] CLASSES = {int.class, void.class, Object.class, String.class, Comparable.class, Number.class,
        int[].class, String[].class, Object[][].class, Cell.class, Thread.State.class};
    static final Object[] OBJECTS = {null, "text", 1, new int[3], new String[2], new Object[1][], new boolean[5], new long[4]};
    static final Unsafe UNSAFE = unsafe();
    static final long NUMBER = offset("number"), FLAG = offset("flag"), LINK = offset("link");

    static final byte[][] BYTES = new byte[LONGEST + 1][];
    static final int[][] INTS = new int[LONGEST + 1][];
    static final long[][] LONGS = new long[LONGEST + 1][];
    static final String[] LATIN1 = new String[LONGEST + 1], ASCII = new String[LONGEST + 1], WIDE = new String[LONGEST + 1];
    static final String[][] WORDS = new String[LONGEST + 1][];
    static long seed = 1;
    static long[] garbage;

    static class Cell implements Cloneable {
        int number;
        boolean flag;
        double real = 0.5;
        String link;

        Cell copy() throws CloneNotSupportedException {
            return (Cell) clone();
        }

        @Override
        public String toString() {
            return new StringBuilder().append(number).append(flag).append(link).append((int) (real * 4)).toString();
        }
    }

    static class LargerCell extends Cell {
        long more = 7;

        @Override
        public String toString() {
            return super.toString().concat(Long.toString(more));
        }
    }

    /** Its own class says nothing of what a clone will be, or whether there may be one. */
    abstract static class Shape {
        Object part = "part";

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Plain extends Shape {}

    static class Wide extends Shape implements Cloneable {
        long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
        byte last = 9;

        @Override
        public String toString() {
            return Arrays.toString(new Object[] {part, a, d, h, last});
        }
    }

    static class Finalized extends Wide {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            last = 0;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int n = 0; n <= LONGEST; n++) {
            makeInputs(n);
        }
        strings();
        arrays();
        copies();
        newArrays();
        objects();
        unsafeAccess();
        encodings();
        cryptography();
        bigIntegers();
    }

    static void strings() {
        check("equals", (n, at) -> bits(LATIN1[n].equals(changed(LATIN1[n], at, 'x')), WIDE[n].equals(changed(WIDE[n], at, '\u0178'))));
        check("compareTo", (n, at) -> new int[] {LATIN1[n].compareTo(changed(LATIN1[n], at, '\u00fe')), WIDE[n].compareTo(changed(WIDE[n], at, '\uff00')),
            LATIN1[n].compareTo(changed(LATIN1[n], at, '\u8000')), changed(LATIN1[n], at, '\u0100').compareTo(LATIN1[n].substring(0, n / 2))});
        check("indexOf char", (n, at) -> new int[] {LATIN1[n].indexOf('\u00e1', at), LATIN1[n].indexOf(0), LATIN1[n].indexOf(0x161),
            WIDE[n].indexOf('\u20a1', at), WIDE[n].indexOf(-1 - 0xdf5e), WIDE[n].indexOf(0x1f600)});
        check("indexOf string", (n, at) -> new int[] {LATIN1[n].indexOf(LATIN1[n].substring(at)), LATIN1[n].indexOf("ab", at),
            WIDE[n].indexOf(WIDE[n].substring(at)), WIDE[n].indexOf("ab"), WIDE[n].indexOf("ba", at), WIDE[n].indexOf("a\u20a1", at)});
        check("hashCode", (n, at) -> new int[] {LATIN1[n].substring(at).hashCode(), WIDE[n].substring(at).hashCode()});
        check("inflate", (n, at) -> {
            char[] chars = new char[n + 2];
            LATIN1[n].getChars(at, n, chars, 1);
            WIDE[n].getChars(0, at / 2, chars, n - at / 2);
            return new Object[] {chars, LATIN1[n].concat("\u20ac"), new StringBuilder(WIDE[3]).append(LATIN1[n]).toString()};
        });
        check("compress", (n, at) -> new Object[] {new String(LATIN1[n].toCharArray(), at, n - at), new String(WIDE[n].toCharArray(), at, n - at),
            changed(LATIN1[n], at, '\u0100').substring(0, n / 2), WIDE[n].replace('a', 'c')});
        for (Charset charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
            check(charset.name(), (n, at) -> {
                byte[] wide = changed(WIDE[n], at, n % 5 == 0 ? '\ud800' : '\u07ff').concat("\ud83d\ude00").getBytes(charset);
                ByteBuffer out = ByteBuffer.allocate(n);
                charset.newEncoder().encode(CharBuffer.wrap(changed(ASCII[n], at, n % 2 == 0 ? '\u0080' : '\u0100').toCharArray()), out, true);
                return new Object[] {wide, new String(wide, at, wide.length - at, charset), out.array(), out.position(),
                    changed(ASCII[n], at, '\u00e9').getBytes(charset), WIDE[n].getBytes(charset), new String(ASCII[n].getBytes(charset), charset)};
            });
        }
        check("decimals", (n, at) -> {
            long power = BigInteger.TEN.pow(n % 19).longValue();
            long edge = n % 5 == 0 ? Long.MIN_VALUE + n % 2 * -1L : (n % 2 == 0 ? power : -power) + n % 3 - 1;
            return new StringBuilder().append(edge).append(at).append('/').append((int) edge).append(1L << n).toString();
        });
        check("from bytes", (n, at) -> {
            byte[] text = (n % 3 == 0 ? ASCII : n % 3 == 1 ? LATIN1 : WIDE)[n].concat(n % 8 == 0 ? "\ud83d\ude00" : "").getBytes(UTF_8);
            String whole = new String(text, UTF_8);
            return new Object[] {whole, bits(whole.equals(LATIN1[n]), whole.equals(WIDE[n])), new String(text, at, text.length - at, UTF_8),
                new String(text, 0, at, UTF_8), new String(BYTES[n], UTF_8), new String(text, at, n - at, ISO_8859_1), new String(text, US_ASCII)};
        });
    }

    static void arrays() {
        check("Arrays.equals", (n, at) -> {
            byte[] bytes = BYTES[n].clone();
            long[] longs = LONGS[n].clone();
            if (at < n) {
                bytes[at]++;
                longs[at] ^= 1L << 60;
            }
            char[] chars = changed(WIDE[n], at, 'x').toCharArray();
            return new int[] {bits(Arrays.equals(bytes, BYTES[n]), Arrays.equals(longs, n % 7 == 0 ? null : LONGS[n])),
                bits(Arrays.equals(chars, WIDE[n].toCharArray()), Arrays.equals(INTS[n], INTS[n / 2])), Arrays.mismatch(bytes, BYTES[n]),
                Arrays.mismatch(longs, n / 3, n, LONGS[n], n / 3, n), Arrays.compare(chars, WIDE[n].toCharArray()),
                ByteBuffer.wrap(bytes).mismatch(ByteBuffer.wrap(BYTES[n]))};
        });
        check("Arrays.fill", (n, at) -> {
            byte[] bytes = new byte[n + 1];
            char[] chars = new char[n];
            float[] floats = new float[n + 1];
            long[] longs = new long[n];
            boolean[] booleans = new boolean[n];
            Arrays.fill(bytes, at, n, (byte) -n);
            Arrays.fill(chars, (char) -n);
            Arrays.fill(floats, n / 2, Math.max(at, n / 2), -1.5f);
            Arrays.fill(longs, -3L << n);
            Arrays.fill(booleans, 0, at, true);
            return new Object[] {bytes, chars, Arrays.hashCode(floats), longs, Arrays.hashCode(booleans)};
        });
        check("Arrays.hashCode", (n, at) -> new int[] {Arrays.hashCode(BYTES[n]), Arrays.hashCode(at > n ? null : INTS[n]),
            Arrays.hashCode(WIDE[n].toCharArray()), Arrays.hashCode(new short[] {(short) -n, (short) at})});
        check("Arrays.sort", (n, at) -> {
            int[] ints = INTS[n].clone();
            long[] longs = LONGS[n].clone();
            double[] doubles = new double[n];
            float[] floats = new float[n];
            for (int i = 0; i < n; i++) {
                doubles[i] = floats[i] = ints[i] % 4 / (float) (longs[i] % 4);
            }
            Arrays.sort(ints, at / 4, n);
            Arrays.sort(longs);
            Arrays.sort(doubles);
            Arrays.sort(floats, 0, at);
            return new Object[] {ints, longs, Arrays.hashCode(doubles), Arrays.hashCode(floats)};
        });
        check("checkIndex", (n, at) -> Objects.checkIndex(at, n + 1) + Objects.checkIndex((long) n, at + 1L + n));
    }

    static void copies() {
        check("arraycopy", (n, at) -> {
            int[] ints = INTS[n].clone();
            byte[] bytes = BYTES[n].clone();
            long[] longs = LONGS[n + 5 - Math.min(n, 5)].clone();
            System.arraycopy(ints, at, ints, 0, n - at);
            System.arraycopy(bytes, 0, bytes, n - at, at);
            System.arraycopy(longs, 0, longs, 1, 3);
            return new Object[] {ints, bytes, longs, Arrays.copyOf(INTS[n], at), Arrays.copyOfRange(BYTES[n], at, n + 3)};
        });
        check("arraycopy of anything", (n, at) -> {
            Object[] arrays = {BYTES[n].clone(), LONGS[n].clone(), WORDS[n].clone(), new Object[n], new char[n], "text", null};
            Object[] others = {new byte[n], new long[n], new Comparable<?>[n], new String[n], WIDE[n].toCharArray(), new int[n], new Number[n]};
            boolean isGood = at >= 0 && at <= n;
            Object target = others[isGood ? n % 5 : n / 7 % 7];
            System.arraycopy(arrays[isGood ? n % 5 : n % 7], isGood ? at : 0, target, 0, isGood ? n - at : n);
            return target;
        });
        check("arraycopy with checks", (n, at) -> {
            Object[] mixed = Arrays.copyOf(WORDS[n], n + 1, Object[].class);
            mixed[at] = n % 2 == 0 ? 5 : null;
            CharSequence[] target = new CharSequence[n + 1];
            try {
                System.arraycopy(mixed, 0, target, 0, n);
            } catch (ArrayStoreException e) {
                target[n] = "stopped";
            }
            return target;
        });
        // The table is old, so only the cards that the copy dirties keep the new strings alive.
        String[] table = new String[4 * LONGEST];
        System.gc();
        check("arraycopy to an old array", (n, at) -> {
            String[] fresh = new String[n % 20];
            Arrays.setAll(fresh, i -> Integer.toString(n * i));
            System.arraycopy(fresh, 0, table, n * 3 + at % 5, fresh.length);
            for (int i = 0; i < 100; i++) {
                garbage = new long[2000];
            }
            return Arrays.copyOfRange(table, n * 2, n * 3 + 20);
        });
        check("copyOf", (n, at) -> new Object[] {Arrays.copyOfRange(WORDS[n], at, n + 2), Arrays.copyOf(WORDS[n], Math.min(at, 999)).getClass(),
            new ArrayList<>(Arrays.asList(WORDS[n])).toArray(new String[0]), Arrays.copyOf(WORDS[n], n, at > n ? Integer[].class : Object[].class)});
    }

    /** An array that is filled at once is not zeroed first, and must never show what its memory held. */
    static void newArrays() {
        for (int i = 0; i < 3000; i++) {
            Arrays.fill(garbage = new long[1000], -1);
        }
        check("filled at once", (n, at) -> {
            byte[] bytes = new byte[n];
            System.arraycopy(BYTES[LONGEST], at / 2, bytes, 0, n);
            int[] ints = new int[n];
            Arrays.fill(ints, at);
            long[] prefix = new long[n];
            System.arraycopy(LONGS[n], 0, prefix, 0, Math.min(at, n));
            return new Object[] {bytes, ints, prefix, Arrays.copyOf(LONGS[n], n * 3), Arrays.copyOf(BYTES[n], n * 9), new int[n % 3]};
        });
        check("filled in vain", (n, at) -> {
            int[] ints = new int[n];
            try {
                System.arraycopy(INTS[LONGEST], at > n ? -1 : 0, ints, 0, n);
            } catch (IndexOutOfBoundsException e) {
                return new Object[] {ints};
            }
            return ints;
        });
        check("filled from itself", (n, at) -> {
            long[] longs = new long[n];
            System.arraycopy(longs, 0, longs, 0, n);
            char[] chars = new char[n];
            System.arraycopy(at % 2 == 0 ? chars : WIDE[n].toCharArray(), 0, chars, 0, n);
            return new Object[] {longs, chars, "\0" + LATIN1[n] + '\0' + n};
        });
    }

    static void objects() {
        check("Class", (n, at) -> {
            Class<?> type = CLASSES[n % CLASSES.length];
            return new Object[] {bits(type.isArray(), type.isInterface()), bits(type.isPrimitive(), type.isHidden()), type.getModifiers(),
                type.getSuperclass(), type.isInstance(OBJECTS[n % OBJECTS.length]), type.isAssignableFrom(CLASSES[at % CLASSES.length]),
                int.class.isInstance(n), Number.class.isInstance(OBJECTS[n % 3]), Comparable.class.getSuperclass(), int[].class.getSuperclass()};
        });
        check("cast", (n, at) -> new Object[] {String.class.cast(OBJECTS[at > n ? 2 : n % 2]), CLASSES[at > n ? n % 6 : 2].cast(OBJECTS[n % 3])});
        check("Array", (n, at) -> new Object[] {Array.newInstance(CLASSES[at > n ? 1 : 2 + n % 9], Math.min(at, 3)).getClass(),
            Array.newInstance(long.class, n % 4), Array.getLength(OBJECTS[at < 0 ? n % 3 : 3 + n % 5])});
        check("clone", (n, at) -> {
            Cell cell = at > n ? new LargerCell() : new Cell();
            cell.number = at;
            cell.link = LATIN1[n % 5];
            return cell.copy().toString();
        });
        check("clone of any class", (n, at) -> {
            Shape shape = at > n ? new Plain() : n % 50 == 49 ? new Finalized() : new Wide();
            shape.part = LATIN1[n % 5];
            int hash = shape.hashCode();
            Object copy = shape.copy();
            return new Object[] {copy.toString(), copy.getClass(), bits(copy == shape, copy.hashCode() == hash)};
        });
        check("identity", (n, at) -> {
            Object object = new Object();
            int hash = System.identityHashCode(object);
            synchronized (object) {
                return bits(hash == object.hashCode(), System.identityHashCode(OBJECTS[n % 2]) == 0);
            }
        });
    }

    static void unsafeAccess() {
        check("Unsafe fields", (n, at) -> {
            Cell cell = (Cell) UNSAFE.allocateInstance(n % 2 == 0 ? Cell.class : LargerCell.class);
            cell.number = n;
            int before = UNSAFE.getAndAddInt(cell, NUMBER, at) + cell.number;
            boolean swapped = UNSAFE.compareAndSwapObject(cell, LINK, n % 3 == 0 ? "other" : null, "set");
            UNSAFE.putBoolean(cell, FLAG, swapped);
            UNSAFE.putByte(cell, NUMBER + 1, (byte) n);
            return new Object[] {before, cell.toString(), UNSAFE.getObjectVolatile(cell, LINK), UNSAFE.getShort(cell, NUMBER)};
        });
        check("Unsafe arrays", (n, at) -> {
            byte[] bytes = Arrays.copyOf(BYTES[n], n + 8);
            bytes[n] = 1;
            UNSAFE.putInt(bytes, 16L + n, -n);
            bytes[n + 2] = 2;
            long word = UNSAFE.getLong(bytes, 16L + n);
            UNSAFE.setMemory(bytes, 17, n / 2, (byte) n);
            AtomicIntegerArray ints = new AtomicIntegerArray(n + 1);
            AtomicReferenceArray<String> words = new AtomicReferenceArray<>(n + 1);
            return new Object[] {word, bytes, bytes[n], UNSAFE.getBoolean(bytes, 16L + n + 2), ints.compareAndExchange(at, 0, n), ints.getAndSet(at, 1),
                words.getAndSet(at, "a"), words.compareAndExchange(at, "a", "b"), words.getAcquire(at)};
        });
        ByteBuffer direct = ByteBuffer.allocateDirect(LONGEST + 8);
        check("buffers", (n, at) -> {
            ByteBuffer buffer = (n % 2 == 0 ? direct : ByteBuffer.allocate(LONGEST + 8)).clear().order(n % 3 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
            byte[] bytes = new byte[n];
            buffer.put(BYTES[n]).putLong(at, -n * 0x1234567L).putChar(at / 2, (char) n).get(0, bytes);
            return new Object[] {bytes, buffer.getInt(at), buffer.getShort(at + 1), buffer.get(at)};
        });
        check("buffer bounds", (n, at) -> {
            ByteBuffer buffer = (n % 2 == 0 ? direct : ByteBuffer.allocate(LONGEST + 8)).clear().put(BYTES[n]).flip();
            long sum = 0;
            try {
                for (int i = at - 1; i < n; i += 3) sum = 31 * sum + buffer.getInt(i) + buffer.getLong(i + 1);
            } catch (IndexOutOfBoundsException e) {
                sum = ~sum;
            }
            return sum;
        });
    }

    static void encodings() {
        ByteBuffer direct = ByteBuffer.allocateDirect(LONGEST);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            check(checksum.getClass().getSimpleName(), (n, at) -> {
                checksum.update(n);
                checksum.update(BYTES[n], at, n - at);
                checksum.update(direct.clear().put(BYTES[n]).flip().position(at));
                return checksum.getValue();
            });
        }
        Base64.Encoder[] encoders = {Base64.getEncoder(), Base64.getUrlEncoder().withoutPadding(), Base64.getMimeEncoder()};
        Base64.Decoder[] decoders = {Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()};
        check("Base64", (n, at) -> {
            byte[] text = encoders[n / 3 % 3].encode(BYTES[n]);
            if (at > n && n > 0) {
                text[n - 1] = (byte) "=*\u00ff".charAt(n % 3);
            }
            byte[] inPlace = text.clone();
            return new Object[] {text, decoders[n / 3 % 3].decode(text), decoders[n / 3 % 3].decode(inPlace, inPlace), inPlace};
        });
    }

    static void cryptography() throws Exception {
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512/224", "SHA3-224", "SHA3-512")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            check(name, 7, (n, at) -> {
                digest.update(BYTES[n], 0, at);
                digest.update((byte) n);
                return new Object[] {((MessageDigest) digest.clone()).digest(), digest.digest(BYTES[n]), digest.digest(), digest.digest(BYTES[n])};
            });
        }
        check("isEqual", (n, at) -> {
            byte[] other = Arrays.copyOf(BYTES[n], n % 4 == 0 ? n / 2 : n % 4 == 1 ? n + 1 : n);
            if (at >= 0 && at < other.length) {
                other[at] ^= 0x80;
            }
            return new int[] {bits(MessageDigest.isEqual(BYTES[n], other), MessageDigest.isEqual(other, BYTES[n].clone())),
                bits(MessageDigest.isEqual(at < 0 ? null : other, n % 2 == 0 ? null : other), MessageDigest.isEqual(BYTES[0], other))};
        });
        for (String name : List.of("AES/ECB/NoPadding", "AES/CBC/NoPadding", "AES/CTR/NoPadding", "AES/CTS/NoPadding", "AES/GCM/NoPadding")) {
            Cipher cipher = Cipher.getInstance(name);
            check(name.concat(" in pieces"), 5, (n, at) -> {
                byte[] start = Arrays.copyOf(BYTES[n], name.contains("GCM") ? 12 : 16);
                start[0] = (byte) next();
                start[1] = (byte) next();
                var parameters = name.contains("ECB") ? null : name.contains("GCM") ? new GCMParameterSpec(96, start) : new IvParameterSpec(start);
                byte[] plain = Arrays.copyOf(BYTES[n], 16 * (n + 1));
                byte[] sealed = inPieces(cipher, Cipher.ENCRYPT_MODE, parameters, plain, at);
                return new Object[] {sealed, inPieces(cipher, Cipher.DECRYPT_MODE, parameters, sealed, at)};
            });
        }
        for (String name : List.of("AES/ECB/PKCS5Padding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding", "AES/GCM/NoPadding", "AES/PCBC/PKCS5Padding", "DES/CBC/PKCS5Padding")) {
            Cipher cipher = Cipher.getInstance(name);
            check(name, 13, (n, at) -> {
                boolean isAes = name.startsWith("AES");
                SecretKeySpec key = new SecretKeySpec(BYTES[isAes ? 16 + n % 3 * 8 : 8], name.substring(0, 3));
                byte[] start = Arrays.copyOf(COUNTER, isAes ? 16 : 8);
                start[0] = (byte) next();
                start[1] = (byte) next();
                var parameters = name.contains("ECB") ? null : name.contains("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start);
                byte[] out = new byte[n + 32];
                cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
                int size = cipher.update(BYTES[n], 0, at, out);
                size += cipher.doFinal(BYTES[n], at, n - at, out, size);
                cipher.init(Cipher.DECRYPT_MODE, key, parameters);
                return new Object[] {out, cipher.doFinal(out, 0, size)};
            });
        }
    }

    /** Pieces of growing size, from `first` on. */
    static byte[] inPieces(Cipher cipher, int direction, AlgorithmParameterSpec parameters, byte[] in, int first) throws Exception {
        cipher.init(direction, new SecretKeySpec(BYTES[16], "AES"), parameters);
        byte[] out = new byte[in.length + 16];
        int size = cipher.update(in, 0, first, out);
        int done = first;
        for (int piece = 1; done + piece < in.length; done += piece, piece = piece * 3 + 2) {
            size += cipher.update(in, done, piece, out, size);
        }
        return Arrays.copyOf(out, size + cipher.doFinal(in, done, in.length - done, out, size));
    }

    /** A counter that is about to carry out of its low half. */
    static final byte[] COUNTER = ByteBuffer.allocate(16).putLong(5).putLong(-3).array();

    static void bigIntegers() {
        check("multiply", 3, (n, at) -> {
            BigInteger x = new BigInteger(1, BYTES[n]);
            BigInteger y = new BigInteger(-1, BYTES[n], 0, at);
            return new Object[] {x.multiply(y).toByteArray(), x.pow(2).toByteArray(), x.shiftLeft(at).toByteArray(), y.shiftRight(n).toByteArray()};
        });
        check("small modPow", (n, at) -> new BigInteger(1, BYTES[n % 40]).modPow(BigInteger.valueOf(at & 63), new BigInteger(1, BYTES[n % 37]).setBit(0)).toByteArray());
        check("modPow", 23, (n, at) -> new BigInteger(1, BYTES[at]).modPow(BigInteger.valueOf(1001), new BigInteger(1, BYTES[n]).setBit(0)).toByteArray());
    }

    static void check(String name, Case test) {
        check(name, 1, test);
    }

    /** Takes every length up to 70, and then some. Costly cases take a larger step. */
    static void check(String name, int step, Case test) {
        long hash = 0;
        int failures = 0;
        for (int pass = 0; pass < 3; pass++) {
            for (int n = pass % step; n <= LONGEST; n += n < 70 ? step : 7 + step) {
                int at = pass > 0 && next() % 3 == 0 ? BAD[next() % BAD.length] : next() % 4 == 0 ? n : next() % (n + 1);
                try {
                    hash = hash * 1000003 + hash(test.run(n, at));
                } catch (Exception | OutOfMemoryError e) {
                    hash = hash * 1000003 + e.getClass().getName().length();
                    failures++;
                }
            }
        }
        System.out.println(new StringBuilder(name).append(": ").append(Long.toHexString(hash)).append(", ").append(failures).append(" thrown"));
    }

    /** Uses none of the intrinsics that are under test. */
    static long hash(Object value) {
        long hash = 1;
        if (value instanceof Object[] values) {
            for (Object element : values) hash = hash * 131 + hash(element);
        } else if (value instanceof byte[] values) {
            for (byte element : values) hash = hash * 131 + element;
        } else if (value instanceof char[] values) {
            for (char element : values) hash = hash * 131 + element;
        } else if (value instanceof int[] values) {
            for (int element : values) hash = hash * 131 + element;
        } else if (value instanceof long[] values) {
            for (long element : values) hash = hash * 131 + element;
        } else if (value instanceof Number number) {
            hash = number.longValue();
        } else {
            String text = String.valueOf(value);
            for (int i = 0; i < text.length(); i++) hash = hash * 131 + text.charAt(i);
        }
        return hash;
    }

    static void makeInputs(int n) {
        BYTES[n] = new byte[n];
        INTS[n] = new int[n];
        LONGS[n] = new long[n];
        WORDS[n] = new String[n];
        char[][] texts = new char[3][n];
        for (int i = 0; i < n; i++) {
            int random = next();
            BYTES[n][i] = (byte) random;
            INTS[n][i] = random << 1;
            LONGS[n][i] = seed;
            WORDS[n][i] = random % 3 == 0 ? null : random % 3 == 1 ? "a" : "b";
            char letter = (char) ('a' + random % 3);
            texts[0][i] = letter;
            texts[1][i] = random % 11 == 0 ? (char) (letter + 0x80) : letter;
            texts[2][i] = random % 7 == 0 || i == 0 ? (char) (letter + 0x2040) : letter;
        }
        ASCII[n] = new String(texts[0]);
        LATIN1[n] = new String(texts[1]);
        WIDE[n] = new String(texts[2]);
    }

    static String changed(String text, int at, char replacement) {
        char[] chars = text.toCharArray();
        if (at >= 0 && at < chars.length) {
            chars[at] = replacement;
        }
        return new String(chars);
    }

    static int bits(boolean high, boolean low) {
        return (high ? 2 : 0) + (low ? 1 : 0);
    }

    static int next() {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) (seed >>> 33);
    }

    static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long offset(String name) {
        try {
            return UNSAFE.objectFieldOffset(Cell.class.getDeclaredField(name));
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }
}
