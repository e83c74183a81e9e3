import { PRODUCTS, prime, readProduct, skewed, warmUp } from '../shop.js';
import { RATE, begin, plan, steady, summarise } from '../timeline.js';

export const options = plan({ browse: steady('browse', RATE) }, 250);

export function setup() {
  warmUp();
  prime(1, PRODUCTS);
  return begin();
}

export const browse = (run) => readProduct(run, `load-${skewed(PRODUCTS)}`);

export const handleSummary = summarise({
  title: 'Avalanche: Redis dies',
  text: 'Shoppers read a cached catalog. Redis is killed, and comes back empty.',
  mysql: { product_queries: 30 },
});
