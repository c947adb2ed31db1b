/* Finds an arrow's way through the gutters between cells, and around everything that is written.
   A box is [left, top, right, bottom]. One that is in the way has a fifth number: the price of
   each pixel that an arrow goes inside it. */

/* In an attribute's script, each use of a global name first searches the element, its form and the
   document. That took most of the search's time. */
const { Math } = window;
const grow = ([l, t, r, b], by, price) => [l - by, t - by, r + by, b + by, price];

/* Where an arrow may meet a box: a point, its way out (up, right, down, left), and a price. */
const ports = ([l, t, r, b]) => [0.5, 0.2, 0.8].flatMap((part, k) => {
  const x = l + (r - l) * part, y = t + (b - t) * part;
  return [[x, t], [r, y], [x, b], [l, y]].map((point, way) => [...point.map(Math.round), way, k && 25]);
});

/* The lines along the boxes' sides make a lattice, which keeps within the scene, since a page
   may cut off what is beside it. Gives the function that searches it. */
const router = (obstacles, ends, size) => {
  const [xs, ys] = [0, 1].map((axis) => [...new Set([
    ...obstacles.flatMap((box) => [box[axis], box[axis + 2]]).filter((n) => n > [1, -4][axis] && n < size[axis] - 1),
    ...ends.flatMap(ports).map((port) => port[axis]),
  ].map(Math.round))].sort((a, b) => a - b))
    /* Odd places lie between two lines, and hold the price of going from one to the other. */
    .map((lines) => lines.flatMap((n, k) => k ? [(n + lines[k - 1]) / 2, n] : n));
  const high = ys.length;
  const paint = (prices, boxes) => {
    for (const [l, t, r, b, price] of boxes) {
      const top = ys.findIndex((y) => y > t + 0.6);
      for (let i = xs.findIndex((x) => x > l + 0.6); xs[i] < r - 0.6; i++) {
        for (let j = top; ys[j] < b - 0.6; j++) prices[i * high + j] += price;
      }
    }
    return prices;
  };
  const fixed = paint(new Float32Array(xs.length * high).fill(1), obstacles);

  /* An A* search, with a queue for each whole cost. It starts from the arrow's head, so arrows
     to one place join like streams. Gives the corners, from the head to the tail.
     Its loop runs tens of thousands of times for one arrow, so it copies no arrays. */
  return (from, to, taken) => {
    const prices = paint(fixed.slice(), taken), queue = [];
    const [goals, least] = [0, 1].map(() => new Int32Array(4 * prices.length));
    const key = (i, j, way) => 4 * (i * high + j) + way;
    const move = (cost, i, j, way, corner) => {
      const di = way & 1 ? 2 - way : 0, dj = way & 1 ? 0 : way - 1;
      const a = i + 2 * di, b = j + 2 * dj;
      if (a < 0 || b < 0 || a >= xs.length || b >= high) return;
      const x = xs[a], y = ys[b], next = key(a, b, way);
      cost += (goals[next] && goals[next] - 1) + Math.abs(x - xs[i] + y - ys[j]) * prices[(i + di) * high + j + dj];
      const whole = Math.round(cost + Math.max(from[0] - x, x - from[2], 0) + Math.max(from[1] - y, y - from[3], 0));
      if (least[next] && least[next] <= whole) return;
      least[next] = whole;
      (queue[whole] ??= []).push({ cost, i: a, j: b, way, corner });
    };
    for (const [x, y, way, price] of ports(from)) goals[key(xs.indexOf(x), ys.indexOf(y), way ^ 2)] = price + 1;
    for (const [x, y, way, price] of ports(to)) move(price, xs.indexOf(x), ys.indexOf(y), way, { x, y, last: null });
    const path = (corner) => corner ? [...path(corner.last), [corner.x, corner.y]] : [];
    for (let whole = 0; whole < queue.length; whole++) for (const { cost, i, j, way, corner } of queue[whole] ?? []) {
      if (least[key(i, j, way)] < whole) continue;
      const here = { x: xs[i], y: ys[j], last: corner };
      if (goals[key(i, j, way)]) return path(here);
      move(cost, i, j, way, corner);
      /* A head needs a shaft, and a small jog is only noise. */
      const bent = cost + (25 * prices[i * high + j] + (Math.abs(here.x - corner.x + here.y - corner.y) < 12 ? 90 : 0));
      move(bent, i, j, (way + 1) % 4, here);
      move(bent, i, j, (way + 3) % 4, here);
    }
  };
};

const rounded = (corners) => corners.map((corner, k) => {
  const toward = (other) => corner.map((n, axis) => n + Math.max(-8, Math.min(8, (other[axis] - n) / 2)));
  return !k ? `M${corner}` : corners[k + 1] ? `L${toward(corners[k - 1])}Q${corner},${toward(corners[k + 1])}` : `L${corner}`;
}).join(``);
