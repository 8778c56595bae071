/** A mutable object with a field of each type. */
final class Cell {
    final int key;
    int i;
    long l;
    boolean z;
    byte b;
    short s;
    char c;
    float f;
    double d;
    volatile int v;
    Cell next;

    Cell(int key, long l) {
        this.key = key;
        this.l = l;
    }

    Cell(int key, Cell next) {
        this.key = key;
        this.next = next;
    }

    synchronized int bump(int by) {
        return i += 100 / by;
    }

    /** A hash of a value's contents, which follows a few links. It tells of a lock that is still held, too. */
    static long hash(Object object) {
        if (!(object instanceof Cell)) {
            if (object instanceof int[] ints) return java.util.Arrays.hashCode(ints);
            return object instanceof Number || object instanceof String ? object.hashCode() : object == null ? 0 : 1;
        }
        long hash = Thread.holdsLock(object) ? 1 : 0;
        int links = 0;
        for (Cell cell = (Cell) object; cell != null && links < 3; cell = cell.next, links++) {
            hash = 31 * hash + cell.key + 3L * cell.i + 5 * cell.l + 7 * cell.b + 11 * cell.c + 13 * cell.s + 17L * cell.v;
            if (cell.z) hash += 19;
            if (cell.f != 0 || cell.d != 0) hash += Float.hashCode(cell.f) + 23L * Double.hashCode(cell.d);
        }
        return hash;
    }
}
