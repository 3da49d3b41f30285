// Reads the creates in an engine's output, plain or JSON.
import { stripVTControlCharacters } from "node:util";
import * as v from "valibot";
import { parseJson } from "../cloud/json.ts";

/** No line about a resource's progress is longer. */
const LONGEST_LINE = 8192;
const STEP = String.raw`[\p{L}\p{M}\p{N}_-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?`;
const PROGRESS = new RegExp(
  String.raw`(?:^|\s)((?:module\.${STEP}\.)*openstack_\w+\.${STEP}): (Creating\.\.\.|Creation complete|Destroying\.\.\.)[^[]*(?:\[id=(.*)\])?`,
  "u",
);
const FROM_ENGINE =
  /: (Creating|Refreshing state|Modifying|Destroying)\.\.\.|Plan: \d|No changes\.|"@module": ?"(tofu|terraform)\.ui"/;

const hookShape = v.object({
  type: v.picklist(["apply_start", "apply_complete"]),
  hook: v.object({
    resource: v.object({ addr: v.string(), resource_type: v.string() }),
    action: v.string(),
    id_value: v.optional(v.string()),
  }),
});

interface Event {
  readonly address: string;
  readonly kind: "creating" | "created" | "destroying";
  readonly id: string | undefined;
}

function eventIn(line: string): Event | undefined {
  const json = line.includes('"@level"') ? parseJson(line.slice(line.indexOf("{"))) : undefined;
  if (json !== undefined) {
    if (!v.is(hookShape, json) || !json.hook.resource.resource_type.startsWith("openstack_")) return undefined;
    const { resource, action, id_value: id } = json.hook;
    if (action === "delete") return { address: resource.addr, kind: "destroying", id };
    const kind = json.type === "apply_start" ? "creating" : "created";
    return action === "create" ? { address: resource.addr, kind, id } : undefined;
  }
  const found = PROGRESS.exec(line);
  // A provisioner's output, or a value in the plan, may quote another run.
  if (!found || /-exec\):|"| = /.test(line.slice(0, found.index))) return undefined;
  const [, address = "", words = "", id] = found;
  const kind = words === "Creating..." ? "creating" : words === "Destroying..." ? "destroying" : "created";
  return { address, kind, id };
}

/** By address, the id of the object that was created last. It is `undefined` where the create never ended. */
export function createsIn(name: string, text: string): Map<string, string | undefined> {
  const creates = new Map<string, string | undefined>();
  let isFromEngine = false;
  for (const raw of text.split(/[\r\n]+/)) {
    if (raw.length > LONGEST_LINE) continue;
    const line = stripVTControlCharacters(raw);
    const event = eventIn(line);
    isFromEngine ||= event !== undefined || FROM_ENGINE.test(line);
    if (!event) continue;
    const { address, kind, id } = event;
    if (kind !== "destroying") creates.set(address, kind === "created" ? id : undefined);
    else if (id !== undefined && creates.get(address) === id) creates.delete(address);
  }
  if (!isFromEngine) throw new Error(`${name} is not the output of an apply by OpenTofu or Terraform.`);
  return creates;
}
