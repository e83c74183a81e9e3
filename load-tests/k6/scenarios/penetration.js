import { get, prime, readProduct, skewed, uniform, warmUp } from '../shop.js';
import { RATE, THIRD, begin, expect, plan, steady, summarise } from '../timeline.js';

const POPULAR = 1000;

export const options = plan({ browse: steady('browse', RATE / 5), flood: steady('flood', RATE, THIRD, THIRD) }, 250);

export function setup() {
  warmUp();
  prime(1, POPULAR);
  return begin();
}

export const browse = (run) => readProduct(run, `load-${skewed(POPULAR)}`);

export function flood(run) {
  expect(run, get(`/v1/products/load-x${uniform(2 ** 48)}`), { 'an unknown id gives 404': (r) => r.status === 404 });
}

export const handleSummary = summarise({
  title: 'Penetration: ids that do not exist',
  text: 'Shoppers browse while a flood asks for ids that do not exist, each of them once.',
  marks: () => [[THIRD, 'the flood starts'], [2 * THIRD, 'the flood ends']],
  mysql: { product_queries: 30 },
});
