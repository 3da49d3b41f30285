import * as v from "valibot";
import { intersect, swap, without } from "../../../kit/members.ts";
import { part } from "../../../kit/part.ts";
import { block, bool } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import type { Draft } from "../../../schema/operations.ts";
import { type PrivateState, privateEntry } from "../../../schema/private-state.ts";
import { isKnown, NOT_READ } from "../../../schema/values.ts";
import { ports } from "../api.ts";
import { ownMac, pair, pairKey } from "./security.ts";

type Pair = State<typeof pair>;

const fields = {
  allowed_address_pairs: block("A further address that it may send from.", pair).set(),
  keep_other_address_pairs: bool(
    "Manages only the listed address pairs, and leaves alone those that others add, such as a CNI or a load balancer. " +
      "Without it, the listed pairs are all that the port has.",
  )
    .providerOnly()
    .whenEmpty({ stored: "null" }),
};

/** The pairs that were last written. Until `keep_other_address_pairs` is on, the state also lists others' pairs. */
const written = privateEntry(
  "address pairs",
  v.array(v.object({ ip_address: v.string(), mac_address: v.optional(v.string()) })),
);

const writtenIn = (privateState: Readonly<PrivateState>): Pair[] => (written.get(privateState) ?? []) as Pair[];
const remember = (privateState: PrivateState, pairs: Pair[]): void =>
  written.set(privateState, pairs.length > 0 ? pairs : undefined);

function planPairs(draft: Draft<typeof fields & { mac_address: typeof ownMac }>): void {
  const { prior } = draft;
  if (!prior) return;
  const keeps = draft.planned("keep_other_address_pairs");
  if (prior.keep_other_address_pairs && !keeps) {
    draft.warn("keep_other_address_pairs", "is turned off, so this apply removes every pair that is not listed");
  }
  // Pairs that an import found must not be taken for ones that we wrote.
  if (keeps && !prior.keep_other_address_pairs) draft.set("allowed_address_pairs", draft.config.allowed_address_pairs);
  const planned = draft.planned("allowed_address_pairs");
  if (!isKnown<Pair[]>(planned)) return;
  const key = pairKey(prior.mac_address ?? "");
  const had = prior.allowed_address_pairs;
  const [added, dropped] = [without(planned, had, key), without(had, planned, key)];
  const staying = keeps === true ? without(dropped, writtenIn(draft.privateState), key) : [];
  const onlyOthers = prior.keep_other_address_pairs && keeps;
  if (added.length === 0 && (dropped.length === 0 || (onlyOthers && staying.length === dropped.length))) {
    draft.keep("allowed_address_pairs");
  } else if (staying.length > 0) {
    const addresses = staying.map(({ ip_address }) => ip_address).join(", ");
    draft.warn(
      "allowed_address_pairs",
      `no longer tracks these, which stay on the port as others' pairs: ${addresses}`,
    );
  }
}

export const addressPairs = part(ports, {
  fields,
  uses: { mac_address: ownMac },
  plan: planPairs,
  createBody({ want: { allowed_address_pairs: pairs }, privateState }) {
    remember(privateState, pairs);
    return pairs.length > 0 ? { allowed_address_pairs: pairs } : undefined;
  },
  updateBody({ want, prior, privateState }, port) {
    if (!want.keep_other_address_pairs) return { allowed_address_pairs: want.allowed_address_pairs };
    const [present, key] = [port.allowed_address_pairs as Pair[], pairKey(port.mac_address)];
    const own = intersect(prior.allowed_address_pairs, writtenIn(privateState), key);
    return { allowed_address_pairs: swap(present, own, want.allowed_address_pairs, key) };
  },
  update: async ({ want, privateState }) => remember(privateState, want.allowed_address_pairs),
  read(port, { known }) {
    const key = pairKey(port.mac_address);
    const spellings = new Map(known.allowed_address_pairs.map((each) => [key(each), each]));
    const all = port.allowed_address_pairs.map(({ ip_address, mac_address }) => ({
      ip_address,
      mac_address: mac_address && mac_address !== port.mac_address ? mac_address : undefined,
    }));
    const pairs = known.keep_other_address_pairs ? intersect(all, known.allowed_address_pairs, key) : all;
    return {
      allowed_address_pairs: pairs.map((each) => spellings.get(key(each)) ?? each),
      keep_other_address_pairs: NOT_READ,
    };
  },
});
