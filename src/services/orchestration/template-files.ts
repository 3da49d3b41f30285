// Heat fetches nothing itself, so a request carries every file that its template and environment name:
// 1. Read the template or the environment.
// 2. Load each file that it names, relative to its own place, and do the same with those that are templates.
// 3. Write each name as a whole URL, so that equal names in two folders stay apart.
import { createReadStream } from "node:fs";
import { join, sep } from "node:path";
import type { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import type { Pair, Scalar } from "yaml";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import { withoutCredentials } from "../../cloud/http/urls.ts";

/** Several times what Heat takes by default, and a limit to a template that names a disk image by mistake. */
const MAX_BYTES = 16 * 2 ** 20;
const MAX_FILES = 1000;
const TEMPLATE_KEYS = ["heat_template_version", "HeatTemplateFormatVersion", "AWSTemplateFormatVersion"];

type Kind = "template" | "environment" | "file";

function namesFile(kind: Kind, key: string, value: string, ancestors: readonly unknown[]): boolean {
  if (kind !== "environment") return key === "get_file" || (key === "type" && /\.(yaml|template)$/.test(value));
  return (
    ancestors[0] === "resource_registry" && !/^(base_url|hooks|restricted_actions)$/.test(key) && !value.includes("::")
  );
}

export class TemplateFiles {
  /** By URL. */
  readonly files: Record<string, string> = {};
  readonly #cloud: Cloud;
  readonly #folder = pathToFileURL(join(process.cwd(), sep));
  #bytes = 0;

  constructor(cloud: Cloud) {
    this.#cloud = cloud;
  }

  /** The text to send for `template_opts` or `environment_opts`. */
  async open(
    kind: "template" | "environment",
    { Bin, URL: place }: Record<string, string>,
  ): Promise<string | undefined> {
    if (Bin) return this.#resolve(kind, Bin, this.#folder);
    const url = place && this.#locate(place, this.#folder);
    return url ? this.#resolve(kind, await this.#load(url), url) : undefined;
  }

  #locate(name: string, from: URL): URL {
    const isUrl = /^[a-z]{2,}:\/\//i.test(name);
    // In a path, "#", "?" and "%" are letters like any other.
    const path = name.split(/[\\/]/).map(encodeURIComponent).join("/");
    const reference = isUrl ? name : /^[a-z]:[\\/]/i.test(name) ? pathToFileURL(name).href : path;
    if (!URL.canParse(reference, from.href))
      throw new CloudError(
        isUrl ? "The URL of a template, an environment or a file is malformed." : `${JSON.stringify(name)} is no path.`,
      );
    const url = new URL(reference, from);
    if (url.protocol === "file:" && from.protocol !== "file:") {
      throw new CloudError(`${withoutCredentials(from)} names the local file ${name}, which a download may not read.`);
    }
    return url;
  }

  async #stream(url: URL): Promise<Readable> {
    if (url.protocol === "file:") return createReadStream(url);
    const { status, body } = await this.#cloud.connection.download(url.href, { signal: this.#cloud.deadline.signal });
    if (status === 200) return body;
    body.destroy();
    throw new Error(`the server answered ${status}`);
  }

  async #load(url: URL): Promise<string> {
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of await this.#stream(url)) {
        this.#bytes += chunk.length;
        if (this.#bytes > MAX_BYTES) throw new Error(`a stack's files may hold ${MAX_BYTES / 2 ** 20} MiB in all`);
        chunks.push(chunk);
      }
      return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
    } catch (error) {
      throw new CloudError(
        `Cannot read ${url.protocol === "file:" ? url.href : withoutCredentials(url)}: ${Object(error).message}.`,
      );
    }
  }

  /** Only the names change, so Heat reads all else exactly as it was written, and reports any mistake in it. */
  async #resolve(kind: Kind, text: string, from: URL): Promise<string> {
    const { isPair, isScalar, parseDocument, visit } = await import("yaml");
    const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false });
    const isTemplate = (): boolean =>
      document.contents !== null && TEMPLATE_KEYS.some((key) => Object(document.contents).has?.(key));
    if (document.errors.length > 0 || (kind === "file" && !isTemplate())) return text;
    const base = kind === "environment" && document.getIn(["resource_registry", "base_url"]);
    const folder = base ? this.#locate(`${base}`.replace(/\/?$/, "/"), from) : from;
    const names: Scalar[] = [];
    const keyOf = ({ key }: Pair): string => String(isScalar(key) ? key.value : "");
    visit(document, {
      Pair(_, pair, path) {
        const ancestors = path.filter((node) => isPair(node)).map((node) => keyOf(node as Pair));
        const { value } = pair;
        if (isScalar(value) && value.value && namesFile(kind, keyOf(pair), String(value.value), ancestors))
          names.push(value);
      },
    });
    let [result, position] = ["", 0];
    for (const { value, range } of names) {
      const [start = 0, end = 0] = range ?? [];
      const url = await this.#add(this.#locate(String(value).trim(), folder));
      result += text.slice(position, start) + JSON.stringify(url);
      position = start + text.slice(start, end).trimEnd().length;
    }
    return result + text.slice(position);
  }

  async #add(url: URL): Promise<string> {
    // Heat stores the name, and a relative URL inherits the password of its template's.
    const name = Object.assign(new URL(url), { username: "", password: "" }).href;
    if (name in this.files) return name;
    if (Object.keys(this.files).length === MAX_FILES) throw new CloudError(`A stack may name ${MAX_FILES} files.`);
    // A template that includes itself ends here.
    this.files[name] = "";
    this.files[name] = await this.#resolve("file", await this.#load(url), url);
    return name;
  }
}
