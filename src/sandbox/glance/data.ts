import { createHash, randomUUID } from "node:crypto";
import { notModelled } from "../core/errors.ts";
import { dig, without } from "../core/json.ts";
import { refusal } from "./errors.ts";
import type { GlanceState, Image } from "./state.ts";

const STORE = "file";
const QCOW2_HEADER_BYTES = 32;

/** What Glance records about an image's bytes, which are not kept. */
async function measure(image: Image, data: AsyncIterable<Uint8Array>): Promise<Partial<Image>> {
  const [md5, sha512] = [createHash("md5"), createHash("sha512")];
  let head = Buffer.alloc(0);
  let size = 0;
  for await (const chunk of data) {
    if (head.length < QCOW2_HEADER_BYTES) head = Buffer.concat([head, chunk]);
    md5.update(chunk);
    sha512.update(chunk);
    size += chunk.length;
  }
  const claimsQcow2 = image.disk_format === "qcow2" && image.container_format === "bare";
  if (claimsQcow2 && (size < QCOW2_HEADER_BYTES || head.toString("latin1", 0, 4) !== "QFI\xfb")) {
    throw refusal(415, "The data does not match the disk format qcow2.");
  }
  return {
    status: "active",
    size,
    virtual_size: claimsQcow2 ? Number(head.readBigUInt64BE(24)) : size,
    checksum: md5.digest("hex"),
    os_hash_algo: "sha512",
    os_hash_value: sha512.digest("hex"),
    stores: STORE,
  };
}

function requireEmpty({ status, disk_format, container_format }: Image, next: string): void {
  if (status !== "queued") throw refusal(409, `Image status transition from ${status} to ${next} is not allowed`);
  if (!disk_format || !container_format) {
    throw refusal(400, "Properties disk_format, container_format must be set prior to saving data.");
  }
}

export async function upload(db: GlanceState, image: Image, data: AsyncIterable<Uint8Array>): Promise<void> {
  requireEmpty(image, "saving");
  db.change(image.id, { status: "saving" });
  try {
    db.change(image.id, await measure(image, data));
  } catch (error) {
    db.change(image.id, { status: "queued" });
    throw error;
  }
}

async function download(image: Image, url: URL): Promise<Partial<Image>> {
  // A redirect could lead off this machine.
  const reply = await fetch(url, { redirect: "error" });
  if (reply.ok && reply.body) return measure(image, reply.body);
  await reply.body?.cancel();
  throw new Error(`HTTP Error ${reply.status}: ${reply.statusText}`);
}

/** Answers at once. The download goes on behind the request, and one that fails leaves the image queued. */
export function startImport(db: GlanceState, image: Image, body: unknown): void {
  const [method, uri] = [dig(body, "method", "name"), String(dig(body, "method", "uri"))];
  if (method === "glance-direct") throw notModelled("The import method glance-direct");
  if (method !== "web-download") throw refusal(400, `Unknown import method name '${method}'.`);
  requireEmpty(image, "importing");
  const url = URL.canParse(uri) ? new URL(uri) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || !["127.0.0.1", "localhost"].includes(url.hostname)) {
    throw refusal(400, `URI for web-download does not pass filtering: ${uri}`);
  }

  const { id } = image;
  const task = { id: randomUUID(), image_id: id, type: "api_image_import", status: "processing", message: "" };
  db.tasks.set(id, task);
  const progress = { os_glance_importing_to_stores: STORE, os_glance_failed_import: "" };
  db.change(id, { status: "importing", os_glance_import_task: task.id, ...progress });
  const end = (values: Partial<Image>, status: string, message: string): void =>
    db.store.later(() => {
      db.tasks.set(id, { ...task, status, message });
      const current = db.images.get(id);
      if (current) db.images.insert(without(current, ["os_glance_import_task"]) as Image);
      db.change(id, { ...values, os_glance_importing_to_stores: "" });
    });
  download(image, url).then(
    (values) => end(values, "success", ""),
    () => end({ status: "queued", os_glance_failed_import: STORE }, "failure", "Task failed due to Internal Error"),
  );
}
