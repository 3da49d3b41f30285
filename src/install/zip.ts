import { type ZipOptions, zipSync } from "fflate";
import { EXECUTABLE } from "../engine-cli/context.ts";
import { mapValues } from "../schema/values.ts";

/** A provider package. The engines take a file's mode from the zip. */
export function zipPackage(files: Readonly<Record<string, string | Uint8Array>>, options: ZipOptions = {}): Uint8Array {
  const entry = (content: string | Uint8Array, name: string): [Uint8Array, ZipOptions] => [
    typeof content === "string" ? Buffer.from(content) : content,
    { os: 3, attrs: (name.startsWith(EXECUTABLE) ? 0o100755 : 0o100644) * 0x10000 },
  ];
  return zipSync(mapValues(files, entry), options);
}
