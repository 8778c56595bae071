/** A generated program. Its class is named T, then its seed, then perhaps an underscore and more. */
interface Program {
    long run(Inputs in);
}
