package fathom.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import jdk.internal.misc.Unsafe;
import jdk.internal.reflect.Reflection;

/** How a program reaches each intrinsic that cannot be called with plain numbers. */
final class Cases {
    interface Operation {
        long apply(Data d, int i) throws Throwable;
    }

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final int BYTES = 16;
    private static final Object[] OBJECTS = {"text", 1, new int[1], new String[2]};
    private static final Class<?>[] CLASSES = {String.class, int.class, Comparable.class, Object[].class};
    private static final MethodHandle GUARDED = MethodHandles.guardWithTest(
            MethodHandles.identity(boolean.class), MethodHandles.dropArguments(MethodHandles.constant(long.class, 1L), 0, boolean.class),
            MethodHandles.dropArguments(MethodHandles.constant(long.class, 2L), 0, boolean.class));

    /** Keeps an allocation from being removed. */
    static Object kept;

    private Cases() {}

    /** The operation whose cost depends on the size, or null. */
    static Operation sized(String id) throws GeneralSecurityException {
        Operation found = strings(id);
        found = found != null ? found : arrays(id);
        return found != null ? found : coding(id);
    }

    private static Operation strings(String id) {
        return switch (id) {
            case "_equalsL", "_equalsU" -> (d, i) -> bit(d.latin1.equals(d.markedLatin1));
            case "_compareToL" -> (d, i) -> d.latin1.compareTo(d.markedLatin1);
            case "_compareToU" -> (d, i) -> d.utf16.compareTo(d.markedUtf16);
            case "_compareToLU" -> (d, i) -> d.latin1.compareTo(d.utf16);
            case "_compareToUL" -> (d, i) -> d.utf16.compareTo(d.latin1);
            case "_hashCodeL" -> (d, i) -> new String(d.latin1).hashCode();
            case "_hashCodeU" -> (d, i) -> new String(d.utf16).hashCode();
            case "_indexOfL_char" -> (d, i) -> d.latin1.indexOf('.');
            case "_indexOfU_char" -> (d, i) -> d.utf16.indexOf('\u20ac');
            case "_indexOfL" -> (d, i) -> d.latin1.indexOf(d.latin1Needle);
            case "_indexOfU" -> (d, i) -> d.utf16.indexOf(d.utf16Needle);
            case "_indexOfUL" -> (d, i) -> d.utf16.indexOf(d.latin1Needle);
            case "_indexOfIL" -> (d, i) -> d.latin1.indexOf(d.latin1Needle, i & 1);
            case "_indexOfIU" -> (d, i) -> d.utf16.indexOf(d.utf16Needle, i & 1);
            case "_indexOfIUL" -> (d, i) -> d.utf16.indexOf(d.latin1Needle, i & 1);
            case "_hasNegatives" -> (d, i) -> last(d.latin1.getBytes(UTF_8));
            case "_inflateStringB" -> (d, i) -> last(d.latin1.concat("\u20ac"));
            case "_inflateStringC" -> (d, i) -> last(d.latin1.toCharArray());
            case "_compressStringB", "_compressToNewB" -> (d, i) -> last(d.utf16.substring(0, Math.max(1, d.size - 1)));
            case "_compressStringC", "_compressToNewC" -> (d, i) -> last(new String(d.latin1Chars));
            case "_toBytesStringU" -> (d, i) -> last(new String(d.utf16Chars));
            case "_getCharsStringU" -> (d, i) -> last(d.utf16.toCharArray());
            case "_getCharStringU" -> (d, i) -> d.utf16.lastIndexOf('#');
            case "_putCharStringU" -> (d, i) -> last(d.utf16.replace('a', 'b'));
            case "_encodeLatin1", "_encodeByteISOArray" -> (d, i) -> last(d.utf16.getBytes(ISO_8859_1));
            case "_encodeAsciiArray" -> encoding(US_ASCII);
            case "_encodeISOArray" -> encoding(ISO_8859_1);
            case "_encodeUTF8" -> (d, i) -> last(d.utf16.getBytes(UTF_8));
            case "_decodeUTF8", "_String_bytes" -> (d, i) -> last(new String(d.utf8, UTF_8));
            default -> null;
        };
    }

