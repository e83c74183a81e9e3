// The pod gives running totals. Rates and their history exist only in this page.
const STATE_MILLIS = 1000;
const DEAL_MILLIS = 2500;
const PATIENCE_MILLIS = 4000;
const SHORTEST_SECONDS = 30;
const LONGEST_SECONDS = 300;
const QUIET = "#93a4b7";
const GRID = { stroke: "#273443", width: 1 };

// The lane "console" is in none of these: it is this page's own.
const READS = ["loads", "lists", "queries"];
const UPKEEP = ["log", "chores", "audit"];
const TIERS = ["local", "filter", "redis", "mysql", "stale"];

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const element = (id) => document.getElementById(id);
const write = (id, text) => (element(id).textContent = text);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Areas stacked in the given order, and lines over them. Each is [label, colour]. */
function plot(id, height, areas, lines = []) {
  const box = element(id);
  const samples = [];
  // Drawn from the top of the stack down, so that each area covers the foot of the one before.
  const order = [...areas.keys()].reverse().concat(lines.map((_, i) => areas.length + i));
  const series = order.map((place) => {
    const [label, colour] = [...areas, ...lines][place];
    const look = place < areas.length ? { fill: colour, width: 0 } : { width: 2 };
    const value = (_plot, _stacked, _series, index) => {
      const rate = samples.at(index ?? -1)?.rates?.[place];
      return rate === undefined ? "–" : whole.format(rate);
    };
    return { label, stroke: colour, points: { show: false }, value, ...look };
  });
  const axis = { stroke: QUIET, grid: GRID, ticks: GRID };
  const clock = (_plot, ticks) => ticks.map((time) => new Date(time * 1000).toLocaleTimeString("en-GB"));
  const chart = new uPlot(
    {
      width: box.clientWidth,
      height,
      series: [{}, ...series],
      cursor: { drag: { x: false }, y: false, points: { show: false } },
      scales: {
        x: { range: (_plot, first, last) => [Math.min(first, last - SHORTEST_SECONDS), last] },
        y: { range: (_plot, _least, most) => [0, Math.max(10, most * 1.08)] },
      },
      axes: [
        { ...axis, size: 30, space: 90, values: clock },
        { ...axis, values: (_plot, ticks) => ticks.map(compact.format) },
      ],
    },
    [[], ...series.map(() => [])],
    box,
  );
  new ResizeObserver(() => chart.setSize({ width: box.clientWidth, height })).observe(box);

  const level = (rates, place) => (place < areas.length ? sum(rates.slice(0, place + 1)) : rates[place]);
  /** No rates leaves a gap. */
  return (time, rates) => {
    samples.push({ time, rates });
    while (samples[0].time < time - LONGEST_SECONDS) samples.shift();
    chart.setData([
      samples.map((sample) => sample.time),
      ...order.map((place) => samples.map((sample) => (sample.rates ? level(sample.rates, place) : null))),
    ]);
  };
}

const plotTiers = plot(
  "tiers",
  330,
  [["memory", "#2f7fc1"], ["id filter", "#8a6fd6"], ["Redis", "#36b39a"], ["MySQL", "#f0913a"], ["stale copy", "#e5534b"]],
  [["MySQL's queries", "#ffffff"]],
);
const plotLanes = plot("lanes", 170, [["upkeep", "#566779"], ["writes", "#d16ba5"], ["reads", "#f0913a"]]);

function showRates(before, now) {
  const time = now.time / 1000;
  const seconds = (now.time - before.time) / 1000;
  const rate = (group, names) => sum(names.map((name) => now[group][name] - before[group][name])) / seconds;
  const answers = TIERS.map((tier) => rate("answers", [tier]));
  const lanes = [UPKEEP, ["writes"], READS].map((names) => rate("mysql", names));
  if (seconds <= 0) return;
  // Totals that fall belong to a pod that has started again.
  if ([...answers, ...lanes].some((each) => each < 0)) {
    plotTiers(time);
    plotLanes(time);
    return;
  }
  plotTiers(time, [...answers, sum(lanes)]);
  plotLanes(time, lanes);
  const total = sum(answers);
  write("answers", whole.format(total));
  write("shielded", total ? `${(100 * (1 - rate("answers", ["mysql"]) / total)).toFixed(1)}%` : "–");
  write("queries", whole.format(rate("mysql", READS)));
  write("reservations", whole.format(rate("reservations", ["granted"])));
  write("failures", whole.format(rate("responses", ["5xx"])));
}

