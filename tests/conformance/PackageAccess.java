import static support.Support.*;

import java.security.Permission;

/** A security manager is asked about the packages that code names, however it names them. */
@SuppressWarnings("removal")
public class PackageAccess {
    static volatile boolean forbids = true;

    static class Manager extends SecurityManager {
        @Override public void checkPermission(Permission permission) {}

        @Override public void checkPackageAccess(String name) {
            if (forbids && name.equals("java.util.zip")) throw new SecurityException(name);
        }
    }

    static class Heir extends java.util.zip.Adler32 {}

    static int rarely(int i) { return i >= 0 ? i : new java.util.zip.CRC32C().hashCode() & 0; }

    public static void main(String[] args) {
        System.setSecurityManager(new Manager());
        line("another package", attempt(() -> new java.util.BitSet()));
        line("new", attempt(() -> new java.util.zip.CRC32().getValue()));
        line("array class", attempt(() -> java.util.zip.Deflater[].class));
        line("superclass", attempt(() -> Class.forName("PackageAccess$Heir")));
        line("forName", attempt(() -> Class.forName("java.util.zip.Inflater")));
        line("in hot code", hex(warmUp(20000, PackageAccess::rarely)) + " " + attempt(() -> rarely(-1)));
        forbids = false;
        line("allowed after all", attempt(() -> rarely(-1)));
    }
}