    private static Operation arrays(String id) {
        return switch (id) {
            case "_arraycopy" -> (d, i) -> copy(d.ints, d.intCopy, d.size)[0];
            case "_clone" -> (d, i) -> keep(d.ints.clone())[0];
            case "_copyOf" -> (d, i) -> keep(Arrays.copyOf(d.references, d.size + 1)).length;
            case "_copyOfRange" -> (d, i) -> keep(Arrays.copyOfRange(d.references, 1, d.size)).length;
            case "_newArray" -> (d, i) -> Array.getLength(keep(Array.newInstance(String.class, d.size)));
            case "_allocateUninitializedArray" -> (d, i) -> keep((byte[]) UNSAFE.allocateUninitializedArray(byte.class, d.size)).length;
            case "_copyMemory" -> run((d, i) -> UNSAFE.copyMemory(d.bytes, BYTES, d.room, BYTES, d.size));
            case "_setMemory" -> run((d, i) -> UNSAFE.setMemory(d.room, BYTES, d.size, (byte) i));
            case "_equalsB" -> (d, i) -> bit(Arrays.equals(d.bytes, d.byteCopy));
            case "_equalsC" -> (d, i) -> bit(Arrays.equals(d.chars, d.charCopy));
            case "_equalsS" -> (d, i) -> bit(Arrays.equals(d.shorts, d.shortCopy));
            case "_equalsI" -> (d, i) -> bit(Arrays.equals(d.ints, d.intCopy));
            case "_equalsJ" -> (d, i) -> bit(Arrays.equals(d.longs, d.longCopy));
            case "_mismatchB" -> (d, i) -> Arrays.mismatch(d.bytes, d.byteCopy);
            case "_mismatchC" -> (d, i) -> Arrays.mismatch(d.chars, d.charCopy);
            case "_mismatchS" -> (d, i) -> Arrays.mismatch(d.shorts, d.shortCopy);
            case "_mismatchI" -> (d, i) -> Arrays.mismatch(d.ints, d.intCopy);
            case "_mismatchJ" -> (d, i) -> Arrays.mismatch(d.longs, d.longCopy);
            case "_vectorizedMismatch" -> (d, i) -> Arrays.mismatch(d.floats, d.floatCopy);
            case "_fillZ" -> run((d, i) -> Arrays.fill(d.booleans, i % 2 == 0));
            case "_fillB" -> run((d, i) -> Arrays.fill(d.byteCopy, (byte) i));
            case "_fillC" -> run((d, i) -> Arrays.fill(d.charCopy, (char) i));
            case "_fillS" -> run((d, i) -> Arrays.fill(d.shortCopy, (short) i));
            case "_fillI" -> run((d, i) -> Arrays.fill(d.intCopy, i));
            case "_fillJ" -> run((d, i) -> Arrays.fill(d.longCopy, i));
            case "_fillF" -> run((d, i) -> Arrays.fill(d.floatCopy, i));
            case "_fillD" -> run((d, i) -> Arrays.fill(d.doubleCopy, i));
            case "_hashCodeB" -> (d, i) -> Arrays.hashCode(d.bytes);
            case "_hashCodeC" -> (d, i) -> Arrays.hashCode(d.chars);
            case "_hashCodeS" -> (d, i) -> Arrays.hashCode(d.shorts);
            case "_hashCodeI" -> (d, i) -> Arrays.hashCode(d.ints);
            case "_sortI" -> run((d, i) -> Arrays.sort(copy(d.ints, d.intCopy, d.size)));
            case "_sortJ" -> run((d, i) -> Arrays.sort(copy(d.longs, d.longCopy, d.size)));
            case "_sortF" -> run((d, i) -> Arrays.sort(copy(d.floats, d.floatCopy, d.size)));
            case "_sortD" -> run((d, i) -> Arrays.sort(copy(d.doubles, d.doubleCopy, d.size)));
            default -> null;
        };
    }

