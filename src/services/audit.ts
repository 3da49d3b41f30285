// What `audit` knows about particular types: which objects a resource holds besides its own, and what a plan would
// leave alone though it was added by hand. Only `audit` loads this file.
import type { Row } from "../cloud/rest/collection.ts";
import { groupBy } from "../group-by.ts";
import { describeRow } from "../kit/search.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { isAbsent, type Login } from "../schema/identity.ts";
import type { Listed } from "../schema/listing.ts";
import { blocksOf, elementsOf, membersOf } from "../schema/meaning.ts";
import type { Values } from "../schema/values.ts";
import type { Relations } from "./adopt-relations.ts";
import { servers } from "./compute/api.ts";
import { isAddedByGlance } from "./image/properties.ts";
import { isMadeWithGroup } from "./network/adopt-security-groups.ts";
import { type Port, ports, securityGroupRules, securityGroups } from "./network/api.ts";
import { volumes } from "./volume/api.ts";

interface Resource {
  readonly definition: ResourceDefinition;
  readonly state: Values;
}

const short = ({ type }: ResourceDefinition): string => type.replace(/^openstack_|_v\d$/g, "");
const texts = (value: unknown): string[] => elementsOf(value).map(String);

/** Nova makes a volume for each such block, and the server's state does not say which. They are its oldest nameless ones. */
function blockVolumes({ id, block_device }: Values, relations: Relations): string[] {
  const devices = blocksOf(block_device).filter(
    ({ source_type, destination_type }) => source_type === "volume" || destination_type === "volume",
  );
  const given = devices.flatMap(({ source_type, uuid }) => (source_type === "volume" ? String(uuid) : []));
  const attached = relations.get(servers, id)?.["os-extended-volumes:volumes_attached"] ?? [];
  const nameless = attached
    .flatMap((each) => relations.get(volumes, each.id) ?? [])
    .filter((volume) => !volume.name && !given.includes(volume.id));
  const made = nameless
    .sort((a, b) => String(a.created_at).localeCompare(String(b.created_at)))
    .slice(0, devices.length - given.length);
  const attachments = [...given, ...made.map((volume) => volume.id)].map(
    (volume) => `compute_volume_attach ${id}/${volume}`,
  );
  return [...attachments, ...made.map((volume) => `blockstorage_volume ${volume.id}`)];
}

/**
 * By type, what else a resource holds: `<type> <id>`, `<type> of <parent>` for all of a parent's, or
 * `<type>.<argument> of <id>` for an argument that it changes on another resource's object.
 */
const ALSO_HOLDS: Readonly<Record<string, (state: Values, relations: Relations) => string[]>> = {
  compute_instance: blockVolumes,
  compute_floatingip_associate: ({ floating_ip }) => [`networking_floatingip_associate of ${floating_ip}`],
  networking_floatingip: ({ port_id, address }) => (port_id ? [`networking_floatingip_associate of ${address}`] : []),
  networking_floatingip_associate: ({ floating_ip }) => [`networking_floatingip_associate of ${floating_ip}`],
  networking_port_manage: (state) => blocksOf(state.ports).map(({ id }) => `networking_port_manage ${id}`),
  networking_secgroup_rules: ({ security_group_id }) => [`networking_secgroup_rule of ${security_group_id}`],
  networking_router_routes: ({ router_id, routes }) =>
    blocksOf(routes).map(
      ({ destination_cidr, next_hop }) => `networking_router_route ${router_id}-route-${destination_cidr}-${next_hop}`,
    ),
  lb_members: ({ pool_id }) => [`lb_member of ${pool_id}`],
  networking_segment: ({ network_id }) => [`networking_network.segments of ${network_id}`],
  images_image_access_accept: ({ id }) => [`images_image_access.status of ${id}`],
};

/** The ids of the ports to which a resource gives security groups, and those groups' names or ids. */
function groupsGiven({ definition, state }: Resource, relations: Relations): [ports: string[], groups: string[]] {
  const [type, groups] = [short(definition), texts(state.security_group_ids)];
  if (type === "compute_instance")
    return [relations.portsOf(String(state.id)).map(({ id }) => id), texts(state.security_groups)];
  if (type === "networking_port") return [[String(state.id)], groups];
  if (type === "networking_port_manage") return [blocksOf(state.ports).map(({ id }) => String(id)), groups];
  const port = type === "networking_port_secgroup_associate" ? state.port_id : state.vip_port_id;
  return [port ? [String(port)] : [], groups];
}

