package dev.levee.baseline;

import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.codec.CompositeCodec;
import org.redisson.config.Config;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.stereotype.Component;

/**
 * A Redis hash with a copy in the memory of each pod, invalidated by publish and subscribe. The
 * copy is unbounded and keyed by the id itself, which spares a hit all bookkeeping and hashing.
 */
@Component
@ConditionalOnProperty(name = "baseline.cache", havingValue = "redisson")
class RedissonCache implements ProductCache, DisposableBean {
  private final RedissonClient client;
  private final RLocalCachedMap<String, byte[]> products;

  RedissonCache(@Value("${spring.data.redis.url}") String url) {
    Config config = new Config();
    config.useSingleServer().setAddress(url);
    client = Redisson.create(config);
    products =
        client.getLocalCachedMap(
            LocalCachedMapOptions.<String, byte[]>name("baseline:products")
                .codec(new CompositeCodec(StringCodec.INSTANCE, ByteArrayCodec.INSTANCE))
                .useObjectAsCacheKey(true)
                .syncStrategy(LocalCachedMapOptions.SyncStrategy.INVALIDATE)
                .reconnectionStrategy(LocalCachedMapOptions.ReconnectionStrategy.CLEAR));
  }

  @Override
  public byte @Nullable [] get(String id) {
    return products.get(id);
  }

  @Override
  public void put(String id, byte[] json) {
    products.fastPutIfAbsent(id, json);
  }

  @Override
  public void evict(String id) {
    products.fastRemove(id);
  }

  @Override
  public void destroy() {
    client.shutdown();
  }
}
