import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, CloudError, unlessGone, unlessHidden } from "../../cloud/errors.ts";
import { releaseWhole, takeOverWhole } from "../../cloud/recovery/takeover.ts";
import { type Body, ownerOf, under, unwrap } from "../../cloud/rest/collection.ts";
import { plainValues } from "../../kit/plain.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { onlyMatch } from "../../kit/search.ts";
import { splitId } from "../../kit/two-part-id.ts";
import { resource } from "../../schema/definition.ts";
import { ref, string } from "../../schema/field.ts";
import type { Seen } from "../../schema/inferred.ts";
import type { Listed, ListOp } from "../../schema/listing.ts";
import type { Op, ReadOp } from "../../schema/operations.ts";
import { imageMembers, images } from "./api.ts";
import { listImages } from "./list-images.ts";

const ID_FORMAT = "<image id>/<member id>";

const status = string("The member's answer. Only an accepted image is in its lists.").oneOf(
  "accepted",
  "rejected",
  "pending",
);

const fields = {
  image_id: ref(images, "The image, whose `visibility` must be `shared`.").required().forceNew(),
  member_id: string("The project that may use the image.").required().forceNew(),
  status: status.auto(),
  created_at: string("When the image was shared.").computed(),
  updated_at: string("When the status last changed.").computed().follows("status"),
  schema: string("The path of the member's JSON schema.").computed(),
};

/** Glance keeps the members of an image that is no longer shared, but denies them until it is shared again. */
async function fetchMember(cloud: Cloud, id: string): Promise<Body | "unshared" | undefined> {
  const [imageId, memberId] = splitId(id, ID_FORMAT);
  const members = under(imageMembers, imageId);
  try {
    return unwrap(members, (await cloud.call(members, [memberId])).body);
  } catch (error) {
    if (!(error instanceof ApiError && error.notFound)) throw error;
    return /only shared images/i.test(error.detail) ? "unshared" : undefined;
  }
}

async function readMember({ cloud, id, known, warn }: ReadOp<typeof fields>): Promise<Seen<typeof fields> | undefined> {
  const row = await fetchMember(cloud, id);
  if (row !== "unshared") return row && (plainValues(fields, row) as Seen<typeof fields>);
  if (!known.image_id) throw new CloudError("The image is not shared, so Glance shows none of its members.");
  warn(`The image is not shared at present, so its member ${id} has no effect.`);
  return plainValues(fields, {}) as Seen<typeof fields>;
}

/** A refusal that lasts while the image is not shared would keep the image itself from being destroyed. */
async function withdraw({ cloud, warn }: Op, id: string, request: Promise<void>): Promise<void> {
  await unlessGone(request).catch(async (error: unknown) => {
    if (!(error instanceof ApiError && error.status === 403) || (await fetchMember(cloud, id)) !== "unshared")
      throw error;
    warn(
      `The image is not shared at present, so Glance keeps its member ${id}. It counts again if the image is shared.`,
    );
  });
}

function setStatus(cloud: Cloud, id: string, status: string | undefined): Promise<void> {
  const [imageId, memberId] = splitId(id, ID_FORMAT);
  return cloud.update(under(imageMembers, imageId), memberId, { status });
}

async function onlyMember(cloud: Cloud, image_id: string): Promise<string> {
  const members = under(imageMembers, image_id);
  return (await onlyMatch(members.name, await cloud.list(members), { image_id })).id;
}

const keys = { by: [["image_id", "member_id"]] } as const;

/** A membership is the image's owner's to offer, and the member's to answer. `side` says whose it counts as. */
async function* listMembers(op: ListOp, side: "owner" | "member"): AsyncIterable<Listed> {
  for (const image of await listImages(op, { visibility: "shared", member_status: "all" })) {
    const owner = ownerOf(images, image);
    if (side === "owner" && op.projectId && owner !== op.projectId) continue;
    for (const { id } of (await unlessHidden(listedOnce(op, under(imageMembers, image.id)))) ?? []) {
      const values = { image_id: image.id, member_id: id };
      yield { id: `${image.id}/${id}`, values, projectId: side === "owner" ? owner : id };
    }
  }
}

export const imageAccess = resource("openstack_images_image_access_v2", {
  doc: "Shares an image with another project. Setting `status` here needs admin; the other project uses `openstack_images_image_access_accept_v2`.",
  fields,
  identity: { format: ID_FORMAT, of: (id, want) => `${want.image_id}/${id}` },
  keys,
  list: (op) => listMembers(op, "owner"),
  async create({ cloud, want: { image_id, member_id } }) {
    // The request calls `member` what the row calls `member_id`.
    const { id } = await cloud.create(
      under(imageMembers, image_id),
      { member_id },
      { wrap: () => ({ member: member_id }) },
    );
    return `${image_id}/${id}`;
  },
  async finish({ cloud, id, want }) {
    if (want.status && want.status !== "pending") await setStatus(cloud, id, want.status);
  },
  read: readMember,
  update: ({ cloud, id, want }) => setStatus(cloud, id, want.status),
  delete(op) {
    const [imageId, memberId] = splitId(op.id, ID_FORMAT);
    return withdraw(op, op.id, op.cloud.delete(under(imageMembers, imageId), memberId));
  },
});

const answerOf = (id: string): string => `the answer of ${id}`;

export const imageAccessAccept = resource("openstack_images_image_access_accept_v2", {
  doc: "Answers another project's offer of an image. Destroying it rejects the image.",
  fields: {
    ...fields,
    member_id: string("The project that answers. It defaults to the only member that you can see.").auto().forceNew(),
    status: status.required(),
  },
  identity: { format: "<image id>[/<member id>]" },
  keys,
  list: (op) => listMembers(op, "member"),
  async create(op) {
    const { cloud, want } = op;
    const id = `${want.image_id}/${want.member_id ?? (await onlyMember(cloud, want.image_id))}`;
    await takeOverWhole(op, answerOf(id), () => setStatus(cloud, id, want.status));
    return id;
  },
  async read(op) {
    const id = op.id.includes("/") ? op.id : `${op.id}/${await onlyMember(op.cloud, op.id)}`;
    const seen = await readMember({ ...op, id });
    return seen && { ...seen, id };
  },
  update: ({ cloud, id, want }) => setStatus(cloud, id, want.status),
  delete: (op) => releaseWhole(op, answerOf(op.id), () => withdraw(op, op.id, setStatus(op.cloud, op.id, "rejected"))),
});