function badge(text, mood) {
  return Object.assign(document.createElement("span"), { className: `badge ${mood}`, textContent: text });
}

/** Cells are appended as text or as nodes, never as markup: a product's name is anyone's to write. */
function fill(id, rows) {
  element(id).replaceChildren();
  for (const cells of rows) {
    const row = element(id).insertRow();
    cells.forEach((cell) => row.insertCell().append(cell));
  }
}

function showPod(state) {
  const good = (isGood, otherwise = "bad") => (isGood ? "good" : otherwise);
  const { lease, log, redis, audit } = state;
  write("pod", `pod ${state.member} · epoch ${state.epoch}`);
  fill("health", [
    ["Lease", badge(lease.held ? "held" : "lost", good(lease.held))],
    ["Change log", badge(`at ${whole.format(log.applied)}, ${whole.format(log.lag)} behind`, good(!log.lag, "warn"))],
    ["Redis", badge(redis.up ? "up" : "down", good(redis.up))],
    ...Object.entries(state.breakers).map(([lane, is]) => [`Breaker: ${lane}`, badge(is, good(is === "closed"))]),
    ...Object.entries(state.filters).map(([kind, { state: is, ids }]) => [
      `Filter: ${kind}`,
      badge(is === "ready" ? `${whole.format(ids)} ids` : is, good(is === "ready", "warn")),
    ]),
    ["Audit", badge(`${audit.mismatches} wrong of ${whole.format(audit.checked)}`, good(!audit.mismatches))],
  ]);
  element("problem").hidden = !lease.problem;
  write("problem", lease.problem ?? "");
  write("pod-count", state.members.length);
  fill(
    "pods",
    state.members.map(({ id, marked }) => [
      id === state.member ? `${id} (this one)` : `${id}`,
      badge(marked ? "silent" : "live", good(!marked)),
    ]),
  );
}

function money(minorUnits, currency) {
  // Plain SQL can store a currency that is no code.
  if (!/^[A-Z]{3}$/i.test(currency)) return `${minorUnits} ${currency}`;
  const format = new Intl.NumberFormat("en", { style: "currency", currency });
  return format.format(minorUnits / 10 ** format.resolvedOptions().maximumFractionDigits);
}

function showDeal(deal) {
  write("deal-clock", `until ${new Date(deal.endsAt).toLocaleTimeString("en-GB")}`);
  const summary = `${whole.format(deal.total)} on offer, ${whole.format(deal.sold)} units sold`;
  write("deal-summary", deal.total ? summary : "This slot has no offers.");
  fill(
    "deal",
    deal.items.map(({ name, price, currency, sold, quantity }) => [
      name,
      money(price, currency),
      quantity === null
        ? badge(`${whole.format(sold)} sold`, "")
        : badge(`${whole.format(sold)} of ${whole.format(quantity)}`, sold >= quantity ? "warn" : ""),
    ]),
  );
}

function showLink(isLive) {
  Object.assign(element("link"), {
    className: `badge ${isLive ? "good" : "bad"}`,
    textContent: isLive ? "live" : "the pod does not answer",
  });
  document.body.classList.toggle("lost", !isLive);
}

/** Gives null for no answer. */
async function ask(what) {
  try {
    const response = await fetch(`/q/console/${what}`, { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

async function every(millis, step) {
  for (;;) {
    await step();
    await new Promise((resolve) => setTimeout(resolve, millis));
  }
}

let last = null;
every(STATE_MILLIS, async () => {
  const state = await ask("state");
  showLink(state !== null);
  if (!state) return;
  showPod(state);
  if (last) showRates(last, state);
  last = state;
});

every(DEAL_MILLIS, async () => {
  if (document.hidden) return;
  const deal = await ask("deal");
  if (deal) showDeal(deal);
  else write("deal-summary", "The deal cannot be read just now.");
});