/** What a set of states holds in one region. */
export class Holdings {
  readonly #relations: Relations;
  readonly #login: Login;
  readonly #region: string | undefined;
  readonly #keys = new Set<string>();
  readonly #groupsOfPort = new Map<string, Set<string>>();
  readonly #rulesOfGroup: ReadonlyMap<string, Row[]>;

  constructor(resources: readonly Resource[], relations: Relations, login: Login, region: string | undefined) {
    this.#login = login;
    this.#relations = relations;
    this.#region = region;
    this.#rulesOfGroup = groupBy(relations.all(securityGroupRules), ({ security_group_id }) =>
      String(security_group_id),
    );
    for (const resource of resources) {
      this.#keys.add(this.keyOf(resource));
      for (const key of ALSO_HOLDS[short(resource.definition)]?.(resource.state, relations) ?? []) this.#keys.add(key);
      const [portIds, groups] = groupsGiven(resource, relations);
      for (const id of portIds) this.#groupsOfPort.set(id, new Set([...(this.#groupsOfPort.get(id) ?? []), ...groups]));
    }
  }

  /** Equal for one object, and for no other. The id alone would not do: two users may each have a key pair of one name. */
  keyOf({ definition, state }: Pick<Resource, "definition"> & { state: Readonly<Record<string, unknown>> }): string {
    const { identity } = definition;
    // With no region configured there is one, whatever a state calls it.
    const region = this.#region ? String(state.region || this.#region) : "";
    const id = String(state.id);
    const whole = isAbsent(identity) ? id : (identity.ofState?.({ ...state, id, region }, this.#login) ?? id);
    return `${short(definition)} ${whole} ${region}`;
  }

  keyOfListed(definition: ResourceDefinition, { id, values, projectId }: Listed): string {
    return this.keyOf({ definition, state: { project_id: projectId, ...values, id } });
  }

  /** Whether a state holds the listed object. */
  covers(definition: ResourceDefinition, listed: Listed): boolean {
    const { id, values, row } = listed;
    const type = short(definition);
    const parent = values.floating_ip ?? values.pool_id ?? row?.security_group_id;
    return [this.keyOfListed(definition, listed), `${type} ${id}`, `${type} of ${parent}`].some((key) =>
      this.#keys.has(key),
    );
  }

  /** The refreshed state, without what the cloud or another resource changed after the state was saved. */
  withoutExpected({ definition, state }: Resource, actual: Values): Values {
    const type = short(definition);
    const setElsewhere = Object.entries(state).filter(([name]) => this.#keys.has(`${type}.${name} of ${state.id}`));
    const rest = { ...actual, ...Object.fromEntries(setElsewhere) };
    if (type !== "images_image") return rest;
    const glances = Object.entries(membersOf(state.properties)).filter(([key]) => isAddedByGlance(key));
    const others = Object.entries(membersOf(actual.properties)).filter(([key]) => !isAddedByGlance(key));
    return { ...rest, properties: Object.fromEntries([...glances, ...others]) };
  }

  /** Phrases for the rules and groups on the resource's object that no state gives it. */
  addedByHand({ definition, state }: Resource): string[] {
    const [type, id, relations] = [short(definition), String(state.id), this.#relations];
    if (type === "networking_secgroup") return this.#addedRules(id);
    if (type === "networking_port")
      return [relations.get(ports, id) ?? []].flat().flatMap((port) => this.#addedGroups(port));
    if (type !== "compute_instance") return [];
    const own = relations.portsOf(id).filter((port) => !relations.isUserMade(port.id));
    return [...new Set(own.flatMap((port) => this.#addedGroups(port)))];
  }

  #addedRules(group: string): string[] {
    if (this.#keys.has(`networking_secgroup_rule of ${group}`)) return [];
    const isHeld = ({ id }: Row): boolean => this.#keys.has(`networking_secgroup_rule ${id} ${this.#region ?? ""}`);
    const added = this.#rulesOfGroup
      .get(group)
      ?.filter((rule) => !isHeld(rule) && !isMadeWithGroup(rule, this.#relations));
    return added?.map(({ id }) => `added rule ${id}`) ?? [];
  }

  #addedGroups({ id, security_groups }: Port): string[] {
    const given = this.#groupsOfPort.get(id) ?? new Set();
    return security_groups.flatMap((groupId) => {
      const group: Row = this.#relations.get(securityGroups, groupId) ?? { id: groupId };
      // Neutron gives a port the default group unless it is told of others, and a second resource may add to that.
      const isExpected = given.has(groupId) || given.has(String(group.name)) || group.name === "default";
      return isExpected || this.#relations.isOctaviaGroup(group) ? [] : `added security group ${describeRow(group)}`;
    });
  }
}
