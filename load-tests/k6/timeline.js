// What every scenario shares: its settings, its clock, and a record of each step of the run for the report.
import exec from 'k6/execution';
import { check } from 'k6';
import { Counter, Trend } from 'k6/metrics';

export const SECONDS = Number(__ENV.SECONDS);
export const RATE = Number(__ENV.RATE);
export const THIRD = Math.floor(SECONDS / 3);

const STEP = Math.ceil(SECONDS / 120);
const latency = new Trend('latency', true);
// k6 keeps only totals, so each step has metrics of its own.
const steps = Array.from({ length: Math.floor(SECONDS / STEP) }, (_, step) => ({
  latency: new Trend(`latency_${step}`, true),
  wrong: new Counter(`wrong_${step}`),
}));

/** An executor that calls the exported function `name` at a fixed rate, however slow the answers are. */
export function steady(name, rate, from = 0, seconds = SECONDS) {
  return {
    executor: 'constant-arrival-rate',
    exec: name,
    rate: Math.ceil(rate),
    startTime: `${from}s`,
    duration: `${seconds}s`,
    preAllocatedVUs: Math.ceil(rate / 3),
  };
}

/** k6's options. Every run fails on a wrong answer, a slow p99, or a load that could not be sent. */
export function plan(scenarios, p99, thresholds = {}) {
  return {
    scenarios,
    thresholds: {
      checks: ['rate==1'],
      latency: [`p(99)<${p99}`],
      dropped_iterations: [`count<${Math.ceil((RATE * SECONDS) / 100)}`],
      ...thresholds,
    },
    setupTimeout: '5m',
    batch: 32,
    batchPerHost: 32,
    systemTags: ['status', 'group', 'check', 'scenario'],
    summaryTrendStats: ['count', 'med', 'p(99)', 'max'],
  };
}

/** Ends a setup. load-tests/run times its faults from the line that this logs. */
export function begin(data = {}) {
  const start = Date.now();
  console.log(`start=${start}`);
  return { start, ...data };
}

/** Checks an answer, and records it at the time when it was asked for. */
export function expect(run, response, checks) {
  const right = check(response, checks);
  const { duration } = response.timings;
  const step = steps[Math.floor((Date.now() - duration - run.start) / 1000 / STEP)];
  latency.add(duration);
  step?.latency.add(duration);
  if (!right) step?.wrong.add(1);
  return right;
}

export function insist(condition, problem) {
  if (!condition) exec.test.abort(problem);
}

/**
 * A handleSummary that hands the run to the report. `about` has a title, a text, marks (a function from
 * the setup's data to [second, label] pairs) and `mysql`, the most that MySQL may be asked in one second.
 */
export function summarise({ marks = () => [], ...about }) {
  return ({ metrics, setup_data: run, root_group: { checks } }) => {
    if (!run) return {};
    const summary = { ...about, start: run.start, step: STEP, steps: steps.length, marks: marks(run), metrics, checks };
    return { [__ENV.SUMMARY]: JSON.stringify(summary) };
  };
}
