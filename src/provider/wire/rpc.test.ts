import { once } from "node:events";
import { connect, constants, createServer } from "node:http2";
import { expect, onTestFinished, test, vi } from "vitest";
import { answerCall } from "./grpc.ts";
import { bindService, lazyService, serverStream, unary } from "./rpc.ts";

const TEXT = {
  decode: (bytes) => Buffer.from(bytes).toString(),
  encode: (text) => ({ finish: () => Buffer.from(text) }),
};
const RPCS = { echo: unary(TEXT, TEXT), listWords: serverStream(TEXT, TEXT) };

/** Serves the handlers as the provider's are served: from an object that is loaded at the first call. */
async function start(service) {
  const load = vi.fn(async () => service);
  const methods = new Map(bindService("test.Words", RPCS, lazyService(RPCS, load)));
  const server = createServer().listen(0, "127.0.0.1");
  server.on("stream", (stream, { ":path": path }) => answerCall(stream, path, methods.get(path)));
  await once(server, "listening");
  const session = connect(`http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    session.destroy();
    server.close();
  });

  function call(name, text = "") {
    const stream = session.request({ ":method": "POST", ":path": `/test.Words/${name}` });
    const headers = {};
    for (const event of ["response", "trailers"]) stream.on(event, (fields) => Object.assign(headers, fields));
    stream.on("error", () => {}).end(Buffer.concat([Buffer.of(0, 0, 0, 0, text.length), Buffer.from(text)]));
    async function read() {
      const messages = [];
      for (let rest = Buffer.concat(await stream.toArray()); rest.length > 0; ) {
        const end = 5 + rest.readUInt32BE(1);
        messages.push(rest.subarray(5, end).toString());
        rest = rest.subarray(end);
      }
      return { messages, status: headers["grpc-status"], error: headers["grpc-message"] };
    }
    return { stream, read };
  }
  return { call, load, session };
}

const echo = (text) => text;

test("a service is loaded once, at its first call, and its handlers keep their `this`", async () => {
  const { call, load } = await start({
    separator: " ",
    echo,
    async *listWords(text) {
      yield* text.split(this.separator);
    },
  });
  expect(load).not.toHaveBeenCalled();
  expect(await Promise.all([call("ListWords", "a  b").read(), call("Echo", "a b").read()])).toEqual([
    { messages: ["a", "", "b"], status: "0" },
    { messages: ["a b"], status: "0" },
  ]);
  expect(load).toHaveBeenCalledOnce();
});

test("a stream may be empty", async () => {
  const { call } = await start({ async *listWords() {} });
  expect(await call("ListWords").read()).toEqual({ messages: [], status: "0" });
});

test.each([[[]], [["a", "b"]]])("a stream that fails after %j delivers those, then a status", async (messages) => {
  const { call } = await start({
    async *listWords() {
      yield* messages;
      throw new Error("hunter2");
    },
  });
  const reply = await call("ListWords").read();
  expect(reply).toEqual({ messages, status: "13", error: expect.stringMatching(/^Error%0A/) });
  expect(reply.error).not.toContain("hunter2");
});

/** A service whose stream is far larger than HTTP/2's window. */
function longStream() {
  const messages = Array.from({ length: 100 }, (_, index) => String(index).padEnd(50_000));
  const progress = { produced: 0, closed: false };
  async function* listWords() {
    try {
      for (const message of messages) {
        progress.produced++;
        yield message;
      }
    } finally {
      progress.closed = true;
    }
  }
  return { messages, progress, service: { echo, listWords } };
}

test("a stream waits for a client that does not read, while other calls go on", async () => {
  const { messages, progress, service } = longStream();
  const { call } = await start(service);
  const { stream, read } = call("ListWords");
  await once(stream, "response");
  for (let round = 0; round < 20; round++) expect(await call("Echo").read()).toMatchObject({ status: "0" });
  expect(progress.produced).toBeLessThan(10);
  expect(await read()).toEqual({ messages, status: "0" });
});

const CANCELLATIONS = {
  "cancels the call": ({ stream }) => stream.close(constants.NGHTTP2_CANCEL),
  disconnects: ({ session }) => session.destroy(),
};

test.each(Object.entries(CANCELLATIONS))("a stream that waits for room ends when the client %s", async (_, cancel) => {
  const { progress, service } = longStream();
  const { call, session } = await start(service);
  const { stream } = call("ListWords");
  await once(stream, "response");
  cancel({ stream, session });
  await expect.poll(() => progress.closed).toBe(true);
  expect(progress.produced).toBeLessThan(10);
});

test.each(Object.entries(CANCELLATIONS))("a busy handler's signal aborts when the client %s", async (_, cancel) => {
  const steps = [];
  const { call, session } = await start({
    async *listWords(_text, signal) {
      try {
        yield "first";
        await once(signal, "abort");
        steps.push("aborted");
        yield "too late";
        steps.push("resumed");
      } finally {
        steps.push("closed");
      }
    },
  });
  const { stream } = call("ListWords");
  await once(stream, "data");
  cancel({ stream, session });
  await expect.poll(() => steps).toEqual(["aborted", "closed"]);
});
