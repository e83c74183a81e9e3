// Calls to the shop that load-tests/run has seeded.
import { sleep } from 'k6';
import http from 'k6/http';
import { expect, insist } from './timeline.js';

export const PODS = __ENV.URLS.split(',');
export const PRODUCTS = Number(__ENV.PRODUCTS);

const AUTHORIZED = { Authorization: `Bearer ${__ENV.LEVEE_TOKEN}` };

export const uniform = (count) => 1 + Math.floor(Math.random() * count);
/** The chance of rank n falls as 1/n. */
export const skewed = (count) => Math.floor((count + 1) ** Math.random());
export const anyPod = () => PODS[uniform(PODS.length) - 1];

export const get = (path, pod = anyPod()) => http.get(pod + path);
export const getPrivate = (path) => http.get(anyPod() + path, { headers: AUTHORIZED });

export function send(method, path, body, headers = {}) {
  return http.request(method, anyPod() + path, body && JSON.stringify(body), {
    headers: { ...AUTHORIZED, 'Content-Type': 'application/json', ...headers },
  });
}

export function reserve(lines) {
  const key = { 'Idempotency-Key': crypto.randomUUID() };
  return send('POST', '/v1/reservations', { userId: `load-${uniform(1000)}`, lines }, key);
}

export function readProduct(run, id) {
  expect(run, get(`/v1/products/${id}`), {
    'a product is served, and not stale': (r) =>
      r.status === 200 && r.body.includes(`"${id}"`) && !r.headers['Cache-Status']?.includes('stale'),
  });
}

/** For a setup: ends the test unless the call succeeded. */
export function must(response) {
  insist(response.status >= 200 && response.status < 300, `${response.url} gave ${response.status} ${response.body}`);
  return response;
}

/** Reads the products `first` to `last` on every pod. */
export function prime(first, last) {
  for (let from = first; from <= last; from += 500) {
    const ids = Array.from({ length: Math.min(500, last - from + 1) }, (_, offset) => from + offset);
    PODS.forEach((pod) => http.batch(ids.map((n) => `${pod}/v1/products/load-${n}`)).forEach(must));
  }
}

/** Gives a pod that has just started some seconds to compile, on a few products at the catalog's end. */
export function warmUp() {
  const until = Date.now() + 4000;
  while (Date.now() < until) prime(PRODUCTS - 31, PRODUCTS);
}

/** Offers 300 candidates, and waits for a line-up. Returns the length of a slot in milliseconds. */
export function offerDeals() {
  for (let n = 1; n <= 300; n++) must(send('PUT', `/v1/deals/candidates/load-${n}`, { price: 500 }));
  for (let tries = 0; tries < 30; tries++) {
    const { total, startsAt, endsAt } = must(get('/v1/deals')).json();
    if (total > 0) return Date.parse(endsAt) - Date.parse(startsAt);
    sleep(0.5);
  }
  return insist(false, 'No line-up was drawn within 15 seconds.');
}

export function readDeals(run) {
  const asked = Date.now();
  const response = get(`/v1/deals?size=5&page=${skewed(4)}`);
  const page = response.status === 200 ? response.json() : { items: [] };
  expect(run, response, {
    'a deal page has items': () => page.items.length > 0,
    'a deal page has not ended': () => Date.parse(page.endsAt) > asked,
  });
}
