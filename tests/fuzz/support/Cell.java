/** A mutable object with a field of each width. */
final class Cell {
    final int key;
    int i;
    long l;
    byte b;
    char c;
    double d;
    Cell next;

    Cell(int key, long l) {
        this.key = key;
        this.l = l;
    }

    synchronized int bump(int by) {
        return i += 100 / by;
    }

    /** A hash of a value's contents, which follows a few links. */
    static long hash(Object object) {
        if (!(object instanceof Cell)) {
            return object == null ? 0 : object instanceof Shape shape ? shape.size : object.hashCode();
        }
        long hash = 0;
        int links = 0;
        for (Cell cell = (Cell) object; cell != null && links < 4; cell = cell.next, links++) {
            hash = 31 * hash + cell.key + 3L * cell.i + 5 * cell.l + 7 * cell.b + 11 * cell.c + Double.hashCode(cell.d);
        }
        return hash;
    }
}
