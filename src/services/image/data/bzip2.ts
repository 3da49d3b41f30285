import type { FileHandle } from "node:fs/promises";
import { blockingChunksOf, CHUNK_BYTES } from "./file-chunks.ts";

const BLOCK_UNIT = 100_000;
/** Five bytes of a block stand for a run of up to 259. */
const MOST_PER_BLOCK = ((9 * BLOCK_UNIT) / 5) * 259;

/** Takes one block at a time: the library's own stream would hold gigabytes for an empty stretch of a disk. */
export async function* unbzip2(file: FileHandle): AsyncGenerator<Uint8Array> {
  const { default: bzip2 } = await import("unbzip2-stream/lib/bzip2.js");
  const { default: bitIterator } = await import("unbzip2-stream/lib/bit_iterator.js");
  const { size } = await file.stat();
  const chunks = blockingChunksOf(file);
  const bits = bitIterator(() => {
    const { done, value } = chunks.next();
    if (done) throw new Error("unexpected end of file");
    return value;
  });
  const block = Buffer.allocUnsafe(MOST_PER_BLOCK);
  let length = 0;
  const write = (byte: number): void => {
    block[length++] = byte;
  };
  while (bits.bytesRead < size) {
    const work = new Int32Array(bzip2.header(bits) * BLOCK_UNIT);
    for (let crc: number | null = 0; crc !== null; length = 0) {
      crc = bzip2.decompress(bits, write, work, work.length, crc);
      for (let at = 0; at < length; at += CHUNK_BYTES) {
        yield Buffer.from(block.subarray(at, Math.min(length, at + CHUNK_BYTES)));
      }
    }
  }
}
