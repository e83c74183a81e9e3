// Joins a scenario's summary with MySQL's counters and the faults, holds MySQL's load to the scenario's
// limit, and writes the HTML report. It is a k6 run of its own, since a script reads files only as it starts.
import exec from 'k6/execution';
import { Gauge } from 'k6/metrics';
import { chart, number } from './chart.js';

const [BLUE, GREY, RED] = ['#1f6fb2', '#8d979f', '#c0261c'];

const run = JSON.parse(open(__ENV.SUMMARY));
const style = open('./style.css');
/** Lines of tab-separated cells, whose first is a time, which becomes seconds into the run. */
const timed = (file) =>
  open(file)
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'))
    .map(([time, ...cells]) => [(time - run.start) / 1000, ...cells]);
const samples = timed(__ENV.SAMPLES);
const timeline = { ...run, marks: [...run.marks, ...timed(__ENV.FAULTS)] };

const eachStep = (value) => Array.from({ length: run.steps }, (_, step) => value(step));
const recorded = (metric, figure) => eachStep((step) => run.metrics[`${metric}_${step}`]?.values[figure] ?? 0);
const perSecond = (counts) => counts.map((count) => count / run.step);

/** A counter's value at a time between two samples. */
function counterAt(column, second) {
  const next = samples.findIndex(([time]) => time >= second);
  if (next <= 0) return Number(samples[next < 0 ? samples.length - 1 : 0][column]);
  const [before, after] = [samples[next - 1], samples[next]];
  return Number(before[column]) + ((after[column] - before[column]) * (second - before[0])) / (after[0] - before[0]);
}

const counted = (column) =>
  perSecond(eachStep((step) => counterAt(column, (step + 1) * run.step) - counterAt(column, step * run.step)));
const mysql = samples.length ? { statements: counted(1), product_queries: counted(2) } : null;
const limits = Object.entries(mysql ? run.mysql : {}).map(([name, most]) => ({ name, most, peak: new Gauge(`peak_${name}`) }));

export const options = {
  thresholds: Object.fromEntries(limits.map(({ name, most }) => [`peak_${name}`, [`value<=${most}`]])),
};

export default function () {
  // The exit status of this run speaks for both.
  if (verdicts(run.metrics).some(([passed]) => !passed)) exec.test.fail();
  limits.forEach(({ name, peak }) => peak.add(Math.round(Math.max(...mysql[name]))));
}

/** [passed, what, figure] for each threshold and each check. */
function verdicts(metrics) {
  const thresholds = Object.entries(metrics).flatMap(([name, { thresholds = {}, values }]) =>
    Object.entries(thresholds).map(([rule, { ok }]) => {
      const figure = values[rule.split(/[<=>]/)[0]];
      return [ok, `${name}: ${rule}`, name === 'checks' ? `${values.fails} failed` : number(figure)];
    }),
  );
  const checks = run.checks.map(({ name, passes, fails }) => [fails === 0, name, `${number(passes)} of ${number(passes + fails)}`]);
  return [...thresholds.sort((a, b) => a[1].localeCompare(b[1])), ...checks];
}

function charts() {
  const answers = perSecond(recorded('latency', 'count'));
  const requests = chart('Requests a second', timeline, [
    { name: 'all', colour: BLUE, values: answers },
    { name: 'wrong answers', colour: RED, values: perSecond(recorded('wrong', 'count')) },
  ]);
  const latency = chart('Latency in ms', timeline, [
    { name: 'p99', colour: GREY, values: recorded('latency', 'p(99)') },
    { name: 'median', colour: BLUE, values: recorded('latency', 'med') },
  ]);
  if (!mysql) return `${requests}${latency}<p>MySQL's queries were not counted: that needs --mysql.</p>`;
  const queries = [
    { name: 'all statements', colour: GREY, values: mysql.statements },
    { name: 'queries for products', colour: BLUE, values: mysql.product_queries },
  ];
  // On the scale of the requests, so that the two can be compared at a glance.
  return requests + latency + chart("MySQL's queries a second", timeline, queries, Math.max(...answers));
}

export function handleSummary({ metrics }) {
  const results = verdicts({ ...run.metrics, ...metrics });
  const word = (passed) => (passed ? 'passed' : 'failed');
  const outcome = word(results.every(([passed]) => passed));
  const total = (name) => number(Math.round(mysql[name].reduce((sum, rate) => sum + rate * run.step, 0)));
  const totals =
    `${number(run.metrics.latency?.values.count ?? 0)} requests` +
    (mysql ? ` cost MySQL ${total('statements')} statements, ${total('product_queries')} of them queries for products` : '');
  const rows = results.map(([passed, what, figure]) => {
    return `<tr><td class="${word(passed)}">${word(passed)}</td><td>${what.replace(/</g, '&lt;')}</td><td>${figure}</td></tr>`;
  });
  const lines = results.map(([passed, what, figure]) => `  ${word(passed)}  ${what} (${figure})\n`);
  return {
    stdout: `${run.title}: ${outcome}. ${totals}.\n${lines.join('')}  ${__ENV.REPORT}\n`,
    [__ENV.REPORT]: `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${run.title}</title><style>${style}</style>
<h1>${run.title}: <span class="${outcome}">${outcome}</span></h1>
<p>${run.text}</p>
<p>${__ENV.SUBJECT}, ${new Date(run.start).toISOString().slice(0, 16).replace('T', ' ')} UTC. ${totals}.</p>
${charts()}
<h2>Thresholds and checks</h2><table>${rows.join('')}</table>
</html>`,
  };
}
