package lustreguard.publish;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import lustreguard.text.Text;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/**
 * The certificate authorities of this node: its system's, and its own Java's if the agent runs on
 * that. The bundled Java has none.
 */
final class NodeTrust {
  /** Where Debian and Ubuntu, Red Hat's kin and Azure Linux, and SUSE keep theirs. */
  private static final List<String> BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem");

  private NodeTrust() {}

  /** SSL_CERT_FILE takes the system's place, as it does for OpenSSL. */
  static Optional<Path> bundle() {
    return Optional.ofNullable(System.getenv("SSL_CERT_FILE"))
        .filter(name -> !name.isEmpty())
        .map(Path::of)
        .or(() -> BUNDLES.stream().map(Path::of).filter(Files::exists).findFirst());
  }

  static void apply(Optional<Path> bundle, OkHttpClient.Builder client) throws IOException {
    try {
      Set<Certificate> authorities = new HashSet<>(List.of(managerOf(null).getAcceptedIssuers()));
      if (bundle.isPresent()) {
        authorities.addAll(read(bundle.get()));
      }
      if (authorities.isEmpty()) {
        throw new IOException("this node has no certificate authorities: install ca-certificates");
      }
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      for (Certificate authority : authorities) {
        store.setCertificateEntry(Integer.toString(store.size()), authority);
      }
      X509TrustManager manager = managerOf(store);
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(null, new TrustManager[] {manager}, null);
      client.sslSocketFactory(tls.getSocketFactory(), manager);
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot set up TLS: " + Text.reason(e), e);
    }
  }

  private static List<Certificate> read(Path bundle) throws IOException {
    try {
      return List.copyOf(
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(Files.readAllBytes(bundle))));
    } catch (CertificateException e) {
      throw new IOException(bundle + " is not a list of certificates: " + Text.reason(e), e);
    }
  }

  /** Java's own, without a store. */
  private static X509TrustManager managerOf(@Nullable KeyStore store)
      throws GeneralSecurityException {
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }
}
