import { type FileHandle, open } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { CloudError } from "../../cloud/errors.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import { part } from "../../kit/part.ts";
import { bool, string } from "../../schema/field.ts";
import type { FinishOp } from "../../schema/operations.ts";
import { NOT_READ, UNKNOWN } from "../../schema/values.ts";
import { images } from "./api.ts";
import { decoderFor } from "./data/decompress.ts";
import { download } from "./data/download.ts";
import { chunksOf } from "./data/file-chunks.ts";
import { upload } from "./data/upload.ts";
import { webDownload } from "./data/web-download.ts";

const fields = {
  local_file_path: string("The file to upload. A change of its content alone is not noticed.")
    .forceNew()
    .conflicts("image_source_url", "web_download"),
  image_source_url: string("The URL of the data to upload.").forceNew(),
  image_source_username: string("The user name for the URL's basic authentication.").conflicts("local_file_path"),
  image_source_password: string("The password for the URL's basic authentication.")
    .sensitive()
    .conflicts("local_file_path"),
  image_cache_path: string(
    "The folder for downloads. Defaults to `~/.terraform/image_cache`. A download is reused while its ETag stays the same.",
  ).whenEmpty({ omitted: "keeps" }),
  web_download: bool("Has the cloud fetch the URL itself.").conflicts("verify_checksum", "decompress"),
  decompress: bool("Decompresses gzip, bzip2, xz or zstd data during the upload.").forceNew(),
  verify_checksum: bool("Compares the cloud's checksum with that of the data sent. It is on unless set to false."),
};

async function openLocal(path: string): Promise<FileHandle> {
  const file = await open(path).catch((error: Error) => {
    throw new CloudError(`Cannot read local_file_path: ${error.message}.`);
  });
  if (!(await file.stat()).isDirectory()) return file;
  await file.close();
  throw new CloudError(`Cannot read local_file_path: ${JSON.stringify(path)} is a folder.`);
}

function cacheFolder({ cloud, want }: FinishOp<typeof fields>): string {
  return want.image_cache_path ?? join(cloud.connection.env.HOME ?? homedir(), ".terraform", "image_cache");
}

function openSource(op: FinishOp<typeof fields>): Promise<FileHandle> {
  const { cloud, want } = op;
  if (!want.image_source_url) return openLocal(want.local_file_path ?? "");
  return download(cloud, {
    url: want.image_source_url,
    username: want.image_source_username,
    password: want.image_source_password,
    decompress: want.decompress ?? false,
    folder: cacheFolder(op),
  });
}

async function send(op: FinishOp<typeof fields>, file: FileHandle): Promise<void> {
  const { cloud, id, want } = op;
  const decode = want.decompress ? await decoderFor(file) : undefined;
  if (want.decompress && !decode) {
    const problem = "decompress is set, but the data is not gzip, bzip2, xz or zstd.";
    if (want.image_source_url) throw new CloudError(problem);
    op.warn(`${problem} The file is uploaded as it is.`);
  }
  // A block device has no size here.
  const length = decode ? undefined : (await file.stat()).size || undefined;
  const sent = await upload(cloud, id, { chunks: () => decode?.(file) ?? chunksOf(file, 0, length), length });
  const { checksum } = await waitFor(cloud, images, id, ["active"]);
  if (want.verify_checksum !== false && checksum !== sent) {
    throw new CloudError(`The cloud's checksum is ${checksum}, but that of the data sent is ${sent ?? "incomplete"}.`);
  }
}

const isText = (value: unknown): boolean => typeof value === "string";
const isWebAddress = (text: string): boolean => URL.canParse(text) && /^https?:$/.test(new URL(text).protocol);

/** Where an image's bytes come from. The cloud keeps no record of that. */
export const source = part(images, {
  fields,
  rules: {
    // A field's own check would show the value, which may hold a password.
    image_source_url: ({ image_source_url: url, web_download }) =>
      url !== undefined &&
      !(web_download ? URL.canParse(url) : isWebAddress(url)) &&
      "must be an https:// or http:// URL",
  },
  plan(draft) {
    if (draft.prior) return;
    // The state holds the default, as upstream expects. It depends on the machine that applies.
    if (!draft.config.image_cache_path) draft.set("image_cache_path", UNKNOWN);
    const { local_file_path, image_source_url, image_source_username, image_source_password } = draft.config;
    if (!local_file_path && !image_source_url) draft.refuse("local_file_path", "or image_source_url must be set");
    if (draft.config.web_download === true && [image_source_username, image_source_password].some(isText)) {
      draft.refuse("web_download", "cannot pass on image_source_username or image_source_password");
    }
  },
  /** A mistyped path should not leave an empty image. */
  async createBody({ want }) {
    if (want.local_file_path) await (await openLocal(want.local_file_path)).close();
    return undefined;
  },
  async afterCreate(op) {
    op.record({ image_cache_path: cacheFolder(op) });
    const { web_download, image_source_url } = op.want;
    if (web_download && image_source_url) return webDownload(op.cloud, op.id, image_source_url);
    const file = await openSource(op);
    await send(op, file).finally(() => file.close());
  },
  read: () => ({
    local_file_path: NOT_READ,
    image_source_url: NOT_READ,
    image_source_username: NOT_READ,
    image_source_password: NOT_READ,
    image_cache_path: NOT_READ,
    web_download: NOT_READ,
    decompress: NOT_READ,
    verify_checksum: NOT_READ,
  }),
});
