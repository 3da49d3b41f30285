import { exactlyOnce } from "../../../cloud/recovery/exactly-once.ts";
import { ipPrefix, ipVersionOf } from "../../../kit/addresses.ts";
import { lookup } from "../../../kit/lookup.ts";
import { part } from "../../../kit/part.ts";
import { plainBody, plainValues } from "../../../kit/plain.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { lowerCase } from "../../../kit/text-fields.ts";
import { bool, type Field, int, ref, string } from "../../../schema/field.ts";
import type { Seen, State } from "../../../schema/inferred.ts";
import { mapValues } from "../../../schema/values.ts";
import { neutronUsage } from "../usage.ts";
import { firewallPolicies, firewallRules } from "./api.ts";
import { commonDeclaration, commonFields, commonFilters, commonOutputs } from "./common.ts";

function portRange(doc: string): Field<string> {
  return string(`${doc} A range is written as \`80:90\`.`)
    .canonical((text) => text.replace(/^(\d+):\1$/, "$1"))
    .check((text) => {
      const [first = 0, last = first] = /^\d+(:\d+)?$/.test(text) ? text.split(":").map(Number) : [];
      return first >= 1 && first <= last && last <= 65535 ? undefined : 'must be a port, or a range such as "80:90"';
    });
}

const protocol = string("The protocol that it matches.").sentAs(lowerCase).oneOfAnyCase("any", "icmp", "tcp", "udp");
const ipVersion = int("The IP version that it matches.").oneOf(4, 6);

const fields = {
  protocol: protocol.default("any"),
  ip_version: ipVersion.default(4),
  source_ip_address: ipPrefix("The address or CIDR that packets come from."),
  destination_ip_address: ipPrefix("The address or CIDR that packets go to."),
  source_port: portRange("The port that packets come from."),
  destination_port: portRange("The port that packets go to."),
};

type Traffic = State<typeof fields>;

const needsPorts = (port: string | undefined, { protocol }: Traffic): string | false =>
  port !== undefined && !/^(tcp|udp)$/i.test(protocol) && 'needs the protocol "tcp" or "udp"';

const needsVersion = (address: string | undefined, { ip_version }: Traffic): string | false =>
  address !== undefined && ipVersionOf(address) !== ip_version && `needs ip_version = ${ipVersionOf(address)}`;

/** Neutron checks these against each other, and takes only null for "any". */
function trafficBody({ want }: { want: Traffic }): Record<string, unknown> {
  const body = { ...mapValues(fields, () => null), ...plainBody(fields, want) };
  return body.protocol === "any" ? { ...body, protocol: null } : body;
}

const traffic = part(firewallRules, {
  fields,
  rules: {
    source_port: (want) => needsPorts(want.source_port, want),
    destination_port: (want) => needsPorts(want.destination_port, want),
    source_ip_address: (want) => needsVersion(want.source_ip_address, want),
    destination_ip_address: (want) => needsVersion(want.destination_ip_address, want),
  },
  createBody: trafficBody,
  updateBody: trafficBody,
  read: (row) => ({ ...(plainValues(fields, row) as Seen<typeof fields>), protocol: row.protocol ?? "any" }),
});

export const firewallRule = restResource("openstack_fw_rule_v2", firewallRules, {
  ...commonDeclaration,
  doc: "What a firewall does with the packets that match. Deleting it takes it out of every policy.",
  usage: neutronUsage("firewall_rule"),
  fields: {
    ...commonFields,
    action: string("What happens to them.").sentAs(lowerCase).oneOfAnyCase("allow", "deny", "reject").default("deny"),
    enabled: bool("Whether it applies.").default(true),
  },
})
  .with(traffic)
  .override((base) => ({
    // The engine deletes a rule before it updates the policies that list it.
    async delete(op) {
      const { cloud, id } = op;
      const policies = async (): Promise<string[]> => (await cloud.fetch(firewallRules, id))?.firewall_policy_id ?? [];
      for (const policy of await policies()) {
        const request = { method: "PUT", body: { firewall_rule_id: id }, repeatable: false } as const;
        await cloud.lock(firewallPolicies, policy, () =>
          exactlyOnce(cloud, {
            send: () => cloud.call(firewallPolicies, [policy, "remove_rule"], request),
            tookEffect: async () => !(await policies()).includes(policy),
          }),
        );
      }
      await base.delete(op);
    },
  }));

export const firewallRuleLookup = lookup(firewallRule, {
  doc: "Finds one firewall rule.",
  filters: [
    ...commonFilters,
    "action",
    "enabled",
    "source_ip_address",
    "destination_ip_address",
    "source_port",
    "destination_port",
  ],
  outputs: [...commonOutputs, "enabled"],
  fields: {
    rule_id: ref(firewallRules, "Its id.").api("id"),
    protocol: protocol.providerOnly(),
    ip_version: ipVersion.whenEmpty({ zero: "unset" }),
    firewall_policy_id: ref(firewallPolicies, "The policies that list it.").list().providerOnly().auto(),
  },
  // Neutron stores ports as two numbers, and addresses as they were spelt.
  query: () => mapValues(fields, () => undefined),
  async refine(rows, { cloud, want }) {
    // Only a policy's row tells, in a list, which rules it has.
    const policies = await cloud.list(firewallPolicies);
    const listing = (id: string): string[] =>
      policies.filter(({ firewall_rules }) => firewall_rules.includes(id)).map((policy) => policy.id);
    return rows
      .filter((row) => !want.protocol || lowerCase(want.protocol) === (row.protocol ?? "any"))
      .map((row) => ({ ...row, firewall_policy_id: listing(row.id) }))
      .filter((row) => want.firewall_policy_id.every((id) => row.firewall_policy_id.includes(id)));
  },
  read: (row) => ({ protocol: row.protocol ?? "any", firewall_policy_id: row.firewall_policy_id }),
});
