// The way that each arrow takes between its nodes, and the place of its label.

const HEAD = 9;
const BETWEEN_PARALLELS = 44;
const DETOURS = [0, 34, -34, 64, -64, 100, -100, 150, -150];
const LABEL_GAPS = [0, 16, 32];
const LABEL_SHARES = [0.5, 0.36, 0.64, 0.25, 0.75];

const plus = ([x, y], [dx, dy], times = 1) => [x + dx * times, y + dy * times];
const minus = (a, b) => plus(a, b, -1);
const unit = ([x, y]) => [x / (Math.hypot(x, y) || 1), y / (Math.hypot(x, y) || 1)];
const between = (a, b, share) => plus(a, minus(b, a), share);
const onArc = ([a, b, c], share) => between(between(a, b, share), between(b, c, share), share);

/** Say how far out a point is: 0 at the node's centre, and 1 on its outline. */
function reach({ at, size, isEllipse }, [x, y], margin = 0) {
  const across = Math.abs(x - at[0]) / (size[0] / 2 + margin);
  const down = Math.abs(y - at[1]) / (size[1] / 2 + margin);
  return isEllipse ? Math.sqrt(across * across + down * down) : Math.max(across, down);
}

export const holds = (node, point, margin) => reach(node, point, margin) <= 1;

export const outline = (node, aim) => between(node.at, aim, 1 / (reach(node, aim) || 1));

export function arrowhead(tip, behind) {
  const [x, y] = unit(minus(tip, behind));
  const base = plus(tip, [x, y], -HEAD);
  return { base, head: [tip, plus(base, [y, -x], 3.5), plus(base, [-y, x], 3.5)].join(" ") };
}

function overlap(a, b) {
  const shared = (axis) => (a.size[axis] + b.size[axis]) / 2 - Math.abs(a.at[axis] - b.at[axis]);
  return shared(0) > 0 && shared(1) > 0 ? shared(0) * shared(1) : 0;
}

/** A node's arrows to itself stand on top of it, each enclosing the last. Return the height that is taken. */
function loop(arrow, node, nested, taken) {
  const [x, y] = node.at;
  const [foot, top] = [0.35 + 0.22 * nested, y - node.size[1] / 2 - taken - 24];
  const [start, tip] = [-foot, foot].map((side) => outline(node, [x + side, y - 1]));
  const [wide, high] = [tip[0] - x + 14 + (nested ? taken * 1.3 : 0), top - (start[1] - top) / 3];
  const { base, head } = arrowhead(tip, [x + wide, high]);
  const path = `M${start}C${[x - wide, high]} ${[x + wide, high]} ${base}`;
  return { path, head, label: [x, top - 4 - arrow.size[1] / 2], taken: taken + 8 + arrow.size[1] + (nested ? 24 : 0) };
}

function arc(tail, head, bend) {
  const [x, y] = unit(minus(head.at, tail.at));
  const control = plus(between(tail.at, head.at, 0.5), [y, -x], 2 * bend);
  const [start, tip] = [outline(tail, bend ? control : head.at), outline(head, bend ? control : tail.at)];
  return [start, bend ? control : between(start, tip, 0.5), tip];
}

/** Return the straightest arc that passes through no other node, and that no parallel arrow has taken. */
function clearArc(tail, head, bend, nodes, isTaken) {
  const around = { at: between(tail.at, head.at, 0.5), size: minus(tail.at, head.at).map((side) => Math.abs(side) + 300) };
  const others = nodes.filter((node) => node !== tail && node !== head && overlap(node, around));
  const steps = Math.min(24, Math.ceil(Math.hypot(...minus(tail.at, head.at)) / 22));
  for (const detour of DETOURS.filter((each) => !isTaken(bend + each))) {
    const points = arc(tail, head, bend + detour);
    const samples = Array.from({ length: steps }, (_, step) => onArc(points, (step + 0.5) / steps));
    if (!others.some((node) => samples.some((point) => holds(node, point, 8)))) return [points, bend + detour];
  }
  return [arc(tail, head, bend), bend];
}

