import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, CloudError, ConflictError, unlessGone } from "../../cloud/errors.ts";
import { newId } from "../../cloud/recovery/token.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { anyObject, parseReply, type Row, toRow, under } from "../../cloud/rest/collection.ts";
import { plainBody, plainChanges, plainValues } from "../../kit/plain.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { resource } from "../../schema/definition.ts";
import type { Feature } from "../../schema/feature.ts";
import { int, ref, string } from "../../schema/field.ts";
import { namesOf, type Seen } from "../../schema/inferred.ts";
import { isUnknown } from "../../schema/values.ts";
import { encryptions, managedVolumeTypes } from "./admin-api.ts";
import { volumes } from "./api.ts";

const TYPE = "openstack_blockstorage_volume_type_encryption_v3";
/** A write's path ends in an id, which Cinder ignores. Its own client sends this one. */
const ANY_ID = "provider";
const ENOUGH_VOLUMES = 10;

const settings = {
  encryption_provider: string("The format, such as `luks`.").api("provider").required(),
  control_location: string("Who encrypts: Nova (`front-end`) or Cinder (`back-end`).")
    .default("front-end")
    .oneOf("front-end", "back-end"),
  cipher: string("The cipher, such as `aes-xts-plain64`."),
  key_size: int("The key's length in bits, such as 256.").check((bits) =>
    bits > 0 ? undefined : "must be at least 1",
  ),
};

const fields = {
  volume_type_id: ref(managedVolumeTypes, "The volume type.").required().forceNew(),
  ...settings,
  encryption_id: string("Cinder's id for these settings.").computed(),
};

/** Cinder answers `{}` for a type that is not encrypted. */
async function encryptionOf(cloud: RestClient, typeId: string): Promise<Row | undefined> {
  const collection = under(encryptions, typeId);
  const reply = await unlessGone(cloud.call(collection, []));
  const shown = reply && parseReply(anyObject, reply.body, "a volume type's encryption");
  return shown?.encryption_id ? toRow(collection, shown) : undefined;
}

/** Some of the type's volumes, in any project. Cinder ignores the filter unless an administrator sends it. */
async function volumesOf(cloud: RestClient, typeId: string): Promise<string[]> {
  const { name } = await cloud.require(managedVolumeTypes, typeId);
  const rows = await cloud.list(volumes, { all_tenants: "true", volume_type_id: typeId }, ENOUGH_VOLUMES);
  return abridge(rows.filter(({ volume_type }) => volume_type === name || volume_type === typeId).map(describeRow));
}

const unusedType = (typeId: string): Feature => ({
  name: "a volume type without volumes",
  async absence(cloud) {
    const found = await volumesOf(cloud, typeId);
    if (found.length === 0) return undefined;
    return `and ${typeId} has ${found.join(", ")}. Make a new type with this encryption, and retype them to it`;
  },
});

/** Names the volumes for which Cinder refuses a write. */
async function explained<T>(cloud: Cloud, typeId: string, write: Promise<T>): Promise<T> {
  try {
    return await write;
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 400 && /in use/i.test(error.detail))) throw error;
    const found = await volumesOf(cloud, typeId).catch(() => []);
    const rule = "Cinder cannot add, change or remove the encryption of a volume type that has volumes.";
    throw new CloudError([rule, ...found.map((each) => `- ${each}`), error.message].join("\n"));
  }
}

export const volumeTypeEncryption = resource(TYPE, {
  doc:
    "Encrypts the volumes of a type. It needs admin, and can be added, changed or removed only while the type has no " +
    "volumes. Give volumes this resource's `volume_type_id` as their type, so that none is made before it.",
  fields,
  identity: { format: "<volume type id>" },
  keys: { by: [["volume_type_id"]] },
  async *list(op) {
    for (const { id } of await listedOnce(op, managedVolumeTypes)) {
      if (await encryptionOf(op.cloud, id)) yield { id, values: { volume_type_id: id } };
    }
  },
  plan(draft) {
    const names = ["volume_type_id", ...namesOf(settings)] as const;
    const changed = names.find((name) => draft.changed(name) && !isUnknown(draft.planned(name)));
    if (!changed) return;
    for (const typeId of new Set([draft.prior?.volume_type_id, draft.planned("volume_type_id")])) {
      if (typeof typeId === "string") draft.needs(changed, unusedType(typeId), "");
    }
  },
  async create({ cloud, want }) {
    const typeId = want.volume_type_id;
    if (await encryptionOf(cloud, typeId)) {
      throw new ConflictError(
        `The type is encrypted already. To manage that, run: tofu import ${TYPE}.<name> ${typeId}`,
      );
    }
    // Cinder stores the id that a request brings.
    const encryption_id = newId();
    const created = cloud.create(
      under(encryptions, typeId),
      { ...plainBody(settings, want), encryption_id },
      {
        rows: async (through) => [(await encryptionOf(through, typeId)) ?? []].flat(),
        proves: (_, row) => row.id === encryption_id,
      },
    );
    await explained(cloud, typeId, created);
    return typeId;
  },
  async read({ cloud, id }) {
    const row = await encryptionOf(cloud, id);
    return row && (plainValues(fields, row) as Seen<typeof fields>);
  },
  async update({ cloud, id, want, changed }) {
    const body = plainChanges(settings, want, (name) => changed(name as keyof typeof settings));
    if (Object.keys(body).length === 0) return;
    // Cinder would pass an empty cipher on to the key manager.
    if (body.cipher === "") body.cipher = null;
    await explained(cloud, id, cloud.update(under(encryptions, id), ANY_ID, body));
  },
  delete: ({ cloud, id }) => explained(cloud, id, cloud.delete(under(encryptions, id), ANY_ID)),
});
