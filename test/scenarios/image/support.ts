import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export const DISK = Buffer.from("disk".repeat(300_000));
export const PATCH = { "content-type": "application/openstack-images-v2.1-json-patch" };

export const md5 = (data) => createHash("md5").update(data).digest("hex");

export function folder() {
  const path = mkdtempSync(join(tmpdir(), "stackwright-image-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

export function fileOf(data) {
  const path = join(folder(), "disk.img");
  writeFileSync(path, data);
  return path;
}

/** The origin of a web server that lasts as long as the test. */
export async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
