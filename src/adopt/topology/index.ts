import { diagramOf } from "../../services/adopt-diagram.ts";
import { type Drawable, topologyOf } from "../../services/adopt-topology.ts";
import { layOut } from "./layout.ts";
import { toSvg } from "./svg.ts";

/** An SVG picture of how `objects` are connected. */
export async function drawTopology(objects: readonly Drawable[]): Promise<string> {
  const { boxes, edges, notes } = diagramOf(topologyOf(objects));
  return toSvg(await layOut(boxes, edges), notes);
}
