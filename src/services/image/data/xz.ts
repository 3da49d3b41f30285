import type { FileHandle } from "node:fs/promises";
import { Readable } from "node:stream";
import { bytesAt, chunksOf } from "./file-chunks.ts";

/** The size of a stream's header, and of its footer. */
const FRAME_BYTES = 12;
const MAX_INDEX_BYTES = 16 * 1024 * 1024;

/** The room that the blocks take. An index lists their count, then two sizes for each, in 7-bit groups. */
function blockBytes(index: Buffer): number {
  let at = 1;
  const next = (): number => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = index.readUInt8(at++);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  let total = 0;
  for (let count = next(); count > 0; count--) {
    total += Math.ceil(next() / 4) * 4;
    next();
  }
  return total;
}

/** A file may hold several streams, and the decoder would silently stop after the first. They are found from the end. */
async function streamsOf(file: FileHandle): Promise<[start: number, end: number][]> {
  const streams: [number, number][] = [];
  for (let end = (await file.stat()).size; end > 0; ) {
    if (end < 2 * FRAME_BYTES) throw new Error("the file is cut short");
    const footer = await bytesAt(file, end - FRAME_BYTES, FRAME_BYTES);
    if (footer.readUInt32LE(8) === 0) {
      end -= 4; // padding
      continue;
    }
    const indexBytes = (footer.readUInt32LE(4) + 1) * 4;
    const indexStart = end - FRAME_BYTES - indexBytes;
    if (footer.toString("latin1", 10) !== "YZ" || indexStart < 0 || indexBytes > MAX_INDEX_BYTES) {
      throw new Error("the file is cut short, or its index is damaged");
    }
    const start = indexStart - blockBytes(await bytesAt(file, indexStart, indexBytes)) - FRAME_BYTES;
    if (!(start >= 0)) throw new Error("the index is damaged");
    streams.push([start, end]);
    end = start;
  }
  return streams.reverse();
}

export async function* unxz(file: FileHandle): AsyncGenerator<Uint8Array> {
  const { default: xz } = await import("xz-decompress");
  for (const [start, end] of await streamsOf(file)) {
    yield* new xz.XzReadableStream(Readable.toWeb(Readable.from(chunksOf(file, start, end), { objectMode: false })));
  }
}