    private static Operation coding(String id) throws GeneralSecurityException {
        return switch (id) {
            case "_updateBytesCRC32" -> checksum(new CRC32(), false);
            case "_updateByteBufferCRC32" -> checksum(new CRC32(), true);
            case "_updateBytesCRC32C" -> checksum(new CRC32C(), false);
            case "_updateDirectByteBufferCRC32C" -> checksum(new CRC32C(), true);
            case "_updateBytesAdler32" -> checksum(new Adler32(), false);
            case "_updateByteBufferAdler32" -> checksum(new Adler32(), true);
            case "_base64_encode" -> (d, i) -> Base64.getEncoder().encode(d.bytes, d.room) + d.room[0];
            case "_base64_decode" -> (d, i) -> Base64.getDecoder().decode(d.base64, d.room) + d.room[0];
            case "_base64_encodeBlock" -> (d, i) -> Base64.getMimeEncoder().encode(d.bytes, d.room) + d.room[0];
            case "_base64_decodeBlock" -> (d, i) -> Base64.getMimeDecoder().decode(d.base64, d.room) + d.room[0];
            case "_md5_implCompress", "_md5_implDigest" -> digest("MD5");
            case "_sha_implCompress", "_sha_implDigest" -> digest("SHA-1");
            case "_sha2_implCompress", "_sha2_implDigest", "_digestBase_implCompressMB", "_digestBase_engineUpdate" -> digest("SHA-256");
            case "_sha5_implCompress", "_sha5_implDigest" -> digest("SHA-512");
            case "_sha3_implCompress" -> digest("SHA3-256");
            case "_digest_isEqual" -> (d, i) -> bit(MessageDigest.isEqual(d.bytes, d.byteCopy));
            case "_cipherCore_update" -> stream();
            case "_aescrypt_encryptBlock" -> cipher("CFB", Cipher.ENCRYPT_MODE);
            case "_aescrypt_decryptBlock" -> cipher("PCBC", Cipher.DECRYPT_MODE);
            case "_electronicCodeBook_encryptAESCrypt" -> cipher("ECB", Cipher.ENCRYPT_MODE);
            case "_electronicCodeBook_decryptAESCrypt" -> cipher("ECB", Cipher.DECRYPT_MODE);
            case "_cipherBlockChaining_encryptAESCrypt" -> cipher("CBC", Cipher.ENCRYPT_MODE);
            case "_cipherBlockChaining_decryptAESCrypt" -> cipher("CBC", Cipher.DECRYPT_MODE);
            case "_counterMode_AESCrypt" -> cipher("CTR", Cipher.ENCRYPT_MODE);
            case "_ghash_processBlocks", "_ghash_doFinal", "_gctr_AESCrypt", "_galoisCounterMode_AESCrypt" -> galoisCounterMode();
            case "_multiplyToLen" -> (d, i) -> d.number.multiply(d.other).intValue();
            case "_squareToLen", "_mulAdd" -> (d, i) -> d.number.pow(2).intValue();
            case "_montgomeryMultiply", "_montgomerySquare" -> (d, i) -> d.other.modPow(BigInteger.valueOf(-1L >>> 1), d.number).intValue();
            case "_bigIntegerLeftShiftWorker" -> (d, i) -> d.number.shiftLeft(5).intValue();
            case "_bigIntegerRightShiftWorker" -> (d, i) -> d.number.shiftRight(5).intValue();
            default -> null;
        };
    }

    /** The operation whose cost does not depend on the size, or null. */
    static Operation fixed(String id) {
        Reference<Object> weak = new WeakReference<>(OBJECTS);
        Reference<Object> phantom = new PhantomReference<>(OBJECTS, null);
        return switch (id) {
            case "_getClass" -> (d, i) -> bit(OBJECTS[i & 3].getClass() == String.class);
            case "_hashCode" -> (d, i) -> bit(CLASSES[i & 3].hashCode() >= 0);
            case "_identityHashCode" -> (d, i) -> bit(System.identityHashCode(OBJECTS[i & 3]) >= 0);
            case "_nanoTime" -> (d, i) -> bit(System.nanoTime() == 0);
            case "_currentTimeMillis" -> (d, i) -> bit(System.currentTimeMillis() == 0);
            case "_currentThread" -> (d, i) -> Thread.currentThread().getPriority();
            case "_onSpinWait" -> run((d, i) -> Thread.onSpinWait());
            case "_Reference_get" -> (d, i) -> bit(weak.get() != null);
            case "_Reference_refersTo0" -> (d, i) -> bit(weak.refersTo(null));
            case "_PhantomReference_refersTo0" -> (d, i) -> bit(phantom.refersTo(null));
            case "_reachabilityFence" -> run((d, i) -> Reference.reachabilityFence(OBJECTS[i & 3]));
            case "_isCompileConstant", "_profileBoolean" -> (d, i) -> (long) GUARDED.invokeExact(i >= 0);
            case "_isPrimitive" -> (d, i) -> bit(CLASSES[i & 3].isPrimitive());
            case "_isInterface" -> (d, i) -> bit(CLASSES[i & 3].isInterface());
            case "_isArray" -> (d, i) -> bit(CLASSES[i & 3].isArray());
            case "_isHidden" -> (d, i) -> bit(CLASSES[i & 3].isHidden());
            case "_getModifiers" -> (d, i) -> CLASSES[i & 3].getModifiers();
            case "_getClassAccessFlags" -> (d, i) -> Reflection.getClassAccessFlags(CLASSES[i & 2]) & 1;
            case "_getSuperclass" -> (d, i) -> bit(CLASSES[i & 3].getSuperclass() == null);
            case "_isInstance" -> (d, i) -> bit(CLASSES[i & 3].isInstance(OBJECTS[i >> 2 & 3]));
            case "_isAssignableFrom" -> (d, i) -> bit(CLASSES[i & 3].isAssignableFrom(CLASSES[i >> 2 & 3]));
            case "_Class_cast" -> (d, i) -> bit(CLASSES[i & 2].cast(OBJECTS[0]) != null);
            case "_getCallerClass" -> (d, i) -> bit(MethodHandles.lookup().lookupClass() == Cases.class);
            case "_getLength" -> (d, i) -> Array.getLength(OBJECTS[i & 1 | 2]);
            case "_allocateInstance" -> (d, i) -> bit(keep(UNSAFE.allocateInstance(Cases.class)) != null);
            case "_checkBufferRange" -> (d, i) -> d.view.getLong(i & 7);
            case "_Preconditions_checkIndex" -> (d, i) -> Objects.checkIndex(i & 1, d.size + 1);
            case "_Preconditions_checkLongIndex" -> (d, i) -> Objects.checkIndex(i & 1L, d.size + 1L);
            case "_updateCRC32" -> byteChecksum(new CRC32());
            case "_updateCRC32C" -> byteChecksum(new CRC32C());
            default -> null;
        };
    }

