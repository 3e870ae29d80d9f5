// The shape of a breast's outline, for drawing it. Measuring it is the server's work.

const add = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1]];
const scaled = (a, times) => [a[0] * times, a[1] * times];
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The natural cubic spline with a uniform parameter, as a Bézier curve for each span. */
export function spans(points) {
  const last = points.length - 1;
  const [upper, slopes] = [[], []];
  for (let i = 0; i <= last; i++) { // The tridiagonal system for the slopes, by Thomas's method.
    const rise = scaled(add(points[Math.min(i + 1, last)], points[Math.max(i - 1, 0)], -1), 3);
    upper[i] = 1 / ((i % last ? 4 : 2) - (upper[i - 1] ?? 0));
    slopes[i] = scaled(add(rise, slopes[i - 1] ?? [0, 0], -1), upper[i]);
  }
  for (let i = last - 1; i >= 0; i--) slopes[i] = add(slopes[i], slopes[i + 1], -upper[i]);
  return points.slice(1).map((end, i) => [points[i], add(points[i], slopes[i], 1 / 3), add(end, slopes[i + 1], -1 / 3), end]);
}

function along(span, t) {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t ** 2 * (1 - t), t ** 3];
  return span.reduce((sum, point, i) => add(sum, point, weights[i]), [0, 0]);
}

const halved = (curves) => [curves[0][0], ...curves.flatMap((span) => [along(span, 0.5), span[3]])];

/** The same outline with a point added between each two. */
export const finer = (points) => halved(spans(points));

export function bottom(points) {
  const samples = spans(points).flatMap((span) => Array.from({ length: 17 }, (_, n) => along(span, n / 16)));
  return samples.reduce((a, b) => (b[1] > a[1] ? b : a));
}

/** Nine points, from the outer end, through four clicks in any order and level at the lowest point. */
export function fromSketch(clicks, lowest, outwards) {
  const top = Math.min(...clicks.map(([, y]) => y));
  const bearing = ([x, y]) => Math.atan2(outwards * (x - lowest[0]), y - top);
  const knots = [...clicks, lowest].sort((a, b) => bearing(b) - bearing(a));
  const unit = (from, to) => scaled(add(to, from, -1), 1 / (distance(from, to) || 1));
  const chords = knots.slice(1).map((knot, i) => unit(knots[i], knot));
  const headings = knots.map((knot, i) => {
    if (knot === lowest) return [-outwards, 0];
    return unit([0, 0], add(chords[i - 1] ?? [0, 0], chords[i] ?? [0, 0]));
  });
  const points = halved(chords.map((_, i) => {
    const reach = distance(knots[i], knots[i + 1]) / 3;
    return [knots[i], add(knots[i], headings[i], reach), add(knots[i + 1], headings[i + 1], -reach), knots[i + 1]];
  }));
  // The spline may sag beside the lowest point. Lifting it keeps LBC as it was marked.
  const sag = bottom(points)[1] - Math.max(...knots.map(([, y]) => y));
  const middle = 2 * knots.indexOf(lowest);
  return points.map(([x, y], i) => [x, Math.abs(i - middle) <= 1 ? y - sag : y]);
}
