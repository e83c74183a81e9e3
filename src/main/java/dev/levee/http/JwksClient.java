package dev.levee.http;

import io.smallrye.jwt.auth.principal.AbstractKeyLocationResolver;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import java.io.IOException;
import java.security.GeneralSecurityException;
import org.jose4j.http.Get;
import org.jose4j.lang.UnresolvableKeyException;

/** Fetches keys from a URL, under SmallRye JWT's settings for proxies and private authorities. */
final class JwksClient extends AbstractKeyLocationResolver {
  private static final int PATIENCE_MILLIS = 5000;

  private final Get get = new Get();
  private final String url;

  JwksClient(JWTAuthContextInfo settings, String url) throws IOException, UnresolvableKeyException {
    super(settings);
    this.url = url;
    get.setConnectTimeout(PATIENCE_MILLIS);
    get.setReadTimeout(PATIENCE_MILLIS);
    get.setRetries(0);
    initializeHttpsJwks(url);
  }

  @Override
  protected Get getHttpGet() {
    return get;
  }

  /** Blocks. */
  KeySet fetch() throws IOException, GeneralSecurityException {
    return KeySet.parse(get.get(url).getBody());
  }
}
