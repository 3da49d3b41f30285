import { apiVersion } from "../../../kit/features.ts";
import { part } from "../../../kit/part.ts";
import { string } from "../../../schema/field.ts";
import type { ReadOp } from "../../../schema/operations.ts";
import { isUnknown, NOT_READ, type NotRead } from "../../../schema/values.ts";
import { servers } from "../api.ts";
import { isPrevious, notePrevious } from "./previous-values.ts";

/** Administrators may write `zone:host:node`, of which Nova shows the zone. */
export const zoneOf = (text: string): string => text.split(":")[0] ?? "";

const fields = {
  availability_zone: string("Zone to start in, or `zone:host:node`. A later migration plans nothing.")
    .canonical(zoneOf)
    .auto()
    .forceNew()
    .conflicts("availability_zone_hints"),
  availability_zone_hints: string(
    "Zone to ask for, on clouds that may pick another. Naming a zone that the server is not in replaces it.",
  ).forceNewUpstream(),
  hypervisor_hostname: string("Hypervisor to start on; for administrators. A later migration plans nothing.")
    .needs(apiVersion("compute", "2.74"))
    .auto()
    .forceNew()
    .follows("flavor_id", "flavor_name", "power_state")
    .conflicts("personality"),
};

type Place = "availability_zone" | "hypervisor_hostname";

/** A shelved server has no zone or host, and only administrators see the host. */
function observe(op: ReadOp<typeof fields>, name: Place, place: string | null | undefined): string | NotRead {
  if (!place) return NOT_READ;
  const before = op.known[name];
  if (before !== undefined && zoneOf(before) !== place) notePrevious(op.privateState, name, before);
  return place;
}

export const placement = part(servers, {
  fields,
  plan(draft) {
    const { prior, config, privateState } = draft;
    if (!prior) return;
    for (const name of ["availability_zone", "hypervisor_hostname"] as const) {
      const asked = config[name];
      const namesNoZone = typeof asked === "string" && zoneOf(asked) === "";
      if (prior[name] === undefined || namesNoZone || isPrevious(privateState, name, asked)) draft.keep(name);
    }
    const hint = draft.planned("availability_zone_hints");
    if (hint === undefined || !draft.changed("availability_zone_hints")) return;
    if (isUnknown(hint) || zoneOf(hint) !== zoneOf(prior.availability_zone ?? "")) {
      draft.replace("availability_zone_hints");
    }
  },
  createBody: ({ want }) => ({
    availability_zone: want.availability_zone ?? want.availability_zone_hints,
    hypervisor_hostname: want.hypervisor_hostname,
  }),
  read: (server, op) => ({
    availability_zone: observe(op, "availability_zone", server["OS-EXT-AZ:availability_zone"]),
    hypervisor_hostname: observe(op, "hypervisor_hostname", server["OS-EXT-SRV-ATTR:hypervisor_hostname"]),
    availability_zone_hints: NOT_READ,
  }),
});
