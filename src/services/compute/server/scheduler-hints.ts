import { unlessHidden } from "../../../cloud/errors.ts";
import type { Body } from "../../../cloud/rest/collection.ts";
import { part } from "../../../kit/part.ts";
import { mergeHints } from "../../../kit/scheduler-hints.ts";
import { sortedJson } from "../../../kit/text-fields.ts";
import { block, ref, string } from "../../../schema/field.ts";
import { isUnconfirmed } from "../../../schema/imported.ts";
import type { State } from "../../../schema/inferred.ts";
import { isKnown, NOT_READ } from "../../../schema/values.ts";
import { serverGroups, servers } from "../api.ts";

const hintFields = {
  group: ref(serverGroups, "Server group to join.").whenEmpty({ stored: "zero" }),
  different_host: ref(servers, "Servers whose hosts to avoid.").list(),
  same_host: ref(servers, "Servers whose host to share.").list(),
  query: string('A condition on the host, such as `[">=", "$free_ram_mb", "1024"]`.').list(),
  target_cell: string("Cell to start in.").whenEmpty({ stored: "zero" }),
  different_cell: string("Cells to avoid.").list(),
  build_near_host_ip: string("Subnet that the host's address must be in, such as `192.0.2.1/24`.").whenEmpty({
    stored: "zero",
  }),
  additional_properties: string("Further hints, for the cloud's own filters.").map(),
};
type Hint = State<typeof hintFields>;

function hintBody({ query, build_near_host_ip, additional_properties, ...plain }: Hint): Body {
  const [address, prefix] = build_near_host_ip?.split("/") ?? [];
  return {
    ...plain,
    query: query.length > 0 ? JSON.stringify(query) : undefined,
    build_near_host_ip: address,
    cidr: prefix && `/${prefix}`,
    ...additional_properties,
  };
}

export const hintsBody = (hints: readonly Hint[]): Body => mergeHints(hints.map(hintBody));

function meaning(hints: readonly Hint[]): string {
  const entries = Object.entries(hintsBody(hints));
  return sortedJson(Object.fromEntries(entries.map(([key, value]) => [key, [value].flat().sort()])));
}

export const schedulerHints = part(servers, {
  fields: {
    scheduler_hints: block("Where to place the server. A change replaces it.", hintFields)
      .set()
      .partlyRead()
      .forceNewUpstream(),
  },
  rules: {
    scheduler_hints: (want) =>
      new Set(want.scheduler_hints.flatMap(({ group }) => group ?? [])).size > 1 && "can name one group at most",
  },
  plan(draft) {
    const { prior } = draft;
    if (!prior || !draft.changed("scheduler_hints")) return;
    const hints = draft.planned("scheduler_hints");
    if (!isKnown<Hint[]>(hints)) return draft.replace("scheduler_hints");
    if (meaning(hints) === meaning(prior.scheduler_hints)) return draft.keep("scheduler_hints");
    // Of all hints, an import can see only the group.
    const fits = [undefined, hintsBody(prior.scheduler_hints).group].includes(hintsBody(hints).group);
    if (!fits || !isUnconfirmed(draft.privateState, "scheduler_hints")) draft.replace("scheduler_hints");
    else if (hints.length === 0) draft.keep("scheduler_hints");
    else draft.recordOnly("scheduler_hints");
  },
  async read({ id }, { cloud, importing }) {
    const groups = importing ? await unlessHidden(cloud.list(serverGroups)) : undefined;
    const joined = groups?.filter(({ members }) => members.includes(id));
    return { scheduler_hints: joined?.map((group) => ({ group: group.id })) ?? NOT_READ };
  },
});
