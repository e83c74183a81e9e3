import { offerDeals, readDeals, warmUp } from '../shop.js';
import { RATE, SECONDS, begin, plan, steady, summarise } from '../timeline.js';

export const options = plan({ browse: steady('browse', RATE) }, 250);

export function setup() {
  const slot = offerDeals();
  warmUp();
  return begin({ slot });
}

export const browse = readDeals;

function boundaries({ start, slot }) {
  const marks = [];
  for (let at = slot - (start % slot); at < SECONDS * 1000; at += slot) marks.push([at / 1000, 'new slot']);
  return marks;
}

export const handleSummary = summarise({
  title: 'Deal rotation',
  text: 'Shoppers read the deal pages while one slot follows another.',
  marks: boundaries,
  mysql: { product_queries: 50 },
});
