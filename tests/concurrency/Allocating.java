import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The steps of Stress that make objects, hand them to other threads and drop them. */
final class Allocating {
    static final AtomicReferenceArray<Tree> TREES = new AtomicReferenceArray<>(512);
    static final Cleaner CLEANER = Cleaner.create();

    static final class Tree {
        final int key, hash;
        final long[] leaves;
        Tree left, right;

        Tree(int key, int depth, int width) {
            this.key = key;
            hash = key % 4 == 0 ? hashCode() : 0;
            leaves = new long[width];
            Arrays.fill(leaves, key);
            if (depth == 0) return;
            left = new Tree(key + 1, depth - 1, width / 8);
            right = new Tree(key + 2, depth - 1, 1);
        }

        void check(int wanted) {
            Stress.check(key == wanted && (hash == 0 || hash == hashCode()), "an object changed");
            for (long leaf : leaves) Stress.check(leaf == key, "an array changed");
            if (left != null) left.check(key + 1);
            if (right != null) right.check(key + 2);
        }
    }

    static final class Finalized {
        final Tree tree = new Tree(5, 1, 1);

        @SuppressWarnings("deprecation")
        @Override protected void finalize() {
            if (tree.left.key != 6) Runtime.getRuntime().halt(2);
        }
    }

    /** An old tree may get a young branch, which only its card tells the collector of. */
    static void replaceTree(SplittableRandom random) {
        int slot = random.nextInt(TREES.length());
        Tree tree = TREES.getAndSet(slot, null);
        if (tree != null) tree.check(slot);
        if (tree == null || random.nextBoolean()) tree = new Tree(slot, random.nextInt(7), random.nextInt(600));
        else tree.right = new Tree(slot + 2, 2, 8);
        TREES.set(slot, tree);
    }

    static void useReferences(SplittableRandom random) {
        String text = "text " + random.nextLong();
        String interned = text.intern();
        Reference<String> weak = new WeakReference<>(interned);
        byte[] garbage = new byte[random.nextInt(200) == 0 ? 5 << 20 : 20_000];
        CLEANER.register(garbage, () -> Stress.check(text.startsWith("text"), "a cleaner's state changed"));
        new Finalized();
        Stress.check(ByteBuffer.allocateDirect(64).putInt(4, 9).getInt(4) == 9, "a direct buffer changed");
        Stress.check(weak.get() == interned && new String(text).intern() == interned, "a live string was lost");
    }
}
