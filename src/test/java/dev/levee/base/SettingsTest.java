package dev.levee.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final Map<String, String> REQUIRED =
      Map.of(
          "LEVEE_MYSQL_URL", "mysql://127.0.0.1/levee",
          "LEVEE_MYSQL_USER", "levee",
          "LEVEE_REDIS_URL", "redis://127.0.0.1",
          "MP_JWT_VERIFY_PUBLICKEY_LOCATION", "key.pem",
          "MP_JWT_VERIFY_ISSUER", "issuer",
          "MP_JWT_VERIFY_AUDIENCES", "levee");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          LEVEE_MYSQL_URL                  | ''                             | mysql://host:3306/database
          LEVEE_MYSQL_URL                  | mysql://root:secret@db/levee   | no credentials
          LEVEE_MYSQL_URL                  | jdbc:mysql://db/levee          | mysql://host:3306/database
          LEVEE_MYSQL_URL                  | mysql://db                     | mysql://host:3306/database
          LEVEE_MYSQL_USER                 | ''                             | account
          LEVEE_MYSQL_TLS                  | yes                            | true or false
          LEVEE_MYSQL_CA                   | pom.xml                        | PEM file
          LEVEE_REDIS_URL                  | ''                             | redis://host:6379
          LEVEE_REDIS_URL                  | redis://:secret@cache:99999    | redis://host:6379
          LEVEE_REDIS_URL                  | redis://user:12/secret@cache   | redis://host:6379
          LEVEE_REDIS_URL                  | redis://:secret@               | redis://host:6379
          LEVEE_REDIS_MODE                 | replica                        | sentinel or cluster
          LEVEE_REDIS_CA                   | no-such-file.pem               | PEM file
          MP_JWT_VERIFY_PUBLICKEY_LOCATION | ''                             | PEM file or JWKS URL
          MP_JWT_VERIFY_ISSUER             | ''                             | the issuer
          MP_JWT_VERIFY_AUDIENCES          | ''                             | the audience
          LEVEE_CORS_ORIGINS               | shop.example                   | https://
          LEVEE_CORS_ORIGINS               | https://shop.example/          | no path
          LEVEE_CACHE_TTL                  | 1s                             | from 2s
          LEVEE_CACHE_MEMORY               | 100T                           | half of the heap
          LEVEE_CACHE_MEMORY               | plenty                         | such as 64M
          LEVEE_DEALS_SLOT                 | 2500ms                         | whole seconds
          LEVEE_DEALS_PER_SLOT             | 0                              | from 1 to
          LEVEE_AUDIT_INTERVAL             | often                          | a duration
          LEVEE_RETENTION                  | 30d                            | 31d
          LEVEE_RETENTION                  | 400                            | 31d
          LEVEE_SWAGGER_UI                 | please                         | true or false
          """)
  void aWrongValueIsRefusedWithItsRemedy(String variable, String value, String remedy) {
    assertThatThrownBy(() -> with(variable, value))
        .hasMessageStartingWith(variable + " is not ")
        .hasMessageContaining(remedy)
        .hasMessageNotContaining("secret");
  }

  @Test
  void settingsThatNeedEachOtherSaySo() {
    assertThatThrownBy(() -> with("LEVEE_REDIS_MODE", "sentinel"))
        .hasMessageStartingWith("LEVEE_REDIS_MASTER is not set");
    assertThatThrownBy(() -> with("LEVEE_REDIS_URL", "redis://a,redis://b"))
        .hasMessageContainingAll("LEVEE_REDIS_MODE", "a list of URLs");
  }

  @Test
  void theDefaultsAreTheManuals() {
    Settings settings = with("LEVEE_CORS_ORIGINS", "https://shop.example, http://127.0.0.1:9000");
    assertThat(settings.mysql.port()).isEqualTo(3306);
    assertThat(settings.mysql.tls()).isFalse();
    assertThat(settings.cacheTtl).isEqualTo(Duration.ofHours(1));
    assertThat(settings.dealsSlot).isEqualTo(Duration.ofHours(2));
    assertThat(settings.dealsPerSlot).isEqualTo(100);
  }

  @ParameterizedTest
  @CsvSource({"shop_db_1, shop_db_1", "[::1], ::1", "db.example., db.example."})
  void aHostMayHaveAnyUsualForm(String written, String host) {
    Settings.Mysql mysql = with("LEVEE_MYSQL_URL", "mysql://" + written + ":33/shop").mysql;
    assertThat(mysql.host()).isEqualTo(host);
    assertThat(mysql).hasToString(written + ":33/shop");
    assertThat(with("LEVEE_REDIS_URL", "redis://me:a+b@" + written + "/2").redisUrls)
        .containsExactly(new ServerUrl("redis", "me:a+b", host, 6379, "/2"));
  }

  @Test
  void aPasswordIsTakenAsItStands() {
    assertThat(with("LEVEE_MYSQL_PASSWORD", "a${b}").mysql.password()).isEqualTo("a${b}");
  }

  private static Settings with(String variable, String value) {
    Map<String, String> environment = new HashMap<>(REQUIRED);
    environment.put(variable, value);
    return new Settings(
        new SmallRyeConfigBuilder()
            .addDefaultInterceptors()
            .withSources(new EnvConfigSource(environment, EnvConfigSource.ORDINAL))
            .build(),
        AssertionError::new);
  }
}
