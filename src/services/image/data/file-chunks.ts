import { readSync } from "node:fs";
import type { FileHandle } from "node:fs/promises";

export const CHUNK_BYTES = 64 * 1024;

/** Unlike a file's own read stream, this leaves the file open for another attempt. */
export async function* chunksOf(file: FileHandle, start = 0, end = Infinity): AsyncGenerator<Uint8Array> {
  for (let position = start; position < end; ) {
    const chunk = await bytesAt(file, position, Math.min(CHUNK_BYTES, end - position));
    if (chunk.length === 0) return;
    position += chunk.length;
    yield chunk;
  }
}

export async function bytesAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** For decoders that cannot wait for their input. */
export function* blockingChunksOf(file: FileHandle): Generator<Uint8Array> {
  for (let position = 0; ; ) {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = readSync(file.fd, buffer, 0, CHUNK_BYTES, position);
    if (length === 0) return;
    position += length;
    yield buffer.subarray(0, length);
  }
}
