import { finished, PassThrough, type Readable } from "node:stream";
import { CloudError } from "../errors.ts";

/** Tells a failure of the data's source from one of the network, which undici reports on the stream it was given. */
export class UploadSource {
  readonly stream = new PassThrough();
  failure: CloudError | undefined;
  readonly #source: Readable;

  constructor(source: Readable) {
    this.#source = source;
    this.stream.on("error", () => {});
    finished(source, { writable: false }, (error) => {
      if (!error || this.stream.destroyed) return;
      this.failure = new CloudError(`Cannot read the data to upload: ${error.message}`);
      this.stream.destroy(error);
    });
    source.pipe(this.stream);
  }

  close(): void {
    this.stream.destroy();
    this.#source.destroy();
  }
}
