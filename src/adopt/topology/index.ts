import { diagramOf } from "./diagram.ts";
import { layOut } from "./layout.ts";
import { type Drawable, projectOf } from "./project.ts";
import { toSvg } from "./svg.ts";

/** An SVG picture of the networks, routers, servers and load balancers among `objects`. */
export async function drawTopology(objects: readonly Drawable[]): Promise<string> {
  const { boxes, links, notes } = diagramOf(projectOf(objects));
  return toSvg(await layOut(boxes, links), notes);
}
