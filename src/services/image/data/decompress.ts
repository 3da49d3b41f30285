import type { FileHandle } from "node:fs/promises";
import { pipeline } from "node:stream";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { unbzip2 } from "./bzip2.ts";
import { blockingChunksOf, bytesAt, CHUNK_BYTES, chunksOf } from "./file-chunks.ts";
import { unxz } from "./xz.ts";

export type Decoder = (file: FileHandle) => AsyncIterable<Uint8Array>;

/** The last stream of a pipeline carries every error. */
const gunzip: Decoder = (file) => pipeline(chunksOf(file), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});

async function* unzstd(file: FileHandle): AsyncGenerator<Uint8Array> {
  const { ZSTDDecoder } = await import("zstddec/stream");
  const decoder = new ZSTDDecoder();
  await decoder.init();
  let idleSteps = 0;
  function* input(): Generator<Uint8Array> {
    for (const chunk of blockingChunksOf(file)) {
      idleSteps = 0;
      yield chunk;
    }
  }
  for (const piece of decoder.decodeStreaming(input())) {
    // The library reports no damage: it stops consuming, and gives empty pieces for ever.
    if (piece.length > 0) yield piece;
    else if (++idleSteps > CHUNK_BYTES) throw new Error("the data is damaged, or needs a window of over 128 MiB");
  }
}

const FORMATS: readonly { name: string; magic: RegExp; decode: Decoder }[] = [
  { name: "gzip", magic: /^1f8b/, decode: gunzip },
  { name: "bzip2", magic: /^425a68/, decode: unbzip2 },
  { name: "xz", magic: /^fd377a585a00/, decode: unxz },
  { name: "zstd", magic: /^(28b52ffd|5.2a4d18)/, decode: unzstd },
];

/** The decoder for a file's first bytes; `undefined` if they are of no known compression. */
export async function decoderFor(file: FileHandle): Promise<Decoder | undefined> {
  const head = (await bytesAt(file, 0, 6)).toString("hex");
  const format = FORMATS.find(({ magic }) => magic.test(head));
  if (!format) return undefined;
  return async function* (compressed: FileHandle): AsyncGenerator<Uint8Array> {
    try {
      for await (const piece of format.decode(compressed)) {
        yield piece;
        // Yield, since decoding runs on the thread that serves every other resource.
        await yieldToEventLoop();
      }
    } catch (error) {
      throw new Error(`it cannot be decompressed as ${format.name} (${Object(error).message}).`);
    }
  };
}
