import pLimit from "p-limit";
import type { Cloud } from "../../../cloud/cloud.ts";
import { CloudError, unlessHidden } from "../../../cloud/errors.ts";
import type { Body } from "../../../cloud/rest/collection.ts";
import { without } from "../../../kit/members.ts";
import { describeRow } from "../../../kit/search.ts";
import { isBlank } from "../../../schema/values.ts";
import { type Port, ports, qosPolicies, securityGroups } from "../api.ts";
import { changeTags } from "../tags.ts";
import type { Settings } from "./fields.ts";
import type { Selection } from "./selection.ts";
import { type Changes, step } from "./step.ts";
import { inTurn } from "./takeover.ts";
import type { Claims, UndoRecord } from "./undo-record.ts";

function hiddenGroupError(port: Port, group: string): CloudError {
  const whose =
    port.device_owner === "Octavia" ? "This is a load balancer's port:" : "If it is a load balancer's port,";
  return new CloudError(
    `Port ${describeRow(port)} holds the security group ${group}, which you cannot see. Changing the port's groups ` +
      `would take that group off, and Neutron would not let you put it back. ${whose} set security_group_ids on ` +
      "its openstack_lb_loadbalancer_v2 instead.",
  );
}

/** Fewer than an engine's own, since other resources write meanwhile. */
const WRITES_AT_ONCE = 8;

/**
 * Changes several ports at once. A port gives up its turn by `written`, so the pause before its second look holds up no
 * other. After a failure no further port is begun, and those under way end before it is thrown.
 */
async function eachPort(
  all: readonly Port[],
  change: (port: Port, written: () => void) => Promise<void>,
): Promise<void> {
  const limit = pLimit(WRITES_AT_ONCE);
  const changes: Promise<void>[] = [];
  const failures: unknown[] = [];
  const begin = (port: Port): Promise<void> =>
    new Promise((written) => {
      if (failures.length > 0) return written();
      changes.push(
        change(port, written)
          .catch((error: unknown) => void failures.push(error))
          .finally(written),
      );
    });
  await Promise.all(all.map((port) => limit(begin, port)));
  await Promise.all(changes);
  if (failures.length > 0) throw failures[0];
}

/** Brings ports to the settings. Each write is added to the undo record before it is sent. */
export class PortWriter {
  readonly #cloud: Cloud;
  readonly #undoRecord: UndoRecord;
  readonly #want: Settings;
  readonly #isVisible = new Map<string, Promise<boolean>>();

  constructor(cloud: Cloud, undoRecord: UndoRecord, want: Settings) {
    this.#cloud = cloud;
    this.#undoRecord = undoRecord;
    this.#want = want;
  }

  /** Refuses, without writing, what could not be undone. */
  async check({ selected, leaving }: Selection): Promise<void> {
    const check = (port: Port, want: Settings): Promise<void> =>
      this.#checkGroups(port, step(port, this.#undoRecord.get(port.id), want).changes);
    for (const port of selected) await check(port, this.#want);
    for (const port of leaving) await check(port, {});
  }

  async apply(selection: Selection): Promise<void> {
    await this.check(selection);
    await eachPort(selection.selected, (port, written) =>
      this.#unlessVanished(port, this.#bring(port, this.#want, written)),
    );
    await eachPort(selection.leaving, async (port, written) => {
      await this.#unlessVanished(port, this.#bring(port, {}, written));
      this.#undoRecord.delete(port.id);
    });
  }

  /** "Not found" may be about a group or a policy, so the port itself is asked for. */
  async #unlessVanished({ id }: Port, work: Promise<void>): Promise<void> {
    try {
      await work;
    } catch (error) {
      if (await this.#cloud.fetch(ports, id).catch(() => true)) throw error;
      this.#undoRecord.delete(id);
    }
  }

  #bring(listed: Port, want: Settings, written: () => void): Promise<void> {
    const cloud = this.#cloud.fork();
    return inTurn(cloud, listed, this.#undoRecord.get(listed.id), (port, claims) => {
      if (claims) this.#undoRecord.set(port.id, claims);
      return this.#write(cloud, port, want, written);
    });
  }

  async #write(cloud: Cloud, listed: Port, want: Settings, written: () => void): Promise<Claims> {
    const [undoRecord, { id }] = [this.#undoRecord, listed];
    let next = step(listed, undoRecord.get(id), want);
    if (next.lines.length > 0) {
      let tagsBefore: string[] = [];
      let sent: Body = {};
      const change = async (port: Port): Promise<Body | undefined> => {
        next = step(port, undoRecord.get(id), want);
        tagsBefore = port.tags ?? [];
        await this.#checkGroups(port, next.changes);
        sent = await this.#body(port, next.changes, want);
        undoRecord.set(id, next.meanwhile);
        return isBlank(sent) ? undefined : sent;
      };
      await cloud.modify(ports, id, change, { written: () => !isBlank(sent) && written() });
      if (sent.security_groups) await this.#confirmGroups(cloud, id, want);
      const { tags } = next.changes;
      if (tags) await changeTags(cloud, ports, id, without(tagsBefore, tags), without(tags, tagsBefore));
    }
    undoRecord.set(id, next.claims);
    return next.claims;
  }

  /** A group or policy that was deleted while we kept it off the port cannot be put back. */
  async #body(port: Port, { tags: _, ...body }: Changes, want: Settings): Promise<Body> {
    if (body.security_groups) {
      const restored = without(body.security_groups, [...port.security_groups, ...(want.security_group_ids ?? [])]);
      for (const id of restored)
        if (!(await this.#canSee(id))) body.security_groups = without(body.security_groups, [id]);
    }
    if (typeof body.qos_policy_id === "string" && !want.qos_policy_id) {
      if (!(await this.#cloud.fetch(qosPolicies, body.qos_policy_id))) body.qos_policy_id = null;
    }
    return body;
  }

  async #confirmGroups(cloud: Cloud, id: string, { security_group_ids: wanted = [] }: Settings): Promise<void> {
    const port = await cloud.require(ports, id);
    if (without(wanted, port.security_groups).length === 0) return;
    throw new CloudError(
      `Neutron accepted the security groups of port ${describeRow(port)} and did not set them. ` +
        'It ignores groups on a port whose device_owner starts with "network:".',
    );
  }

  async #checkGroups(port: Port, changes: Changes): Promise<void> {
    if (!changes.security_groups) return;
    for (const id of port.security_groups) if (!(await this.#canSee(id))) throw hiddenGroupError(port, id);
  }

  #canSee(id: string): Promise<boolean> {
    const isVisible = this.#isVisible.get(id) ?? unlessHidden(this.#cloud.fetch(securityGroups, id)).then(Boolean);
    this.#isVisible.set(id, isVisible);
    return isVisible;
  }
}