function labelPlace(arrow, { points, bend, isParallel }, obstacles) {
  const [x, y] = unit(minus(points[2], points[0]));
  const outside = Math.sign(bend) || (x >= 0 ? 1 : -1);
  const away = (Math.abs(y) * arrow.size[0] + Math.abs(x) * arrow.size[1]) / 2 + 4;
  const [middle, span] = [onArc(points, 0.5), minus(points[2], points[0])];
  const around = { at: middle, size: span.map((side, axis) => Math.abs(side) + 2 * (arrow.size[axis] + Math.abs(bend) + 40)) };
  const near = obstacles.filter((other) => overlap(around, other));
  let best = null;
  const sides = isParallel && bend ? [outside] : [outside, -outside];
  for (const distance of LABEL_GAPS.flatMap((gap) => sides.map((side) => side * (away + gap)))) {
    for (const share of LABEL_SHARES) {
      const box = { at: plus(onArc(points, share), [y, -x], distance), size: arrow.size };
      box.cost = near.reduce((sum, other) => sum + overlap(box, other), 0);
      if (!box.cost) return box.at;
      if (!best || box.cost < best.cost) best = box;
    }
  }
  return best.at;
}

/** Return, by each arrow's id, its `path`, the corners of its `head`, and the centre of its `label`. */
export function routesOf(nodesById, arrows) {
  const nodes = [...nodesById.values()];
  const [routes, groups, obstacles] = [new Map(), new Map(), [...nodes]];
  for (const arrow of arrows) {
    const pair = arrow.ends.toSorted().join();
    groups.set(pair, [...(groups.get(pair) ?? []), arrow]);
  }
  for (const group of groups.values()) {
    const [bends, first] = [[], group[0].ends[0]];
    let taken = 0;
    group.forEach((arrow, place) => {
      const [tail, head] = arrow.ends.map((end) => nodesById.get(end));
      if (tail === head) {
        const route = loop(arrow, tail, place, taken);
        taken = route.taken;
        routes.set(arrow.id, route);
        obstacles.push({ at: route.label, size: arrow.size });
        return;
      }
      const way = arrow.ends[0] === first ? 1 : -1;
      const wanted = way * ((group.length - 1) / 2 - place) * BETWEEN_PARALLELS;
      const isTaken = (bend) => bends.some((other) => Math.abs(other - way * bend) < 25);
      const [points, bend] = clearArc(tail, head, wanted, nodes, isTaken);
      bends.push(way * bend);
      const { base, head: corners } = arrowhead(points[2], points[1]);
      const path = `M${points[0]}Q${points[1]} ${base}`;
      routes.set(arrow.id, { path, head: corners, points, bend, isParallel: group.length > 1 });
      for (const share of LABEL_SHARES) obstacles.push({ at: onArc(points, share), size: [6, 6] });
    });
  }
  for (const arrow of arrows) {
    const route = routes.get(arrow.id);
    if (route.label) continue;
    route.label = arrow.lines.length ? labelPlace(arrow, route, obstacles) : onArc(route.points, 0.5);
    obstacles.push({ at: route.label, size: arrow.size });
  }
  return routes;
}

/** Return the first place, from `wanted` on, where a new node is clear of the others. */
export function freePlace(nodes, wanted, step, rightmost) {
  const box = { at: wanted, size: [130, 70] };
  const leftmost = Math.min(...nodes.map(({ at }) => at[0]), wanted[0]);
  while (nodes.some((node) => overlap(node, box)) || box.at[0] > Math.max(rightmost, leftmost)) {
    box.at = box.at[0] + step > rightmost ? [leftmost, box.at[1] + 110] : plus(box.at, [step, 0]);
  }
  return box.at;
}
