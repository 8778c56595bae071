/** Methods of different shapes for the bare host. Each takes two arrays of the same length. */
public class Kernels {
    static long leaf(int[] a, int[] b) {
        return a.length * 31L + b.length;
    }

    static long dot(int[] a, int[] b) {
        long sum = 0;
        for (int i = 0; i < a.length; i++) sum += (long) a[i] * b[i];
        return sum;
    }

    static long clamp(int[] a, int[] b) {
        for (int i = 0; i < a.length; i++) b[i] = Math.max(-100, Math.min(100, a[i]));
        return b[0];
    }

    static long histogram(int[] a, int[] b) {
        for (int value : a) b[(value & 0x7fffffff) % b.length]++;
        return b[0];
    }

    static long heapSort(int[] a, int[] b) {
        for (int i = 0; i < a.length; i++) b[i] = a[i];
        for (int i = b.length / 2; i >= 0; i--) sift(b, i, b.length);
        for (int end = b.length - 1; end > 0; end--) {
            swap(b, 0, end);
            sift(b, 0, end);
        }
        return b[0];
    }

    static long interpret(int[] program, int[] stack) {
        int top = 0;
        long accumulator = 1;
        for (int instruction : program) {
            switch (instruction & 7) {
                case 0 -> stack[top++ % stack.length] = (int) accumulator;
                case 1 -> accumulator += top > 0 ? stack[--top % stack.length] : 0;
                case 2 -> accumulator *= instruction;
                case 3 -> accumulator ^= accumulator >>> 17;
                case 4 -> accumulator = Long.bitCount(accumulator) + instruction;
                case 5 -> accumulator /= instruction | 1;
                default -> accumulator--;
            }
        }
        return accumulator;
    }

    private static void sift(int[] heap, int parent, int size) {
        for (int child; (child = 2 * parent + 1) < size; parent = child) {
            if (child + 1 < size && heap[child + 1] > heap[child]) child++;
            if (heap[parent] >= heap[child]) return;
            swap(heap, parent, child);
        }
    }

    private static void swap(int[] values, int i, int j) {
        int first = values[i];
        values[i] = values[j];
        values[j] = first;
    }
}
