// dagre gives an edge one point in each rank, and a line straight through those points can cut a large box's corner.
export interface Point {
  x: number;
  y: number;
}

export interface Area extends Point {
  width: number;
  height: number;
}

/** A cubic curve: start, two control points and end. An edge runs straight from each bend to the next. */
type Bend = [Point, Point, Point, Point];

export interface Route {
  start: Point;
  bends: Bend[];
  end: Point;
}

const INSET = 24;
const middle = ({ y, height }: Area): number => y + height / 2;
const laneIn = ({ x, width }: Area, wanted: number): number => Math.min(Math.max(wanted, x + INSET), x + width - INSET);

/** Keeps to one lane all the way through each rank, and changes lanes only in the gaps. The ranks run downwards. */
export function route(from: Area, to: Area, points: Point[], boxes: Area[]): Route {
  const halfRank = (y: number): number =>
    Math.max(0, ...boxes.map((box) => (Math.abs(middle(box) - y) < 1 ? box.height / 2 : 0)));
  const passed = points.slice(1, -1).filter(({ y }) => halfRank(y) > 0);
  const start = { x: laneIn(from, (passed[0] ?? points[1] ?? to).x), y: from.y + from.height };
  const end = { x: laneIn(to, (passed.at(-1) ?? points.at(-2) ?? from).x), y: to.y };
  let last = { x: start.x, y: middle(from) };
  const bends = [...passed, { x: end.x, y: middle(to) }].map((stop): Bend => {
    const [top, bottom, x] = [last.y + halfRank(last.y), stop.y - halfRank(stop.y), last.x];
    const y = (top + bottom) / 2;
    last = stop;
    return [
      { x, y: top },
      { x, y },
      { x: stop.x, y },
      { x: stop.x, y: bottom },
    ];
  });
  return { start, bends, end };
}
