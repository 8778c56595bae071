import jakarta.servlet.http.*;
import java.io.*;
import java.net.*;
import java.security.KeyStore;
import java.util.logging.*;
import javax.net.ssl.*;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.net.SSLHostConfig;

/** Serves a servlet with Tomcat over TLS on loopback, with a certificate that it makes, and asks it. */
public class Secure {
    public static void main(String[] args) throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        File keys = new File("keys.p12").getAbsoluteFile();
        new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "RSA", "-dname", "CN=test",
                "-ext", "san=ip:127.0.0.1", "-keystore", keys.getPath(), "-storepass", "changeit").start().waitFor();
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        Connector connector = tomcat.getConnector();
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("SSLEnabled", "true");
        SSLHostConfig host = new SSLHostConfig();
        host.getCertificates(true).iterator().next().setCertificateKeystoreFile(keys.getPath());
        connector.addSslHostConfig(host);
        Tomcat.addServlet(tomcat.addContext("", null), "count", new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                for (int i = Integer.parseInt(request.getQueryString()); i > 0; i--) response.getWriter().println(i);
            }
        }).addMapping("/");
        tomcat.start();

        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(keys, "changeit".toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        HttpsURLConnection.setDefaultSSLSocketFactory(context.getSocketFactory());
        long checksum = 0;
        for (int i = 0; i < 300; i++) {
            URLConnection connection = new URL("https://127.0.0.1:" + connector.getLocalPort() + "/?" + i * 20).openConnection(Proxy.NO_PROXY);
            if (i % 10 == 0) connection.setRequestProperty("Connection", "close");
            checksum += new String(connection.getInputStream().readAllBytes()).hashCode();
        }
        System.out.println(checksum);
        tomcat.stop();
    }
}
