/**
 * Runs each program that is named. For each it writes a line to standard error, where a VM's warnings go too: its
 * name, a hash of all that it did, how many calls threw, and then what it made of transcendental functions.
 */
public final class Runner {
    /** Each letter is the mood of a few calls on one set of arrays. A plan warms a program up and breaks its profile. */
    private static final String[] PLANS = {"TTTTVVVVVVVWWWWWWWVV", "VVVVVVVVVVVVWWWWWWVV", "TTTTWWWWWWWVVVVVVVVV"};
    private static final int CALLS_PER_MOOD = 4;

    private final Program program;
    private final Inputs inputs;
    private long hash;
    private int thrown;
    private long inexactHash;
    private final StringBuilder samples = new StringBuilder();

    private Runner(Program program, int seed) {
        this.program = program;
        this.inputs = new Inputs(seed);
    }

    public static void main(String[] names) throws ReflectiveOperationException {
        for (String name : names) {
            int seed = Integer.parseInt(name.substring(1).split("_")[0]);
            Runner runner = new Runner((Program) Library.UNSAFE.allocateInstance(Class.forName(name)), seed);
            for (char mood : PLANS[seed % PLANS.length].toCharArray()) runner.play(Inputs.Mood.values()["TVW".indexOf(mood)]);
            System.err.println(new StringBuilder("@").append(name).append(' ').append(runner.hash).append(' ')
                    .append(runner.thrown).append(' ').append(runner.inexactHash).append(runner.samples));
        }
    }

    private void play(Inputs.Mood mood) {
        inputs.refreshArrays(mood);
        for (int call = 0; call < CALLS_PER_MOOD; call++) {
            inputs.refreshValues();
            hash = 31 * hash + outcome() + inputs.hashOfValues();
            if (inputs.isInexact) noteInexact(call);
        }
        hash += inputs.hashOfArrays();
    }

    private void noteInexact(int call) {
        inexactHash = 31 * inexactHash + inputs.hashOfInexact();
        samples.append(' ').append(Double.doubleToLongBits(inputs.close[2 + call * (int) (hash & 7)]));
        inputs.rough = 0;
    }

    private long outcome() {
        try {
            return program.run(inputs);
        } catch (RuntimeException | LinkageError exception) {
            thrown++;
            // Such a message holds values from the program.
            boolean tells = exception instanceof IndexOutOfBoundsException || exception instanceof NegativeArraySizeException;
            return exception.getClass().getName().hashCode() + (tells ? String.valueOf(exception.getMessage()).hashCode() : 0);
        }
    }
}
