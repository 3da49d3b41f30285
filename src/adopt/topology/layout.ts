// Sizes the boxes, and has dagre place them and route the edges.
import type { Box, Card, Edge } from "../../schema/diagram.ts";
import { type Area, type Route, route } from "./route.ts";
import { textWidth } from "./text.ts";

export const FONT = { caption: 11, name: 14, line: 12 };
export const LINE_HEIGHT = 17;
export const PADDING = 12;
export const MARGIN = 24;
const CAPTION_HEIGHT = 26;
const GAP = 8;
/** A picture wider than this runs left to right if that is narrower, since pages scroll down. */
const PAGE_WIDTH = 1200;

/** The cards' areas are relative to the box. */
export type PlacedBox = Omit<Box, "cards"> & Area & { cards: (Card & Area)[] };
export type PlacedEdge = Edge & Route;

export interface Layout {
  width: number;
  height: number;
  /** Whether the ranks run left to right, in which case x and y are swapped in the edges. */
  across: boolean;
  boxes: PlacedBox[];
  edges: PlacedEdge[];
}

const cardWidth = ({ name, lines }: Card): number =>
  Math.max(96, textWidth(name, FONT.name), ...lines.map(({ text }) => textWidth(text, FONT.line))) + 2 * PADDING;
const cardHeight = ({ lines }: Card): number => 32 + lines.length * LINE_HEIGHT;

function sized(box: Box): PlacedBox {
  const width = Math.max(textWidth(box.caption, FONT.caption) + 2 * PADDING, ...box.cards.map(cardWidth));
  const columns = Math.min(box.cards.length === 4 ? 2 : box.cards.length, width > 240 ? 2 : 3);
  const cards: PlacedBox["cards"] = [];
  let y = CAPTION_HEIGHT;
  for (let start = 0; start < box.cards.length; start += columns) {
    const row = box.cards.slice(start, start + columns);
    const height = Math.max(...row.map(cardHeight));
    cards.push(...row.map((card, column) => ({ ...card, x: GAP + column * (width + GAP), y, width, height })));
    y += height + GAP;
  }
  return { ...box, cards, x: 0, y: 0, width: GAP + columns * (width + GAP), height: y };
}

const turned = ({ x, y, width, height }: Area): Area => ({ x: y, y: x, width: height, height: width });

async function placed(boxes: PlacedBox[], edges: Edge[], across: boolean): Promise<Layout> {
  const { graphlib, layout } = await import("@dagrejs/dagre");
  const oriented = (area: Area): Area => (across ? turned(area) : area);
  const graph = new graphlib.Graph();
  graph.setGraph({ nodesep: 28, ranksep: across ? 72 : 56, marginx: MARGIN, marginy: MARGIN });
  // dagre keeps nodes in plain objects, so it gets keys of our own making.
  const keys = new Map(boxes.map(({ id }, index) => [id, `box${index}`]));
  const key = (id: string): string => keys.get(id) ?? "";
  for (const box of boxes) {
    const { width, height } = oriented(box);
    graph.setNode(key(box.id), { width, height });
  }
  for (const { from, to } of edges.toReversed()) graph.setEdge(key(from), key(to), {});
  layout(graph);

  const areaOf = (id: string): Area => {
    const { x, y, width, height } = graph.node(key(id));
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const areas = boxes.map(({ id }) => areaOf(id));
  const { width, height } = oriented({ ...graph.graph(), x: 0, y: 0 });
  return {
    width,
    height,
    across,
    boxes: boxes.map((box) => ({ ...box, ...oriented(areaOf(box.id)) })),
    edges: edges.map((edge) => {
      const { points } = graph.edge(key(edge.from), key(edge.to));
      return { ...edge, ...route(areaOf(edge.from), areaOf(edge.to), points, areas) };
    }),
  };
}

export async function layOut(boxes: Box[], edges: Edge[]): Promise<Layout> {
  if (boxes.length === 0) return { width: 0, height: MARGIN, across: false, boxes: [], edges: [] };
  const sizedBoxes = boxes.map(sized);
  const downwards = await placed(sizedBoxes, edges, false);
  if (downwards.width <= PAGE_WIDTH) return downwards;
  const across = await placed(sizedBoxes, edges, true);
  return across.width < downwards.width ? across : downwards;
}
