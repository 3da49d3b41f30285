import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import type { AddressInfo, Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The longest socket path that macOS takes. Node silently cuts a longer one short. */
const MAX_SOCKET_PATH_BYTES = 103;

async function listenOnSocket(server: Server): Promise<string> {
  const folder = mkdtempSync(join(process.env.PLUGIN_UNIX_SOCKET_DIR || tmpdir(), "plugin-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const path = join(folder, "socket");
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES || /[|\n]/.test(path)) {
    throw new Error("The handshake cannot carry this socket path.");
  }
  await once(server.listen(path), "listening");
  return `unix|${path}`;
}

async function listenOnLoopback(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `tcp|127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Listens on a private Unix socket or, failing that, on loopback. Returns the handshake's `network|address`. */
export function listen(server: Server): Promise<string> {
  // On Windows, Node takes a path for a named pipe, which the engines cannot dial.
  if (process.platform === "win32") return listenOnLoopback(server);
  return listenOnSocket(server).catch(() => listenOnLoopback(server));
}
