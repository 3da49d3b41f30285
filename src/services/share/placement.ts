import * as v from "valibot";
import { part } from "../../kit/part.ts";
import { plainBody } from "../../kit/plain.ts";
import { ref, string } from "../../schema/field.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { shareNetworks, shares } from "./api.ts";

const fields = {
  share_type: string("Its type, by name or id.").auto().forceNew(),
  share_network_id: ref(shareNetworks, "Its share network. A type with share servers needs one.").auto().forceNew(),
  availability_zone: string("Its availability zone.").auto().forceNew(),
};
const NAMES = ["share_type", "share_network_id", "availability_zone"] as const;

/** Every value that each field has had; for the type, both name and id. */
const history = privateEntry("placements", v.record(v.string(), v.array(v.string())));

/** Where a share lives. An operator may migrate it or rename its type, and that must not plan its replacement. */
export const placement = part(shares, {
  fields,
  plan(draft) {
    if (!draft.prior) return;
    for (const name of NAMES) {
      const asked = draft.config[name];
      if (typeof asked === "string" && history.get(draft.privateState)?.[name]?.includes(asked)) draft.keep(name);
    }
  },
  createBody: ({ want }) => plainBody(fields, want),
  read(share, { known, privateState, warn }) {
    const byId = known.share_type === share.share_type;
    const now = {
      share_type: (byId ? share.share_type : share.share_type_name) ?? known.share_type,
      share_network_id: share.share_network_id,
      availability_zone: share.availability_zone ?? known.availability_zone,
    };
    const had = { ...history.get(privateState) };
    for (const name of NAMES) {
      const aliases = name === "share_type" ? [share.share_type, share.share_type_name] : [];
      const values = [...(had[name] ?? []), known[name], now[name], ...aliases];
      had[name] = [...new Set(values.filter((value) => typeof value === "string"))];
      if (known[name] && known[name] !== now[name]) {
        warn(
          `The ${name} of the share ${share.id} changed from ${known[name]} to ${now[name] ?? "none"}. The share is kept.`,
        );
      }
    }
    history.set(privateState, had);
    return now;
  },
});
