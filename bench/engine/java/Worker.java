package fathom.bench;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.invoke.MethodHandle;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs one operation on whichever JVM it is started on, as `fathom bench` asks.
 *
 * <p>Its arguments are those of {@link Step#of}. It prints "reply KIND", and then answers each line "MODE SIZE
 * COUNT" with "reply NANOSECONDS CHECKSUM". After a failure it prints "error WHY".
 */
public final class Worker {
    private static Step step;

    /** Not known to be zero, so a dependence through it stays. */
    static long zero;

    /** Initialized after the step is chosen, so that the handle is a constant to the compiler. */
    private static final class Loops {
        private static final MethodHandle STEP = step.handle();
        private static final boolean IS_FLOATING = STEP.type().returnType() == double.class;

        static long throughput(Data data, int count) throws Throwable {
            long sum = 0;
            double floatingSum = 0;
            for (int i = 0; i < count; i++) {
                if (IS_FLOATING) {
                    floatingSum += (double) STEP.invokeExact(data, i, -0.0);
                } else {
                    sum += (long) STEP.invokeExact(data, i, 0L);
                }
            }
            // Implementations of the elementary functions may differ in the last bit.
            return sum + Float.floatToIntBits((float) floatingSum);
        }

        static long latency(Data data, int count) throws Throwable {
            long mask = zero;
            double factor = zero;
            long last = 0;
            double floatingLast = 0;
            for (int i = 0; i < count; i++) {
                if (IS_FLOATING) {
                    floatingLast = (double) STEP.invokeExact(data, i, floatingLast * factor);
                } else {
                    last = (long) STEP.invokeExact(data, i, last & mask);
                }
            }
            return last + Float.floatToIntBits((float) floatingLast);
        }
    }

    private Worker() {}

    public static void main(String[] args) {
        PrintStream replies = System.out;
        System.setOut(System.err);
        try {
            step = Step.of(args[0], args[1], args[2], args[3]);
            replies.println("reply ".concat(step.kind().name()));
            serve(replies);
        } catch (Throwable failure) {
            replies.println("error ".concat(failure.toString().replace('\n', ' ')));
        }
    }

    private static void serve(PrintStream replies) throws Throwable {
        Map<Integer, Data> inputs = new HashMap<>();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] words = line.split(" ");
            int size = Integer.parseInt(words[1]);
            int count = Integer.parseInt(words[2]);
            // A check starts from inputs that no earlier run has changed.
            if (!inputs.containsKey(size) || words[0].equals("check")) {
                inputs.put(size, new Data(size));
                Step.reset();
            }
            Data data = inputs.get(size);
            boolean isLatency = words[0].equals("latency");
            long start = System.nanoTime();
            long checksum = 0;
            for (; count > 0; count -= Data.VALUES) {
                int steps = Math.min(count, Data.VALUES);
                checksum += isLatency ? Loops.latency(data, steps) : Loops.throughput(data, steps);
            }
            long elapsed = System.nanoTime() - start;
            replies.println(new StringBuilder("reply ").append(elapsed).append(' ').append(checksum));
        }
    }
}
