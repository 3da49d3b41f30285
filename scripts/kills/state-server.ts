// The server of an `http` backend, on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export async function startStateServer(): Promise<{ address: string; close(): void }> {
  let state = "";
  const server = createServer((request, response) => {
    text(request).then(
      (body) => {
        if (request.method === "POST") state = body;
        response.writeHead(state ? 200 : 404).end(request.method === "GET" ? state : "");
      },
      // A state that a killed engine sent only in part is not stored.
      () => response.destroy(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/state`, close: () => server.close() };
}
