import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import type { Cloud } from "../../../cloud/cloud.ts";
import { exactlyOnce } from "../../../cloud/recovery/exactly-once.ts";
import { waitFor } from "../../../cloud/rest/status.ts";
import { images } from "../api.ts";

interface Data {
  chunks(): AsyncIterable<Uint8Array>;
  length: number | undefined;
}

/** Gives the MD5 of what was sent, or `undefined` if Glance did not wait for all of it. */
export async function upload(cloud: Cloud, id: string, { chunks, length }: Data): Promise<string | undefined> {
  let checksum: string | undefined;
  async function* hashed(): AsyncGenerator<Uint8Array> {
    const hash = createHash("md5");
    for await (const chunk of chunks()) {
      hash.update(chunk);
      yield chunk;
    }
    checksum = hash.digest("hex");
  }
  const open = (): Readable => Readable.from(hashed(), { objectMode: false });
  // Glance takes data only once, so its status must say whether to send it again.
  await exactlyOnce(cloud, {
    send: () => cloud.call(images, [id, "file"], { method: "PUT", upload: { open, length }, repeatable: false }),
    async tookEffect() {
      await cloud.fetch(images, id);
      return (await waitFor(cloud, images, id, ["queued", "active"])).status === "active";
    },
  });
  return checksum;
}