    private interface Action {
        void apply(Data d, int i);
    }

    /** Its result is a sample of all that it may have written. */
    private static Operation run(Action action) {
        return (d, i) -> {
            action.apply(d, i);
            return i != 0 ? 0 : d.room[0] + d.byteCopy[0] + d.charCopy[0] + d.shortCopy[0] + d.intCopy[0] + d.longCopy[0]
                    + (long) d.floatCopy[0] + (long) d.doubleCopy[0] + bit(d.booleans[0]);
        };
    }

    private static Operation encoding(Charset charset) {
        CharsetEncoder encoder = charset.newEncoder();
        return (d, i) -> {
            ByteBuffer out = ByteBuffer.wrap(d.room);
            encoder.reset().encode(CharBuffer.wrap(d.latin1Chars), out, true);
            return out.position() + d.room[0];
        };
    }

    private static Operation checksum(Checksum checksum, boolean isDirect) {
        return (d, i) -> {
            checksum.reset();
            if (isDirect) {
                checksum.update(d.direct.clear());
            } else {
                checksum.update(d.bytes, 0, d.size);
            }
            return checksum.getValue();
        };
    }

    private static Operation byteChecksum(Checksum checksum) {
        return (d, i) -> {
            if (i == 0) {
                checksum.reset();
            }
            checksum.update(i);
            return checksum.getValue();
        };
    }

    private static Operation digest(String algorithm) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        return (d, i) -> last(digest.digest(d.bytes));
    }

    /** Each operation is a message, of whole blocks where the mode needs that. */
    private static Operation cipher(String mode, int direction) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        cipher.init(direction, new SecretKeySpec(new byte[16], "AES"), mode.equals("ECB") ? null : new IvParameterSpec(new byte[16]));
        int mask = mode.equals("CTR") ? -1 : -16;
        return (d, i) -> cipher.doFinal(d.bytes, 0, d.size & mask, d.room) + d.room[0];
    }

    /** Each operation is a piece of a message. */
    private static Operation stream() throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
        SecretKeySpec key = new SecretKeySpec(new byte[16], "AES");
        return (d, i) -> {
            if (i == 0) {
                cipher.init(Cipher.ENCRYPT_MODE, key);
            }
            int written = cipher.update(d.bytes, 0, d.size, d.room);
            return written == 0 ? 0 : d.room[written - 1];
        };
    }

    /** The JDK refuses to encrypt twice in a row with one nonce, so two take turns. */
    private static Operation galoisCounterMode() throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        SecretKeySpec key = new SecretKeySpec(new byte[16], "AES");
        byte[] nonce = new byte[12];
        return (d, i) -> {
            nonce[0] = (byte) (i & 1);
            cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, nonce));
            return d.room[cipher.doFinal(d.bytes, 0, d.size, d.room) - 1];
        };
    }

    private static <T> T copy(T from, T to, int count) {
        System.arraycopy(from, 0, to, 0, count);
        return to;
    }

    private static <T> T keep(T value) {
        kept = value;
        return value;
    }

    private static long bit(boolean value) {
        return value ? 1 : 0;
    }

    private static long last(byte[] values) {
        return keep(values)[values.length - 1];
    }

    private static long last(char[] values) {
        return keep(values)[values.length - 1];
    }

    private static long last(String text) {
        return keep(text).charAt(text.length() - 1);
    }
}
