import type { Cloud } from "../../cloud/cloud.ts";
import { unlessHidden } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { type Body, type Collection, ownerOf, unwrap } from "../../cloud/rest/collection.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { ref, string } from "../../schema/field.ts";
import { dnsZones, transferAccepts, transferRequests } from "./api.ts";
import { awaitingStatus, statusCheck, TIMEOUTS } from "./shared.ts";

const offer = restResource("openstack_dns_transfer_request_v2", transferRequests, {
  doc: "Offers a DNS zone to another project.",
  fields: {
    zone_id: ref(dnsZones, "The zone.").required().forceNew(),
    target_project_id: string("The only project that may accept. By default any that has the key may.")
      .auto()
      .forceNew(),
    key: string("What the other project needs to accept. The cloud picks it.").auto().forceNew(),
    description: string("Its description."),
    ...statusCheck,
  },
  timeouts: TIMEOUTS,
})
  .with(valueSpecs)
  .findBy([["zone_id"]], {
    // The list also has other projects' offers to ours, which it shows without their owner.
    rows: async (op) => (await listedOnce(op, transferRequests)).filter((row) => ownerOf(transferRequests, row)),
  });

export const transferRequest = offer.override(awaitingStatus(["description"], ["ACTIVE", "COMPLETE"])).override(() => ({
  plan(draft) {
    if (typeof draft.config.key === "string" && draft.config.key !== draft.prior?.key) {
      draft.refuse("key", "cannot be chosen: the cloud picks it");
    }
  },
  async create(op) {
    const { cloud, want } = op;
    const { key: _, ...body } = await offer.createBody(op);
    const send = async ({ zone_id: _zone, ...sent }: Body): Promise<Body> => {
      const below = [want.zone_id, "tasks", "transfer_requests"];
      return unwrap(transferRequests, (await cloud.call(dnsZones, below, { method: "POST", body: sent })).body);
    };
    return (await cloud.createBy({ collection: transferRequests, body, send })).id;
  },
}));

/** Whether the offer was used, and its zone is the login's project's now. */
async function wasAccepted(cloud: Cloud, offerId: string): Promise<boolean> {
  const offered = await unlessHidden(cloud.fetch(transferRequests, offerId));
  if (offered?.status !== "COMPLETE") return false;
  const zone = await cloud.fetch(dnsZones, String(offered.zone_id));
  return zone !== undefined && zone.project_id === (await cloud.connection.identity(cloud.deadline.signal)).projectId;
}

/**
 * Only an administrator can find an accept's id without the reply. Other users get the offer's id, since both are
 * deleted together.
 */
const acceptOrOffer = (accepts: Collection, { id, zone_transfer_request_id }: Body): Collection =>
  id && id === zone_transfer_request_id ? transferRequests : accepts;

const accept = restResource("openstack_dns_transfer_accept_v2", transferAccepts, {
  doc: "Takes over a DNS zone that another project has offered. Destroying it does not give the zone back, and with `disable_status_check` sends nothing.",
  fields: {
    zone_transfer_request_id: ref(transferRequests, "The offer.").required().forceNew(),
    key: string("The offer's key.").required().forceNew().notReadBack(),
    ...statusCheck,
  },
  collectionFor: acceptOrOffer,
  timeouts: TIMEOUTS,
})
  .with(valueSpecs)
  .findBy([["zone_transfer_request_id"]]);

export const transferAccept = accept.override(awaitingStatus([], ["COMPLETE"])).override(() => ({
  // An offer can be used once, and only with its key. So an accept that brought the zone to our project is ours.
  async create(op) {
    const body = await accept.createBody(op);
    const offerId = op.want.zone_transfer_request_id;
    let id = offerId;
    await exactlyOnce(op.cloud, {
      async send() {
        id = (await op.cloud.create(transferAccepts, body, { ownsParent: true })).id;
      },
      tookEffect: () => wasAccepted(op.cloud, offerId),
    });
    return id;
  },
  // It has no delete of its own: it goes with the offer, which only the offering project may delete.
  async delete({ cloud, prior }) {
    if (!prior.disable_status_check) await unlessHidden(cloud.delete(transferRequests, prior.zone_transfer_request_id));
  },
}));
