/** A native thread enters monitors and detaches with them held. */
public class Detached {
    static native void lockAndDetach(Object[] objects);

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        Object once = new Object(), twice = new Object();
        lockAndDetach(new Object[] {once, twice, twice});
        synchronized (once) {
            synchronized (twice) {
                System.out.println("released");
            }
        }
    }
}
