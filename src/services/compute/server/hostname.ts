import type { Cloud } from "../../../cloud/cloud.ts";
import { maybeText, row } from "../../../cloud/rest/shapes.ts";
import { apiVersion } from "../../../kit/features.ts";
import { part } from "../../../kit/part.ts";
import { string } from "../../../schema/field.ts";
import { NOT_READ } from "../../../schema/values.ts";
import { type Server, servers } from "../api.ts";
import { atNewest } from "../key-pair-api.ts";

const SHOWN = "OS-EXT-SRV-ATTR:hostname";
const [ONE_LABEL, QUALIFIED] = ["2.90", "2.94"];

const isOneLabel = (name: string): boolean => /^[a-z\d][a-z\d-]{0,61}[a-z\d]$/i.test(name);

export function hostnameMicroversion(name: string | undefined): string | undefined {
  return name && (isOneLabel(name) ? ONE_LABEL : QUALIFIED);
}

/** The usual read shows it only to an administrator, and cannot use 2.90, at which the flavor has no id. */
export async function hostnameOf(cloud: Cloud, server: Server): Promise<string | undefined> {
  const shown = server[SHOWN];
  if (typeof shown === "string") return shown;
  const named = { ...servers, shape: row({ [SHOWN]: maybeText }), fault: () => undefined };
  return (await atNewest(named, [ONE_LABEL], (collection) => cloud.get(collection, server.id)))?.[SHOWN] ?? undefined;
}

export const hostname = part(servers, {
  fields: {
    hostname: string(
      "The name that the metadata service gives the guest; by default Nova derives it from `name`. " +
        "A change is made in place, and the guest decides when it takes effect. Dropping it keeps the server's.",
    )
      .check((name) =>
        /^[\w.-]{1,255}$/.test(name) ? undefined : 'must be up to 255 letters, digits, "-", "_" and "."',
      )
      .needs(apiVersion("compute", ONE_LABEL), isOneLabel)
      .needs(apiVersion("compute", QUALIFIED), (name) => hostnameMicroversion(name) === QUALIFIED)
      .conflicts("personality"),
  },
  plan(draft) {
    if (draft.prior?.hostname && draft.planned("hostname") === undefined) draft.recordOnly("hostname");
  },
  createBody: ({ want }) => ({ hostname: want.hostname }),
  async update({ cloud, id, want: { hostname } }) {
    if (hostname) await cloud.update(servers, id, { hostname }, { microversion: hostnameMicroversion(hostname) });
  },
  // It costs a request, so it is read only where the configuration has set it.
  read: async (server, { cloud, known }) => ({
    hostname: (known.hostname && (await hostnameOf(cloud, server))) || NOT_READ,
  }),
});
