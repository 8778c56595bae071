import java.io.IOException;
import java.net.*;
import java.net.http.*;
import java.util.stream.IntStream;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.servlet.*;

/** Serves a servlet with Jetty on loopback, and asks it from several threads. */
public class Serve {
    public static void main(String[] args) throws Exception {
        System.setProperty("org.eclipse.jetty.LEVEL", "WARN");
        System.setProperty("org.eclipse.jetty.util.log.announce", "false");
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        ServletContextHandler context = new ServletContextHandler(server, "/");
        context.addServlet(new ServletHolder(new HttpServlet() {
            @Override
            protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
                String body = new String(request.getInputStream().readAllBytes());
                response.getWriter().print(new StringBuilder(body).reverse().toString().repeat(Integer.parseInt(request.getParameter("times"))));
            }
        }), "/reverse");
        server.start();

        String address = "http://127.0.0.1:" + ((ServerConnector) server.getConnectors()[0]).getLocalPort() + "/reverse?times=";
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY).build();
        long checksum = IntStream.range(0, 1000).parallel().mapToLong(i -> {
            HttpRequest request = HttpRequest.newBuilder(URI.create(address + i)).POST(HttpRequest.BodyPublishers.ofString("request " + i)).build();
            return client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body().hashCode();
        }).sum();
        System.out.println(checksum);
        server.stop();
    }
}
