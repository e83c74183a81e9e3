// Draws series over time as inline SVG, so that a report needs no script and no network.

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [920, 200, 56, 12, 22, 26];

export const number = (value) =>
  value >= 100 ? String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',') : String(Number(value.toPrecision(2)));

/** Round values from 0 to the first one that reaches `most`, about `count` of them. */
function ticks(most, count) {
  const power = 10 ** Math.floor(Math.log10(most / count));
  const gap = power * [1, 2, 5, 10].find((factor) => power * factor * count >= most);
  return Array.from({ length: Math.ceil(most / gap) + 1 }, (_, index) => index * gap);
}

/** Each line has a name, a colour and one value for each step. The axis reaches at least `least`. */
export function chart(title, { step, steps, marks }, lines, least = 1) {
  const seconds = step * steps;
  const levels = ticks(Math.max(least, ...lines.flatMap((line) => line.values)), 5);
  const x = (second) => (LEFT + (second / seconds) * (WIDTH - LEFT - RIGHT)).toFixed(1);
  const y = (value) => (HEIGHT - BOTTOM - (value / levels[levels.length - 1]) * (HEIGHT - TOP - BOTTOM)).toFixed(1);
  const points = (values) => values.map((value, at) => `${x(at * step)},${y(value)} ${x((at + 1) * step)},${y(value)}`);
  const parts = [
    ...levels.map(
      (level) => `<path class="grid" d="M${LEFT} ${y(level)}H${WIDTH - RIGHT}"/>
        <text x="${LEFT - 8}" y="${y(level)}" dy="4" text-anchor="end">${number(level)}</text>`,
    ),
    ...ticks(seconds, 10)
      .filter((second) => second <= seconds)
      .map((second) => `<text x="${x(second)}" y="${HEIGHT - 6}" text-anchor="middle">${second}s</text>`),
    ...marks.map(
      ([second, label]) => `<path class="mark" d="M${x(second)} 4V${HEIGHT - BOTTOM}"/>
        <text class="mark" x="${x(second)}" dx="5" y="14">${label}</text>`,
    ),
    ...lines.map((line) => `<polyline stroke="${line.colour}" points="${points(line.values).join(' ')}"/>`),
  ];
  const legend = lines.map(
    (line) => `<span><i style="background:${line.colour}"></i>${line.name}, at most ${number(Math.max(...line.values))}</span>`,
  );
  return `<h2>${title} ${legend.join('')}</h2>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">${parts.join('')}</svg>`;
}
