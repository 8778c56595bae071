import java.io.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.concurrent.*;
import java.util.zip.*;

/** The JDK's own native libraries: files, compression, sockets on loopback, processes and signals. */
public class Services {
    public static void main(String[] args) throws Exception {
        Path file = Files.createTempFile("services", ".zip");
        Show.value("zip", () -> {
            try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
                zip.putNextEntry(new ZipEntry("entry"));
                zip.write("text ".repeat(1000).getBytes());
            }
            try (ZipFile zip = new ZipFile(file.toFile())) {
                ZipEntry entry = zip.getEntry("entry");
                return entry.getCrc() + " " + zip.getInputStream(entry).readAllBytes().length;
            }
        });
        Show.value("mapped", () -> {
            try (FileChannel channel = FileChannel.open(file)) {
                short[] magic = new short[8];
                channel.map(FileChannel.MapMode.READ_ONLY, 0, 16).asShortBuffer().get(magic);
                return magic[0];
            }
        });
        Files.delete(file);
        Show.value("missing", () -> new FileInputStream("/no/such/file"));

        Show.value("socket", () -> {
            try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                 Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                 Socket accepted = server.accept()) {
                client.getOutputStream().write(42);
                return accepted.getInputStream().read();
            }
        });
        Show.value("broken pipe", () -> {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            return pipe.sink().write(ByteBuffer.allocate(1));
        });
        Show.value("interrupted read", () -> {
            Thread reader = Thread.currentThread();
            CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS).execute(reader::interrupt);
            return Pipe.open().source().read(ByteBuffer.allocate(1));
        });
        Thread.interrupted();
        Show.value("process", () -> new String(new ProcessBuilder("echo", "child").start().getInputStream().readAllBytes()).trim());
        Show.value("signal", () -> {
            CompletableFuture<String> caught = new CompletableFuture<>();
            sun.misc.Signal.handle(new sun.misc.Signal("USR1"), signal -> caught.complete(signal.toString()));
            sun.misc.Signal.raise(new sun.misc.Signal("USR1"));
            return caught.get();
        });
        Show.value("reserved signal", () -> sun.misc.Signal.handle(new sun.misc.Signal("SEGV"), signal -> {}));
    }
}
