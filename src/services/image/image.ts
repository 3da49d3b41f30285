import type { Cloud } from "../../cloud/cloud.ts";
import type { Body, Row } from "../../cloud/rest/collection.ts";
import { allTags } from "../../kit/default-tags.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { apiVersion } from "../../kit/features.ts";
import { plainBody, plainChanges } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { bool, int, string } from "../../schema/field.ts";
import type { Draft } from "../../schema/operations.ts";
import type { Check, Fields } from "../../schema/spec.ts";
import { NEW_ID, NOT_READ } from "../../schema/values.ts";
import { images } from "./api.ts";
import { listImages } from "./list-images.ts";
import { properties, propertyChanges } from "./properties.ts";
import { source } from "./source.ts";

const notNegative: Check<number> = (value) => (value < 0 ? "must not be negative" : undefined);
const uuid: Check<string> = (text) =>
  /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? undefined : "must be a UUID";

const fields = {
  name: string("Its name.").required(),
  image_id: string("The id to give it. The cloud never accepts an id twice, even after a deletion.")
    .api("id")
    .auto()
    .forceNew()
    .canonical(lowerCase)
    .check(uuid),
  container_format: string("The format around the disk.")
    .required()
    .forceNew()
    .oneOf("bare", "ovf", "aki", "ari", "ami", "ova", "docker", "compressed"),
  disk_format: string("The format of the disk.")
    .required()
    .forceNew()
    .oneOf("raw", "vhd", "vhdx", "vmdk", "vdi", "iso", "ploop", "qcow2", "aki", "ari", "ami"),
  min_disk_gb: int("The smallest disk that it boots on, in GiB.").api("min_disk").default(0).check(notNegative),
  min_ram_mb: int("The least memory that it boots with, in MiB.").api("min_ram").default(0).check(notNegative),
  protected: bool("Whether the cloud refuses to delete it.").default(false),
  hidden: bool("Whether lists leave it out.").api("os_hidden").needs(apiVersion("image", "2.7")).default(false),
  visibility: string("Who may use it.").default("private").oneOf("public", "private", "shared", "community"),
  tags: string("Its tags.").set(),
  all_tags: allTags,
  checksum: string("The MD5 of its data.").computed(),
  size_bytes: int("The size of its data.").api("size").computed(),
  status: string("Its status, such as `active`.").computed(),
  owner: string("The id of the project that owns it.").computed(),
  file: string("The path of its data in the image API.").computed(),
  schema: string("The path of its JSON schema in the image API.").computed(),
  created_at: string("When it was created.").computed(),
  updated_at: string("When it was last changed.")
    .computed()
    .follows(
      "name",
      "min_disk_gb",
      "min_ram_mb",
      "protected",
      "hidden",
      "visibility",
      "tags",
      "all_tags",
      "properties",
    ),
};

const isPlain = (name: string): name is keyof typeof fields => name in fields;

function change(op: "add" | "replace" | "remove", key: string, value?: unknown): Body {
  return { op, path: `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`, value };
}

async function patch(cloud: Cloud, id: string, changes: Body[]): Promise<void> {
  const headers = { "content-type": "application/openstack-images-v2.1-json-patch" };
  if (changes.length > 0) await cloud.call(images, [id], { method: "PATCH", body: changes, headers });
}

/** A resource that refers to this id can then tell that the image is new, and plan its own replacement at once. */
function planId(draft: Draft<Fields>): void {
  const { image_id } = draft.config;
  if (image_id === undefined) draft.set("image_id", NEW_ID);
  draft.set("id", typeof image_id === "string" ? lowerCase(image_id) : (image_id ?? NEW_ID));
}

export const image = restResource("openstack_images_image_v2", images, {
  doc: "A disk image, uploaded from a file or a URL.",
  erases: erasesItself("the image"),
  fields,
  timeouts: { create: "30m" },
})
  .with(properties)
  .with(source)
  .override((base) => ({
    plan(draft) {
      base.plan(draft);
      if (!draft.prior) planId(draft as Draft<Fields>);
      const keepsId = draft.prior && draft.config.image_id && !draft.changed("image_id");
      if (
        keepsId &&
        draft.changed("container_format", "disk_format", "local_file_path", "image_source_url", "decompress")
      ) {
        draft.refuse("image_id", "must change too: this replaces the image, and the cloud never accepts an id twice");
      }
    },
    async create(op) {
      await source.createBody?.(op);
      // Glance before 2.7 refuses the key.
      const os_hidden = op.want.hidden || undefined;
      // Protection comes last, or an image whose upload failed could not be replaced.
      const body = {
        ...(await properties.createBody?.(op)),
        ...plainBody(fields, op.want),
        protected: false,
        os_hidden,
      };
      const { image_id } = op.want;
      const rows = async (cloud: Cloud): Promise<Row[]> => [(await cloud.fetch(images, image_id ?? "")) ?? []].flat();
      return (await op.cloud.create(images, body, { rows })).id;
    },
    async finish(op) {
      await base.finish(op);
      if (op.want.protected) await patch(op.cloud, op.id, [change("replace", "protected", true)]);
    },
    async read(op) {
      const seen = await base.read(op);
      // Glance may convert what it downloads. The formats cannot change after that, so the state keeps those asked for.
      return seen && op.known.web_download ? { ...seen, disk_format: NOT_READ, container_format: NOT_READ } : seen;
    },
    async update(op) {
      const { cloud, id } = op;
      const { set, remove } = propertyChanges(op);
      const plain = plainChanges(fields, op.want, (name) => isPlain(name) && op.changed(name));
      // Removing what is already gone is a conflict, also when it is our own request that was resent.
      await cloud.deadline.retry(
        ({ status, resent }) => status === 409 && resent,
        async () => {
          const current = remove.length > 0 ? await cloud.require(images, id) : {};
          await patch(cloud, id, [
            ...Object.entries(plain).map(([key, value]) => change("replace", key, value)),
            ...Object.entries(set).map(([key, value]) => change("add", key, value)),
            ...remove.filter((key) => Object.hasOwn(current, key)).map((key) => change("remove", key)),
          ]);
        },
      );
    },
  }))
  .findBy([["name"]], {
    rows: (op) => listImages(op),
    shared: ({ visibility }) => visibility === "public" || visibility === "community",
  });
