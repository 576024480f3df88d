// Points are [x, y], and polygons are lists of them.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const centreOf = (polygon) => [0, 1].map((axis) => polygon.reduce((sum, corner) => sum + corner[axis], 0) / polygon.length);

// Left, top, right and bottom.
export const boundsOf = (points) => [Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => pick(...points.map((p) => p[axis]))));

const sidesOf = (polygon) => polygon.map((corner, at) => [corner, polygon[(at + 1) % polygon.length]]);
const turn = ([ax, ay], [bx, by], [x, y]) => (bx - ax) * (y - ay) - (by - ay) * (x - ax);
const areaOf = (polygon) => Math.abs(sidesOf(polygon).reduce((sum, [a, b]) => sum + turn(a, b, [0, 0]), 0)) / 2;

function distanceToSide([x, y], [[ax, ay], [bx, by]]) {
  const share = clamp(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1), 0, 1);
  return Math.hypot(x - ax - share * (bx - ax), y - ay - share * (by - ay));
}

function distanceTo(polygon, point) {
  const sides = sidesOf(polygon);
  const isInside = sides.every(([a, b]) => turn(a, b, point) > 0);
  return isInside ? 0 : Math.min(...sides.map((side) => distanceToSide(point, side)));
}

// Of things with a polygon: the smallest that holds the point, or else the nearest within reach.
export function nearest(things, point, reach) {
  return things
    .map((thing) => ({ thing, distance: distanceTo(thing.polygon, point) }))
    .filter(({ distance }) => distance <= reach)
    .sort((a, b) => a.distance - b.distance || areaOf(a.thing.polygon) - areaOf(b.thing.polygon))[0]?.thing;
}
