import type { Cloud } from "../../../cloud/cloud.ts";
import { CloudError, unlessHidden } from "../../../cloud/errors.ts";
import type { Body } from "../../../cloud/rest/collection.ts";
import { part } from "../../../kit/part.ts";
import { findOne } from "../../../kit/search.ts";
import { block, bool, ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import { elementsOf, membersOf } from "../../../schema/meaning.ts";
import type { Draft, UpdateOp } from "../../../schema/operations.ts";
import { holdsUnknown, isBlank, isKnown, NEW_ID, NOT_READ, UNKNOWN } from "../../../schema/values.ts";
import { type Image, images, nameFilter } from "../../image/api.ts";
import { type Server, servers } from "../api.ts";
import { act, isBusy } from "./activity.ts";
import { type BlockDevice, blockDeviceFields, isBootVolume, isLocalImage } from "./disks/block-device.ts";
import { adminPassword, passwordOf } from "./guest.ts";
import { PAUSED_OR_SHELVED, startIfIn } from "./power.ts";
import { forgetPrevious, isPrevious, notePrevious } from "./previous-values.ts";

// Existing state holds these two texts.
const NO_IMAGE = "Attempt to boot from volume - no image supplied";
export const IMAGE_GONE = "Image not found";

const LAUNCHED = "OS-SRV-USG:launched_at";

const fields = {
  image_id: ref(
    images,
    "Image to boot; a change replaces the server. Without it and `image_name`, `OS_IMAGE_ID`. " +
      "A server that boots from a volume ignores both.",
  ).auto(),
  image_name: string(
    "Image by name, unless `image_id` is given. Without both, `OS_IMAGE_NAME`. " +
      "It stays as it was when the server was built, even if the image is renamed or deleted.",
  ).auto(),
  rebuild_on_image_change: bool(
    "When the image or `personality` changes, rebuild the server instead of replacing it. " +
      "It keeps its id, addresses and volumes, but **its root disk is erased**, and `prevent_destroy` does not stop that.",
  ),
  personality: block(
    "Files to put on the root disk. A change of their paths counts as a change of image. New content alone is only recorded, unless `rebuild_on_image_change` is true.",
    {
      file: string("Absolute path.").required(),
      content: string("The file's text.").required(),
    },
  ).set(),
};
const uses = { ...blockDeviceFields, ...adminPassword.fields };
type Fields = typeof fields & typeof uses;

export const imageWithId = (cloud: Cloud, id: string): Promise<Image | undefined> =>
  cloud.once(`image ${id}`, () => unlessHidden(cloud.fetch(images, id)));

const nameOf = (image: Image | undefined): string | undefined => (image ? (image.name ?? undefined) : IMAGE_GONE);

/** For a data source, which must see a rename that this run has made. */
export const currentImageName = async (cloud: Cloud, id: string): Promise<string | undefined> =>
  nameOf(await unlessHidden(cloud.get(images, id)));

export const imageNamed = (cloud: Cloud, name: string): Promise<Image> =>
  findOne(cloud, images, { name }, { name: nameFilter(name) });

async function wantedImage(cloud: Cloud, want: State<Fields>): Promise<string | undefined> {
  if (want.image_id !== undefined) return want.image_id;
  const name = want.image_name;
  if (name !== undefined) return (await imageNamed(cloud, name)).id;
  return want.block_device.find(isLocalImage)?.uuid;
}

function personalityBody({ personality }: State<Fields>): Body[] | undefined {
  if (isBlank(personality)) return undefined;
  return personality.map(({ file, content }) => ({ path: file, contents: Buffer.from(content).toString("base64") }));
}

function planNew(draft: Draft<Fields>): void {
  const { config, env } = draft;
  const devices = config.block_device;
  if (config.image_id !== undefined || config.image_name !== undefined || !isKnown<BlockDevice[]>(devices)) return;
  if (devices.some((device) => isBootVolume(device) || isLocalImage(device))) return;
  if (env.OS_IMAGE_ID) draft.set("image_id", env.OS_IMAGE_ID);
  else if (env.OS_IMAGE_NAME) draft.set("image_name", env.OS_IMAGE_NAME);
  else {
    const ways = "unless a block_device is the boot volume, or OS_IMAGE_ID or OS_IMAGE_NAME is set";
    draft.refuse("image_id", `or image_name is required, ${ways}`);
  }
}

/** The argument by which the configuration asks for another image than it did before, if it does. */
function changedImage(draft: Draft<Fields>, prior: State<Fields>): "image_id" | "image_name" | undefined {
  const name = draft.config.image_id === undefined ? "image_name" : "image_id";
  if (!draft.changed(name) || prior.image_id === undefined) return undefined;
  const remedy = "To build it anew, apply with -replace";
  if (isPrevious(draft.privateState, name, draft.config[name])) {
    draft.warn(name, `is not applied: someone has rebuilt the server from the image ${prior.image_id}. ${remedy}`);
    return undefined;
  }
  if (prior[name] === IMAGE_GONE) {
    draft.warn(name, `cannot be compared with the server's image ${prior.image_id}, which is gone. ${remedy}`);
    return undefined;
  }
  return name;
}

/** Upstream ignores new content under the same paths, so its states may differ from their configurations in that. */
function hasSamePaths(draft: Draft<Fields>, prior: State<Fields>): boolean {
  const paths = (files: unknown): unknown[] => elementsOf(files).map((each) => membersOf(each).file);
  const [asked, had] = [paths(draft.planned("personality")), paths(prior.personality)];
  return asked.length === had.length && had.every((path) => asked.includes(path));
}

function planChange(draft: Draft<Fields>, prior: State<Fields>): void {
  const onVolume = prior.image_id === NO_IMAGE || prior.block_device.some(isBootVolume);
  const image = onVolume ? undefined : changedImage(draft, prior);
  if (!image) draft.keep("image_id", "image_name");
  // After an import, the plan does not hold the flag yet.
  const rebuilds = draft.config.rebuild_on_image_change === true && !onVolume;
  const newFiles = draft.changed("personality") && (rebuilds || !hasSamePaths(draft, prior));
  if (draft.changed("personality") && !newFiles && !image) {
    draft.recordOnly("personality");
    draft.warn("personality", "has new content, which only a new server gets. To build one, apply with -replace");
  }
  const cause = image ?? (newFiles ? "personality" : undefined);
  if (!cause) return;
  if (rebuilds) {
    draft.warn(cause, "changes, so the server will be rebuilt in place. Everything on its root disk will be erased");
    const other = image === "image_id" ? "image_name" : "image_id";
    if (image && draft.config[other] === undefined) draft.set(other, UNKNOWN);
    return;
  }
  const isCertain = (name: "image_id" | "image_name" | "personality"): boolean =>
    draft.config[name] === NEW_ID || !holdsUnknown(draft.config[name]);
  const certain = (newFiles ? ([cause, "personality"] as const) : ([cause] as const)).find(isCertain);
  if (certain) draft.replace(certain);
  else draft.postpone(cause);
  if (certain === "image_name") {
    const remedy = `To keep the server and its disk, set image_id = ${JSON.stringify(prior.image_id)}`;
    draft.warn(certain, `changes, so the server is replaced even if its image was only renamed. ${remedy}`);
  }
}

async function rebuild({ cloud, id, want, changed, record, privateState }: UpdateOp<Fields>): Promise<void> {
  if (!want.rebuild_on_image_change || !changed("image_id", "image_name", "personality")) return;
  const current = (await cloud.require(servers, id)).image?.id;
  const imageRef = changed("image_id", "image_name") ? await wantedImage(cloud, want) : current;
  if (imageRef === current && !changed("personality")) return;
  await startIfIn(cloud, id, PAUSED_OR_SHELVED);
  try {
    // Without a password, Nova makes up a new one.
    const action = { rebuild: { imageRef, personality: personalityBody(want), adminPass: passwordOf(want) } };
    const server = await cloud.lock(servers, id, async () => {
      // A rebuild from the same image shows only in the time of the launch.
      const launch = (await cloud.require(servers, id))[LAUNCHED];
      const isRebuilt = (now: Server): boolean =>
        now.image?.id === imageRef && (imageRef !== current || now[LAUNCHED] !== launch);
      return act(cloud, id, action, isRebuilt);
    });
    if (server.image?.id !== imageRef) throw new CloudError(`Nova did not rebuild the server from ${imageRef}.`);
  } catch (error) {
    // Our own rebuild may have changed the image, so the next read must not report it as somebody else's.
    record({ image_id: undefined, image_name: undefined });
    throw error;
  }
  forgetPrevious(privateState, "image_id", "image_name");
  record({ image_id: imageRef, personality: want.personality });
  if (imageRef !== current) record({ image_name: want.image_name });
}

export const image = part(servers, {
  fields,
  uses,
  rules: {
    personality: (want) =>
      want.personality.length > 0 &&
      want.block_device.some((device) => device.multiattach || device.volume_type) &&
      "cannot be used together with a block_device's volume_type or multiattach",
  },
  plan: (draft) => (draft.prior ? planChange(draft, draft.prior) : planNew(draft)),
  createBody: async ({ cloud, want }) => ({
    imageRef: want.block_device.some(isBootVolume) ? "" : await wantedImage(cloud, want),
    personality: personalityBody(want),
  }),
  update: rebuild,
  async read(server, { cloud, known, privateState }) {
    const notRead = { personality: NOT_READ, rebuild_on_image_change: NOT_READ };
    const id = server.image?.id;
    if (!id) return { ...notRead, image_id: known.image_id ?? NO_IMAGE, image_name: known.image_name };
    // While Nova unshelves a server, it shows the snapshot as its image.
    if (isBusy(server) && known.image_id) return { ...notRead, image_id: NOT_READ, image_name: NOT_READ };
    const rebuilt = (known.image_id ?? id) !== id;
    if (rebuilt) for (const name of ["image_id", "image_name"] as const) notePrevious(privateState, name, known[name]);
    const knownName = rebuilt ? undefined : known.image_name;
    return { ...notRead, image_id: id, image_name: knownName ?? nameOf(await imageWithId(cloud, id)) };
  },
});
