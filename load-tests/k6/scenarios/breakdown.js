import { prime, readProduct, warmUp } from '../shop.js';
import { RATE, begin, plan, steady, summarise } from '../timeline.js';

export const options = plan({ crowd: steady('crowd', RATE) }, 100);

export function setup() {
  warmUp();
  prime(1, 1);
  return begin();
}

export const crowd = (run) => readProduct(run, 'load-1');

export const handleSummary = summarise({
  title: 'Breakdown: one hot key expires',
  text: 'Everybody reads one product, whose TTL is two seconds. For a while MySQL stalls for 150 ms in every 200.',
  mysql: { product_queries: 30 },
});
