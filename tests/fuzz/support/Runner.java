import java.util.function.ToLongFunction;

/** Runs each test class that is named, and prints its name and a hash of all that it did. */
public final class Runner {
    /** Calls with tame and wild inputs, in turn. Each phase is long enough to have the test compiled again. */
    private static final int[] PHASES = {160, 60, 60, 120};
    private static final int CALLS_PER_ARRAY_SET = 10;

    private Runner() {}

    @SuppressWarnings("unchecked")
    public static void main(String[] names) throws ReflectiveOperationException {
        for (String name : names) {
            System.out.print("@@" + name + ":");
            System.out.flush();
            Object test = Class.forName(name).getDeclaredConstructor().newInstance();
            System.out.println(run((ToLongFunction<Inputs>) test));
        }
    }

    private static long run(ToLongFunction<Inputs> test) {
        Inputs inputs = new Inputs(1);
        long hash = 0;
        for (int phase = 0; phase < PHASES.length; phase++) {
            for (int call = 0; call < PHASES[phase]; call++) {
                inputs.refreshValues(phase % 2 == 1);
                if (call % CALLS_PER_ARRAY_SET == 0) inputs.refreshArrays();
                hash = 31 * hash + outcome(test, inputs) + inputs.hashOfValues();
                if ((call + 1) % CALLS_PER_ARRAY_SET == 0) hash += inputs.hashOfArrays();
            }
        }
        return hash;
    }

    private static long outcome(ToLongFunction<Inputs> test, Inputs inputs) {
        try {
            return test.applyAsLong(inputs);
        } catch (RuntimeException exception) {
            return exception.getClass().getName().hashCode();
        }
    }
}
