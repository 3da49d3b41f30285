import { images } from "../../api/image.ts";
import { imageMembers } from "../../api/image-members.ts";
import { type Cloud, unlessGone } from "../../cloud/cloud.ts";
import { plainValues } from "../../kit/plain.ts";
import { onlyMatch } from "../../kit/search.ts";
import { splitId } from "../../kit/two-part-id.ts";
import { resource } from "../../schema/definition.ts";
import { ref, string } from "../../schema/field.ts";
import type { Seen } from "../../schema/inferred.ts";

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

async function readMember(cloud: Cloud, id: string): Promise<Seen<typeof fields> | undefined> {
  const [imageId, memberId] = splitId(id, ID_FORMAT);
  const row = await cloud.get(imageMembers(imageId), memberId);
  return row && (plainValues(fields, row) as Seen<typeof fields>);
}

function setStatus(cloud: Cloud, id: string, status: string | undefined): Promise<void> {
  const [imageId, memberId] = splitId(id, ID_FORMAT);
  return cloud.update(imageMembers(imageId), memberId, { status });
}

async function onlyMember(cloud: Cloud, image_id: string): Promise<string> {
  const members = imageMembers(image_id);
  return (await onlyMatch(members.name, await cloud.list(members), { image_id })).id;
}

export const imageAccess = resource("openstack_images_image_access_v2", {
  doc: "Shares an image with another project. Setting `status` here needs admin; the other project uses `openstack_images_image_access_accept_v2`.",
  fields,
  importId: { format: ID_FORMAT },
  async create({ cloud, want: { image_id, member_id } }) {
    // The request calls `member` what the row calls `member_id`.
    const { id } = await cloud.create(imageMembers(image_id), { member_id }, { body: { member: member_id } });
    return `${image_id}/${id}`;
  },
  async finish({ cloud, id, want }) {
    if (want.status && want.status !== "pending") await setStatus(cloud, id, want.status);
  },
  read: ({ cloud, id }) => readMember(cloud, id),
  update: ({ cloud, id, want }) => setStatus(cloud, id, want.status),
  delete({ cloud, id }) {
    const [imageId, memberId] = splitId(id, ID_FORMAT);
    return cloud.delete(imageMembers(imageId), memberId);
  },
});

export const imageAccessAccept = resource("openstack_images_image_access_accept_v2", {
  doc: "Answers another project's offer of an image. Destroying it rejects the image.",
  fields: {
    ...fields,
    member_id: string("The project that answers. It defaults to the only member that you can see.").auto().forceNew(),
    status: status.required(),
  },
  importId: { format: "<image id>[/<member id>]" },
  async create({ cloud, want }) {
    const id = `${want.image_id}/${want.member_id ?? (await onlyMember(cloud, want.image_id))}`;
    await setStatus(cloud, id, want.status);
    return id;
  },
  async read({ cloud, id: given }) {
    const id = given.includes("/") ? given : `${given}/${await onlyMember(cloud, given)}`;
    const seen = await readMember(cloud, id);
    return seen && { ...seen, id };
  },
  update: ({ cloud, id, want }) => setStatus(cloud, id, want.status),
  delete: ({ cloud, id }) => unlessGone(setStatus(cloud, id, "rejected")),
});
