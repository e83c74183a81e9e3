import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import java.util.stream.IntStream;

/**
 * Prints a token for each of the users load-1, load-2 and so on; scripts/token would take minutes.
 * Arguments: private key file, issuer, count.
 */
public final class UserTokens {
  public static void main(String[] args) throws IOException, GeneralSecurityException {
    String pem = Files.readString(Path.of(args[0])).replaceAll("-----.*-----", "");
    PrivateKey key =
        KeyFactory.getInstance("RSA")
            .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem)));
    long now = Instant.now().getEpochSecond();
    String claims =
        """
        {"iss":"%s","aud":"levee","sub":"load-%d","iat":%d,"exp":%d}""";
    IntStream.rangeClosed(1, Integer.parseInt(args[2]))
        .parallel()
        .mapToObj(user -> sign(key, claims.formatted(args[1], user, now, now + 86_400)))
        .forEachOrdered(System.out::println);
  }

  private static String sign(PrivateKey key, String claims) {
    String header = encode("{\"alg\":\"RS256\",\"typ\":\"JWT\"}".getBytes(UTF_8));
    String content = header + "." + encode(claims.getBytes(UTF_8));
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initSign(key);
      signature.update(content.getBytes(UTF_8));
      return content + "." + encode(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("The key cannot sign", e);
    }
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
