// The picture brings its own background, so it reads the same on light and dark pages.
import type { Box, Card, Line } from "../../schema/diagram.ts";
import { FONT, type Layout, LINE_HEIGHT, MARGIN, PADDING, type PlacedBox, type PlacedEdge } from "./layout.ts";
import type { Area, Point } from "./route.ts";
import { escapeXml, shortened, textWidth } from "./text.ts";

const COLOURS: Record<Box["colour"], { ink: string; tint: string }> = {
  orange: { ink: "#9a4a06", tint: "#fdebd3" },
  grey: { ink: "#475569", tint: "#e5eaf0" },
  blue: { ink: "#1d5bbf", tint: "#dceafe" },
  purple: { ink: "#7137c8", tint: "#ede4fd" },
  green: { ink: "#166b3a", tint: "#dcf3e4" },
};
const WIRE = "#7c8a9c";
const LINE_STYLES: Record<NonNullable<Line["style"]> | "plain", string> = {
  plain: 'fill="#3d4856"',
  floating: `fill="${COLOURS.orange.ink}"`,
  heading: `fill="${COLOURS.purple.ink}" font-weight="bold"`,
  faint: 'fill="#5b6675" font-style="italic"',
};
const FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

const pair = ({ x, y }: Point): string => `${Math.round(x)},${Math.round(y)}`;

function label(text: string, { x, y }: Point, size: number, style: string): string {
  return `<text x="${x}" y="${y}" font-size="${size}" ${style}>${escapeXml(shortened(text))}</text>`;
}

function cardSvg({ name, lines, width, height, ...corner }: Card & Area): string[] {
  return [
    `<g transform="translate(${pair(corner)})"><title>${escapeXml(name)}</title>`,
    `<rect width="${width}" height="${height}" rx="5" fill="#fff"/>`,
    label(name, { x: PADDING, y: 21 }, FONT.name, 'fill="#17202b" font-weight="bold"'),
    ...lines.map(({ text, style }, row) =>
      label(text, { x: PADDING, y: 21 + (row + 1) * LINE_HEIGHT }, FONT.line, LINE_STYLES[style ?? "plain"]),
    ),
    "</g>",
  ];
}

function boxSvg(box: PlacedBox): string[] {
  const { ink, tint } = COLOURS[box.colour];
  return [
    `<g transform="translate(${pair(box)})">`,
    `<rect width="${box.width}" height="${box.height}" rx="9" fill="${tint}" stroke="${ink}"/>`,
    label(box.caption, { x: PADDING, y: 17 }, FONT.caption, `fill="${ink}" font-weight="bold"`),
    ...box.cards.flatMap(cardSvg),
    "</g>",
  ];
}

function edgeSvg({ start, bends, end, traffic }: PlacedEdge, across: boolean): string {
  const at = ({ x, y }: Point): string => pair(across ? { x: y, y: x } : { x, y });
  const curves = bends.map(([first, ...rest]) => `L${at(first)} C${rest.map(at).join(" ")}`);
  const steps = [`M${at(start)}`, ...curves, `L${at(end)}`];
  const style = traffic
    ? `stroke="${COLOURS.purple.ink}" stroke-dasharray="5 4" marker-end="url(#arrow)"`
    : `stroke="${WIRE}"`;
  return `<path d="${steps.join(" ")}" fill="none" stroke-width="1.5" ${style}/>`;
}

export function toSvg(layout: Layout, notes: string[]): string {
  const width = Math.ceil(Math.max(layout.width, ...notes.map((note) => textWidth(note, FONT.name) + 2 * MARGIN)));
  const top = Math.ceil(layout.height);
  const height = top + notes.length * MARGIN + (notes.length > 0 ? PADDING : 0);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONTS}">`,
    "<title>Network topology</title>",
    `<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="${layout.across ? 0 : 90}">`,
    `<path d="M0,0 L8,4 L0,8 Z" fill="${COLOURS.purple.ink}"/></marker>`,
    `<rect width="${width}" height="${height}" rx="12" fill="#f8fafc"/>`,
    ...layout.edges.map((edge) => edgeSvg(edge, layout.across)),
    ...layout.boxes.flatMap(boxSvg),
    ...notes.map((note, row) => label(note, { x: MARGIN, y: top + 10 + row * MARGIN }, FONT.name, LINE_STYLES.faint)),
    "</svg>\n",
  ].join("\n");
}
