import exec from 'k6/execution';
import * as shop from '../shop.js';
import { RATE, THIRD, begin, expect, plan, summarise } from '../timeline.js';

const { PODS, PRODUCTS, get, getPrivate, send, skewed, uniform } = shop;

/** Rises from a fifth of `peak` to all of it, and falls again. */
function day(name, peak) {
  const perMinute = (share) => Math.ceil(peak * share * 60);
  return {
    executor: 'ramping-arrival-rate',
    exec: name,
    timeUnit: '1m',
    startRate: perMinute(0.2),
    stages: [0.6, 1, 0.2].map((share) => ({ target: perMinute(share), duration: `${THIRD}s` })),
    preAllocatedVUs: Math.ceil(peak / 3) + 10,
  };
}

export const options = plan({ browse: day('browse', RATE), buy: day('buy', RATE / 50), reprice: day('reprice', RATE / 200) }, 500);

export function setup() {
  shop.offerDeals();
  shop.warmUp();
  return begin();
}

const ok = (run, what, response) => expect(run, response, { [`${what} gives 200`]: (r) => r.status === 200 });

export function browse(run) {
  const dice = uniform(100);
  if (dice <= 60) shop.readProduct(run, `load-${skewed(PRODUCTS)}`);
  else if (dice <= 75) ok(run, 'a stock read', get(`/v1/inventory/load-${skewed(PRODUCTS)}`));
  else if (dice <= 85) ok(run, 'a category page', get(`/v1/products?limit=20&category=load-${skewed(PRODUCTS / 100)}`));
  else if (dice <= 95) shop.readDeals(run);
  else ok(run, 'a user read', getPrivate(`/v1/users/load-${uniform(1000)}`));
}

export function buy(run) {
  const lines = Array.from({ length: skewed(20) }, () => ({ productId: `load-${skewed(PRODUCTS)}`, quantity: uniform(3) }));
  const held = shop.reserve(lines);
  if (!expect(run, held, { 'a cart is held': (r) => r.status === 201 })) return;
  for (const step of uniform(5) === 1 ? ['cancel'] : ['confirm', 'fulfill']) {
    ok(run, step, send('POST', `/v1/reservations/${held.json().id}/${step}`));
  }
}

export function reprice(run) {
  // Each iteration has a product of its own, so no other write can come between.
  const path = `/v1/products/load-${1 + (exec.scenario.iterationInTest % PRODUCTS)}`;
  const price = 1000 + uniform(9000);
  ok(run, 'a price change', send('PATCH', path, { price }, { 'Content-Type': 'application/merge-patch+json' }));
  for (const pod of PODS) {
    expect(run, get(path, pod), { 'every pod has the new price at once': (r) => r.status === 200 && r.json().price === price });
  }
}

export const handleSummary = summarise({
  title: 'A shop day',
  text: 'From a cold cache, shoppers browse and buy while prices change. Traffic rises to a peak and falls again.',
  marks: () => [[2 * THIRD, 'the peak']],
  mysql: { product_queries: RATE / 2 },
});
