// Every parser of an id, against generated ids and generated junk.
import fc from "fast-check";
import { expect, test } from "vitest";
import { CloudError } from "../../src/cloud/errors.ts";
import { resources } from "../../src/services/index.ts";
import { parseRouteId, routeId } from "../../src/services/network/route-fields.ts";
import { driver } from "../support/driver.ts";

const seeded = { seed: 6, numRuns: 200 };
const piece = fc.oneof(
  fc.uuid(),
  fc.ipV4(),
  fc.string({ unit: "grapheme", maxLength: 5 }),
  fc.constantFrom("/", ",", "-route-", "..", "?", "#", "%", " "),
);
const junk = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));

const pair = (a, b) => [`${a}/${b}`, { id: `${a}/${b}` }];
const assignment = (a, b) => [`/${a}//${b}/${a}`, { id: `/${a}//${b}/${a}` }];
const below = (parent) => (a, b) => [`${a}/${b}`, { id: `${a}/${b}`, known: { [parent]: a } }];
const qosRule = below("qos_policy_id");

/** What each parser makes of two ids and an address: the text, and its result. */
const FORMS = {
  compute_keypair_v2: (a, b) => [`${a}/${b}`, { id: b, known: { user_id: a } }],
  identity_ec2_credential_v3: (a, b) => [`${a}/${b}`, { id: b, known: { user_id: a } }],
  compute_floatingip_associate_v2: (a, _, ip) => [`${ip}/${a}`, { id: `${ip}/${a}/` }],
  lb_member_v2: (a, b) => [`${a}/${b}`, { id: b, known: { pool_id: a } }],
  lb_monitor_v2: (a, b) => [`${a}/${b}`, { id: a }],
  lb_l7rule_v2: (a, b) => [`${a}/${b}`, { id: b, known: { l7policy_id: a } }],
  sharedfilesystem_share_access_v2: (a, b) => [`${a}/${b}`, { id: b, known: { share_id: a } }],
  networking_port_manage_v2: (a, b) => [`${a}, ${b},${a}`, { known: { port_ids: [...new Set([a, b])] } }],
  blockstorage_volume_type_access_v3: pair,
  blockstorage_qos_association_v3: pair,
  compute_flavor_access_v2: pair,
  sharedfilesystem_sharetype_access_v2: pair,
  db_database_v1: pair,
  db_user_v1: (a, b, ip) => [`${a}/${b}@${ip}`, { id: `${a}/${b}`, known: { instance_id: a, host: ip } }],
  containerinfra_nodegroup_v1: below("cluster_id"),
  identity_protocol_v3: below("identity_provider_id"),
  bgpvpn_network_associate_v2: below("bgpvpn_id"),
  bgpvpn_router_associate_v2: below("bgpvpn_id"),
  bgpvpn_port_associate_v2: below("bgpvpn_id"),
  identity_user_membership_v3: pair,
  identity_role_assignment_v3: assignment,
  identity_inherit_role_assignment_v3: assignment,
  objectstorage_object_v1: (a, b) => [`${a}/${b}/c`, { known: { container_name: a, name: `${b}/c` } }],
  dns_zone_v2: (a, b) => [`${a}:${b}`, { id: a, known: { project_id: b } }],
  dns_recordset_v2: (a, b) => [`${a}/${b}`, { id: `${a}/${b}`, known: { zone_id: a } }],
  dns_zone_share_v2: (a, b) => [`${a}/${b}`, { id: b, known: { zone_id: a } }],
  networking_portforwarding_v2: (a, b) => [`${a}/${b}`, { id: b, known: { floatingip_id: a } }],
  networking_qos_bandwidth_limit_rule_v2: qosRule,
  networking_qos_dscp_marking_rule_v2: qosRule,
  networking_qos_minimum_bandwidth_rule_v2: qosRule,
};

const importable = [...resources.values()].filter(({ identity }) => !identity.none);
const parsers = importable.flatMap(({ type, identity }) =>
  identity.parse ? [[type.replace("openstack_", ""), identity.parse]] : [],
);

test.each(parsers)("%s gives back the parts of an id, and survives any text", (type, parse) => {
  fc.assert(
    fc.property(fc.uuid(), fc.uuid(), fc.ipV4(), junk, (a, b, ip, other) => {
      const [text, parsed] = FORMS[type](a, b, ip);
      expect(parse(text)).toMatchObject(parsed);
      expect(typeof (parse(other)?.id ?? "")).toBe("string");
    }),
    seeded,
  );
});

test("a route's id gives back its owner and route, and junk is refused in words", () => {
  const address = fc.oneof(fc.ipV4(), fc.ipV6());
  fc.assert(
    fc.property(fc.uuid(), address, fc.nat(32), address, junk, (ownerId, network, length, nexthop, other) => {
      const route = { destination: `${network}/${length}`, nexthop };
      expect(parseRouteId(routeId(ownerId, route))).toEqual({ ownerId, route });
      expect(() => parseRouteId(`${other}-`)).toThrow(CloudError);
    }),
    seeded,
  );
});

// The other ids are taken apart by their type's read. A quota exists for any project id.
const composite = importable.filter(
  ({ type, identity }) => /[/,-]/.test(identity.format ?? "") && !type.includes("quota"),
);

test.each(composite.map(({ type }) => type.replace("openstack_", "")))(
  "%s imports no junk, and writes nothing",
  async (type) => {
    const d = await driver();
    await fc.assert(
      fc.asyncProperty(
        junk,
        async (text) => void (await expect(d.import(type, text)).rejects.toThrow(/^Cannot import/)),
      ),
      { ...seeded, numRuns: 25 },
    );
    expect(d.writes()).toEqual([]);
  },
);

test("a quota's id gives its project, and another region is refused", async () => {
  const d = await driver();
  d.inject({ path: /quotas/, respond: { status: 200, body: { quota: {} } } });
  await fc.assert(
    fc.asyncProperty(fc.uuid(), async (project) => {
      expect((await d.import("lb_quota_v2", `${project}/`)).state.project_id).toBe(project);
      await expect(d.import("lb_quota_v2", `${project}/elsewhere`)).rejects.toThrow("names the region");
    }),
    { ...seeded, numRuns: 10 },
  );
});
