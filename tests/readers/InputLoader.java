import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;

/** Holds one fuzzed class, and copies of the classes on the class path that it names, to share their package. */
final class InputLoader extends ClassLoader {
    private static final Map<String, byte[]> FILES = new HashMap<>();

    InputLoader() {
        super(null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] file = FILES.get(name);
        if (file == null) {
            try (InputStream stream = InputLoader.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
                if (stream == null) throw new ClassNotFoundException(name);
                FILES.put(name, file = stream.readAllBytes());
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
        return defineClass(name, file, 0, file.length);
    }
}
