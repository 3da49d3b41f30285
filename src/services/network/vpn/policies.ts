import type { Collection } from "../../../cloud/rest/collection.ts";
import { referrers, refuseWhileInUse } from "../../../kit/in-use.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { atMostOne, singleBlock } from "../../../kit/single-block.ts";
import { between } from "../../../kit/text-fields.ts";
import { valueSpecs } from "../../../kit/value-specs.ts";
import type { Resource } from "../../../schema/definition.ts";
import { block, int, string } from "../../../schema/field.ts";
import type { Draft } from "../../../schema/operations.ts";
import type { Fields } from "../../../schema/spec.ts";
import { description, name, tenantId } from "../common.ts";
import { neutronUsage } from "../usage.ts";
import { commonDeclaration, ikePolicies, ipsecPolicies, siteConnections } from "./api.ts";

const AES_MODES = ["", "-ctr", "-ccm-8", "-ccm-12", "-ccm-16", "-gcm-8", "-gcm-12", "-gcm-16"] as const;
const AES_BITS = [128, 192, 256] as const;
const CIPHERS = [
  "3des",
  ...AES_MODES.flatMap((mode) => AES_BITS.map((bits) => `aes-${bits}${mode}` as const)),
] as const;
const GROUP_NUMBERS = [2, 5, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] as const;
const GROUPS = GROUP_NUMBERS.map((number) => `group${number}` as const);

const auth = string("The hash that authenticates packets.").oneOf(
  "sha1",
  "sha256",
  "sha384",
  "sha512",
  "aes-xcbc",
  "aes-cmac",
);
const encryption = string("The cipher.").oneOf(...CIPHERS);
const pfs = string("The Diffie-Hellman group, for perfect forward secrecy.").oneOf(...GROUPS);

const lifetime = block("How long a security association lasts.", {
  units: string("The unit of `value`.").oneOf("seconds", "kilobytes").auto(),
  value: int("The amount.")
    .check(between(60, 2 ** 31 - 1))
    .whenEmpty({ zero: "unset" })
    .auto(),
})
  .set()
  .check(atMostOne)
  .auto();

const ADVICE =
  "Remove those in an earlier apply, or run `tofu taint` on the policy, which replaces it and its connections";

const common = { name, description, tenant_id: tenantId };
type Shared = typeof common & typeof valueSpecs.fields & { lifetime: typeof lifetime };

function policy<Own extends Fields>(
  type: string,
  collection: Collection,
  purpose: string,
  own: Own,
): Resource<Shared & Own> {
  const fields = { ...common, ...own };
  const users: Parameters<typeof refuseWhileInUse>[2] = (cloud, id) =>
    referrers(cloud, siteConnections, [`${collection.envelope}_id`], id);
  return restResource(type, collection, {
    ...commonDeclaration,
    usage: neutronUsage(collection.envelope === "ikepolicy" ? "ikepolicy" : "ipsecpolicy"),
    doc: `${purpose} Neutron refuses every change while a site connection uses it, and so does the plan.`,
    fields,
    blockers: ({ cloud, id }) => users(cloud, id),
  })
    .with(singleBlock("lifetime", lifetime))
    .with(valueSpecs)
    .override(() => ({
      plan: (draft) =>
        refuseWhileInUse(draft as Draft<Fields>, { ...fields, lifetime, ...valueSpecs.fields }, users, ADVICE),
    }));
}

export const ikePolicy = policy("openstack_vpnaas_ike_policy_v2", ikePolicies, "How two VPN gateways agree on keys.", {
  auth_algorithm: auth.default("sha256").initially("sha256"),
  encryption_algorithm: encryption.default("aes-128"),
  pfs: pfs.default("group5"),
  phase1_negotiation_mode: string("The mode of the first phase.").oneOf("main", "aggressive").default("main"),
  ike_version: string("The version of the protocol.").oneOf("v1", "v2").default("v1"),
});

export const ipsecPolicy = policy("openstack_vpnaas_ipsec_policy_v2", ipsecPolicies, "How a VPN protects packets.", {
  auth_algorithm: auth.auto().initially("sha256"),
  encryption_algorithm: encryption.auto().initially("aes-128"),
  pfs: pfs.auto(),
  encapsulation_mode: string("How packets are wrapped.").oneOf("tunnel", "transport").auto(),
  transform_protocol: string("The IPsec protocol.").oneOf("esp", "ah", "ah-esp").auto(),
});
