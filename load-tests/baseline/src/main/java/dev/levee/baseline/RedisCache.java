package dev.levee.baseline;

import io.lettuce.core.ClientOptions.DisconnectedBehavior;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.stereotype.Component;

/** Cache-aside on Redis. While Redis is down, every read is a miss and goes to MySQL. */
@Component
@ConditionalOnProperty(name = "baseline.cache", havingValue = "aside")
class RedisCache implements ProductCache {
  private static final Logger LOG = LoggerFactory.getLogger(RedisCache.class);
  private static final String PREFIX = "baseline:product:";

  private final RedisTemplate<String, byte[]> redis = new RedisTemplate<>();
  private final Duration ttl;

  RedisCache(RedisConnectionFactory connections, @Value("${baseline.ttl}") Duration ttl) {
    this.ttl = ttl;
    redis.setConnectionFactory(connections);
    redis.setKeySerializer(RedisSerializer.string());
    redis.setValueSerializer(RedisSerializer.byteArray());
    redis.afterPropertiesSet();
  }

  @Bean
  static LettuceClientOptionsBuilderCustomizer failAtOnceWhileDisconnected() {
    return options -> options.disconnectedBehavior(DisconnectedBehavior.REJECT_COMMANDS);
  }

  @Override
  public byte @Nullable [] get(String id) {
    try {
      return redis.opsForValue().get(PREFIX + id);
    } catch (DataAccessException e) {
      LOG.debug("Redis did not answer", e);
      return null;
    }
  }

  @Override
  public void put(String id, byte[] json) {
    try {
      redis.opsForValue().set(PREFIX + id, json, ttl);
    } catch (DataAccessException e) {
      LOG.debug("Redis did not store a product", e);
    }
  }

  @Override
  public void evict(String id) {
    redis.delete(PREFIX + id);
  }
}
