import { boot } from "./boot.ts";
import { type Call, type Routes, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { releaseDisks } from "./disks.ts";
import { change, findServer } from "./lifecycle.ts";
import { portsOf, unplug } from "./nics.ts";
import { EDITABLE, stored } from "./server-attributes.ts";
import { listServers } from "./server-list.ts";
import { addressesOf, briefView, listView, showView, writeView } from "./server-view.ts";

/** A server keeps its status until it is gone. */
export function destroy(call: Call): void {
  const { db } = call;
  const server = change(db, findServer(call).id, { task_state: "deleting" });
  db.store.later(() => {
    if (!db.servers.get(server.id)) return;
    for (const port of portsOf(db, server)) unplug(call, server.id, port);
    releaseDisks(db, server.id);
    db.servers.delete(server.id);
  });
}

export const servers: Routes = {
  "GET /servers": (call) => listServers(call, briefView),
  "GET /servers/detail": (call) => listServers(call, listView),
  "POST /servers": boot,
  "GET /servers/:id": (call) => ({ server: showView(call, findServer(call)) }),
  "PUT /servers/:id"(call) {
    const changes = stored(unwrap(call, "server", check.shape({}, EDITABLE)));
    return { server: writeView(call, change(call.db, findServer(call).id, changes)) };
  },
  "DELETE /servers/:id"(call) {
    destroy(call);
    return 204;
  },
  "GET /servers/:id/ips"(call) {
    const networks = Object.entries(addressesOf(call.db, findServer(call)));
    const plain = networks.map(([name, entries]) => [name, entries.map(({ version, addr }) => ({ version, addr }))]);
    return { addresses: Object.fromEntries(plain) };
  },
};
