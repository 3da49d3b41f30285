import { canonicalAddress, ipAddress } from "../../../kit/addresses.ts";
import { part } from "../../../kit/part.ts";
import { block, bool, ref, string } from "../../../schema/field.ts";
import { isUnconfirmed } from "../../../schema/imported.ts";
import type { State } from "../../../schema/inferred.ts";
import { pairUp } from "../../../schema/meaning.ts";
import { holdsUnknown, isBlank, NOT_READ } from "../../../schema/values.ts";
import { type Port, ports, subnets } from "../api.ts";

const entry = {
  subnet_id: ref(subnets, "The subnet to take it from.").whenEmpty({ omitted: "keeps" }),
  ip_address: ipAddress("The address. Left out, the cloud picks one, which `all_fixed_ips` shows.").whenEmpty({
    omitted: "keeps",
  }),
};
const fixedIp = block("An address to give it. With none, the cloud picks one for each IP version.", entry);
type Entry = State<typeof entry>;

const stated = (entries: readonly Entry[]): Entry[] => entries.filter((each) => each.subnet_id || each.ip_address);

const areAllEmpty = (entries: readonly Entry[]): boolean => entries.length > 0 && stated(entries).length === 0;

/** For each entry, the address that it stands for; and the addresses that no entry stands for. */
function account<A extends Entry>(
  entries: readonly Entry[],
  addresses: readonly A[],
): { held: (A | undefined)[]; others: A[] } {
  const held = pairUp(fixedIp.spec, entries, addresses).map((position) => addresses[position ?? -1]);
  const taken = new Set(held);
  return { held, others: addresses.filter((address) => !taken.has(address)) };
}

/** Neutron gives these to every port on a SLAAC subnet, asked or not. */
const isAutoconfigured = ({ ip_address = "" }: Partial<Entry>): boolean =>
  /ff:fe[0-9a-f]{2}:[0-9a-f]+$/.test(canonicalAddress(ip_address));

const hasNoneToRemove = (addresses: readonly string[]): boolean =>
  addresses.every((ip_address) => isAutoconfigured({ ip_address }));

/** An entry keeps the address that it has, and so do the addresses that others added. */
function nextAddresses(want: readonly Entry[], prior: readonly Entry[], port: Port): Entry[] {
  const foreign = new Set(prior.length > 0 ? account(prior, port.fixed_ips).others : []);
  const { held, others } = account(want, port.fixed_ips);
  return [...want.map((each, index) => held[index] ?? each), ...others.filter((address) => foreign.has(address))];
}

export const fixedIps = part(ports, {
  fields: {
    fixed_ip: fixedIp.list().conflicts("no_fixed_ip").partlyRead(),
    no_fixed_ip: bool(
      "Gives it no address, as do `fixed_ip` blocks that are all empty. A SLAAC subnet still adds its own.",
    )
      .whenEmpty({ stored: "null" })
      .partlyRead(),
    // Unordered, so that an index means the same address on every read, whichever provider wrote the state.
    all_fixed_ips: string("Every address that it has.")
      .list()
      .unordered()
      .computed()
      .follows("fixed_ip", "no_fixed_ip"),
  },
  plan(draft) {
    const { prior, config } = draft;
    if (!prior) return;
    const isBare = hasNoneToRemove(prior.all_fixed_ips);
    const isImported = isUnconfirmed(draft.privateState, "fixed_ip");
    if (config.no_fixed_ip === true && isBare && isUnconfirmed(draft.privateState, "no_fixed_ip"))
      draft.keep("no_fixed_ip");
    // An import lists the addresses that the port has, and having no block always leaves those as they are.
    if (isImported && isBlank(config.fixed_ip) && !draft.changed("no_fixed_ip")) draft.keep("fixed_ip");
    if (holdsUnknown(config.fixed_ip)) return;
    if (areAllEmpty(config.fixed_ip as Entry[])) {
      // An empty block would otherwise pass for any address that the port has.
      if (isBare) draft.keep("fixed_ip");
      else draft.set("fixed_ip", config.fixed_ip);
      return;
    }
    const { held, others } = account(stated(config.fixed_ip as Entry[]), stated(prior.fixed_ip));
    const met = held.length > 0 && held.every(Boolean) && others.every((each) => isImported && isAutoconfigured(each));
    if (met) draft.keep("fixed_ip");
  },
  createBody({ want }) {
    if (want.no_fixed_ip || areAllEmpty(want.fixed_ip)) return { fixed_ips: [] };
    const entries = stated(want.fixed_ip);
    return { fixed_ips: entries.length > 0 ? entries : undefined };
  },
  updateBody({ want, prior }, port) {
    if (want.no_fixed_ip || areAllEmpty(want.fixed_ip)) return { fixed_ips: [] };
    const entries = stated(want.fixed_ip);
    return entries.length > 0 ? { fixed_ips: nextAddresses(entries, stated(prior.fixed_ip), port) } : undefined;
  },
  read({ fixed_ips }, { known, privateState, importing }) {
    const entries = stated(known.fixed_ip);
    const { held, others } = account(entries, fixed_ips);
    const drifted = held.every(Boolean) ? NOT_READ : [...entries.filter((_, index) => held[index]), ...others];
    const addresses = fixed_ips.map((address) => address.ip_address);
    return {
      fixed_ip: importing || isUnconfirmed(privateState, "fixed_ip") ? fixed_ips : drifted,
      no_fixed_ip: known.no_fixed_ip || importing ? known.no_fixed_ip && hasNoneToRemove(addresses) : NOT_READ,
      all_fixed_ips: addresses,
    };
  },
});
