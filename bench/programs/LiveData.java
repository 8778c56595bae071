import java.util.HashMap;

/**
 * LiveData SHAPE MEGABYTES: builds that much data, replaces a fifth of it amid garbage, and then calls System.gc().
 * It prints the milliseconds of the first two together, those of the third, and a checksum. The sizes are those of
 * objects on HotSpot.
 */
public class LiveData {
    static final int MEGABYTE = 1 << 20;
    static final int GARBAGE_PER_REPLACED_BYTE = 20;

    /** Data made of pieces that can be replaced one at a time. */
    interface Shape {
        int pieces();
        void renew(int piece);
        long checksum();
    }

    static final class Trees implements Shape {
        static final int DEPTH = 10;

        record Node(Node left, Node right) {
            static Node of(int depth) {
                return depth == 0 ? null : new Node(of(depth - 1), of(depth - 1));
            }

            int size() {
                return left == null ? 1 : 1 + left.size() + right.size();
            }
        }

        final Node[] roots;

        Trees(int bytes) { roots = new Node[bytes / (24 << DEPTH)]; }
        public int pieces() { return roots.length; }
        public void renew(int piece) { roots[piece] = Node.of(DEPTH); }

        public long checksum() {
            long sum = 0;
            for (Node root : roots) sum += root.size();
            return sum;
        }
    }

    /** One long queue: the oldest link leaves as the newest joins. */
    static final class Queue implements Shape {
        static final class Link {
            Link next;
            long value;
        }

        final int length;
        int size;
        Link head = new Link();
        Link tail = head;

        Queue(int bytes) { length = bytes / 24; }
        public int pieces() { return length; }

        public void renew(int piece) {
            tail = tail.next = new Link();
            tail.value = piece;
            if (size == length) head = head.next;
            else size++;
        }

        public long checksum() {
            long sum = 0;
            for (Link link = head; link != null; link = link.next) sum += link.value;
            return sum;
        }
    }

    static final class Map implements Shape {
        final HashMap<Integer, int[]> map = new HashMap<>();
        final int size;

        Map(int bytes) { size = bytes / 104; }
        public int pieces() { return size; }

        // Multiplying scatters the keys over the table.
        public void renew(int piece) { map.put(piece * 0x9E3779B9, new int[] {piece, 1, 2, 3, 4, 5, 6, 7}); }

        public long checksum() {
            long sum = 0;
            for (int[] value : map.values()) sum += value[0];
            return sum;
        }
    }

    /** Old objects, each of which is given young ones. */
    static final class Stores implements Shape {
        static final class Cell {
            long[] value;
        }

        final Cell[] cells;

        Stores(int bytes) { cells = new Cell[bytes / 52]; }
        public int pieces() { return cells.length; }

        public void renew(int piece) {
            if (cells[piece] == null) cells[piece] = new Cell();
            cells[piece].value = new long[] {piece, 0};
        }

        public long checksum() {
            long sum = 0;
            for (Cell cell : cells) sum += cell.value[0];
            return sum;
        }
    }

    static Object sink;

    static void litter(long bytes) {
        for (; bytes > 0; bytes -= 64) sink = new byte[48];
    }

    static void replace(Shape shape, long bytesInPiece) {
        long random = 1;
        for (int i = shape.pieces() / 5; i > 0; i--) {
            random = random * 6364136223846793005L + 1442695040888963407L;
            shape.renew((int) ((random >>> 33) % shape.pieces()));
            litter(bytesInPiece * GARBAGE_PER_REPLACED_BYTE);
        }
    }

    public static void main(String[] args) {
        int bytes = Integer.parseInt(args[1]) * MEGABYTE;
        long start = System.nanoTime();
        Shape shape = switch (args[0]) {
            case "trees" -> new Trees(bytes);
            case "queue" -> new Queue(bytes);
            case "map" -> new Map(bytes);
            case "stores" -> new Stores(bytes);
            default -> throw new IllegalArgumentException(args[0]);
        };
        for (int piece = 0; piece < shape.pieces(); piece++) shape.renew(piece);
        replace(shape, bytes / shape.pieces());
        long replaced = System.nanoTime();
        System.gc();
        long collected = System.nanoTime();
        System.out.println("result " + (replaced - start) / 1e6 + " " + (collected - replaced) / 1e6 + " " + shape.checksum());
    }
}
