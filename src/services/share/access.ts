import type { Cloud } from "../../cloud/cloud.ts";
import { unlessGone } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { type Progress, untilCarriedOut } from "../../cloud/rest/background.ts";
import { type Collection, toRow, unwrap } from "../../cloud/rest/collection.ts";
import { row } from "../../cloud/rest/shapes.ts";
import { canonicalPrefix, ipVersionOf } from "../../kit/addresses.ts";
import { apiVersion } from "../../kit/features.ts";
import { part } from "../../kit/part.ts";
import { rowsByParent } from "../../kit/rest-listing.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { childIdentity } from "../../kit/two-part-id.ts";
import { ref, string } from "../../schema/field.ts";
import type { ListOp } from "../../schema/listing.ts";
import { NOT_READ } from "../../schema/values.ts";
import { actOnShare, explained, restingShare } from "./activity.ts";
import { type AccessRule, accessRules, shares } from "./api.ts";
import { timeouts } from "./fields.ts";

/** What Manila shows in place of a value that another user has locked from view. */
const MASK = "******";

const client = part(accessRules, {
  fields: {
    access_to: string("The client: an address or CIDR, a user, a certificate's common name or a Ceph id.")
      .canonical(canonicalPrefix)
      .required()
      .forceNew(),
    access_key: string("The secret that a `cephx` client mounts with.").computed().sensitive(),
  },
  read: ({ access_to, access_key }) =>
    access_to === MASK ? { access_to: NOT_READ, access_key: NOT_READ } : { access_to, access_key },
});

async function revoke(cloud: Cloud, shareId: string, id: string): Promise<void> {
  const share = await restingShare(cloud, shareId);
  if (!share) return;
  // Before this version, Manila refuses to change the rules of a share that has failed.
  const microversion = share.status === "error" ? "2.74" : accessRules.microversion;
  const progress = async (): Promise<Progress> => {
    const rule = await cloud.fetch(accessRules, id);
    if (!rule) return "done";
    if (!rule.state) return "unknown";
    return ["queued_to_deny", "denying"].includes(rule.state) ? "working" : "idle";
  };
  const deny = { deny_access: { access_id: id } };
  await untilCarriedOut(cloud, {
    send: () =>
      exactlyOnce(cloud, {
        send: () => unlessGone(actOnShare(cloud, shareId, deny, microversion)),
        tookEffect: async () => (await progress()) !== "idle",
      }),
    wait: (judge) => cloud.deadline.until(`the access rule ${id} to be revoked`, async () => judge(await progress())),
    failure: async () =>
      `The access rule ${id} could not be revoked: it is in status ${cloud.seen(accessRules, id)?.state}.`,
  });
}

/** Manila lists the rules of one share at a time, and the listed rules do not name that share. */
async function listRules(op: ListOp): Promise<AccessRule[]> {
  const rulesOf = (share_id: string): Collection => ({ ...accessRules, shape: row({}), listQuery: { share_id } });
  return (await rowsByParent(op, shares, rulesOf)).flatMap(([share_id, rules]) =>
    rules.map((rule) => toRow(accessRules, { ...rule, share_id })),
  );
}

export const shareAccess = restResource("openstack_sharedfilesystem_share_access_v2", accessRules, {
  doc: "Lets a client mount a share.",
  needs: apiVersion("share", "2.45"),
  fields: {
    share_id: ref(shares, "The share.").required().forceNew(),
    access_type: string("How the client is recognized.").oneOf("ip", "user", "cert", "cephx").required().forceNew(),
    access_level: string("Whether it may write too.").oneOf("rw", "ro").required().forceNew(),
    state: string("The rule's status, such as `active`.").computed(),
  },
  identity: childIdentity("share_id", "<share id>/<rule id>"),
  ready: ["active"],
  timeouts,
})
  .with(client)
  .findBy([["share_id", "access_type", "access_to"]], { parent: "share_id", rows: listRules })
  .override((base) => ({
    plan(draft) {
      const { access_type, access_to } = draft.config;
      if (access_type !== "ip" || typeof access_to !== "string" || ipVersionOf(access_to)) return;
      draft.refuse("access_to", 'must be an IP address or a CIDR such as "192.0.2.0/24", since access_type is "ip"');
    },
    async create({ cloud, want: { share_id, access_type, access_to, access_level } }) {
      await restingShare(cloud, share_id);
      const { id } = await cloud.createBy({
        collection: accessRules,
        body: { share_id, access_type, access_to, access_level },
        send: async ({ share_id: _, ...allow_access }) =>
          unwrap(accessRules, (await actOnShare(cloud, share_id, { allow_access }, accessRules.microversion)).body),
      });
      return id;
    },
    finish: (op) => explained(op.cloud, op.want.share_id, () => base.finish(op)),
    delete: ({ cloud, id, prior }) => explained(cloud, prior.share_id, () => revoke(cloud, prior.share_id, id)),
  }));
