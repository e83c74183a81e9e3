import { prime, readProduct, uniform, warmUp } from '../shop.js';
import { RATE, SECONDS, begin, plan, steady, summarise } from '../timeline.js';

const CACHED = 2000;

export const options = plan({ browse: steady('browse', RATE) }, 250);

export function setup() {
  warmUp();
  const cachedAt = Date.now();
  prime(1, CACHED);
  return begin({ cachedAt });
}

export const browse = (run) => readProduct(run, `load-${uniform(CACHED)}`);

export const handleSummary = summarise({
  title: 'Avalanche: mass expiry',
  text: `${CACHED} products are cached at one moment, with a TTL of half the run, and then read evenly.`,
  marks: (run) => [[(run.cachedAt - run.start) / 1000 + Math.floor(SECONDS / 2), 'the TTL ends']],
  mysql: { product_queries: RATE / 2 },
});
