import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Account } from "../../cloud/account.ts";
import { Connection } from "../../cloud/connection.ts";
import { TemplateFiles } from "./template-files.ts";

const template = (resource) => `heat_template_version: 2018-08-31\nresources:\n  one: ${resource}\n`;
const reading = (name) => template(`{ type: OS::Heat::Value, properties: { value: { get_file: "${name}" } } }`);

/** A reader, a folder, and a web server for the texts in `served`. */
async function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "template-files-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const served = {};
  const server = createServer(({ url = "" }, response) =>
    response.writeHead(url in served ? 200 : 404).end(served[url]),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { OS_AUTH_URL: `${origin}/v3`, OS_USER_ID: "nobody", OS_PASSWORD: "unused", OS_PROJECT_ID: "none" };
  const connection = await Connection.open({}, { env, cwd: folder });
  onTestFinished(() => connection.close());
  const reader = new TemplateFiles(new Account(connection).begin(undefined, 10_000));
  const urlOf = (file) => pathToFileURL(join(folder, file)).href;
  const write = (file, text) => writeFileSync(join(folder, file), text);
  return { reader, open: (URL) => reader.open("template", { URL }), folder, origin, served, urlOf, write };
}

test("a missing file is named, whether it is local or on a server", async () => {
  const { open, folder, origin, urlOf, write } = await setUp();
  write("main.yaml", reading("absent.txt"));
  await expect(open(join(folder, "main.yaml"))).rejects.toThrow(`Cannot read ${urlOf("absent.txt")}: ENOENT`);
  await expect(open(`${origin}/absent.yaml`)).rejects.toThrow(`${origin}/absent.yaml: the server answered 404`);
});

test("a downloaded template gets files from its server, and never a local one", async () => {
  const { reader, open, folder, origin, served, urlOf, write } = await setUp();
  write("note.txt", "local");
  Object.assign(served, {
    "/near.yaml": reading("note.txt"),
    "/note.txt": "served",
    "/by-url.yaml": reading(urlOf("note.txt")),
    "/by-path.yaml": reading(join(folder, "note.txt")),
  });
  expect(await open(`${origin}/near.yaml`)).toBe(reading(`${origin}/note.txt`));
  await expect(open(`${origin}/by-url.yaml`)).rejects.toThrow(/names the local file .* a download may not read/);
  await expect(open(`${origin}/by-path.yaml`)).rejects.toThrow(/the server answered 404|a download may not read/);
  write("outer.yaml", template(`{ type: "${origin}/by-url.yaml" }`));
  await expect(open(join(folder, "outer.yaml"))).rejects.toThrow("a download may not read");
  expect(Object.values(reader.files)).not.toContain("local");
});

test("a template that includes itself is sent once, for Heat to judge", async () => {
  const { reader, open, folder, urlOf, write } = await setUp();
  write("self.yaml", template("{ type: self.yaml }"));
  const resolved = template(`{ type: "${urlOf("self.yaml")}" }`);
  expect(await open(join(folder, "self.yaml"))).toBe(resolved);
  expect(reader.files).toEqual({ [urlOf("self.yaml")]: resolved });
});

test("a template's password is neither sent to Heat nor quoted", async () => {
  const { reader, open, origin, served } = await setUp();
  Object.assign(served, { "/main.yaml": reading("note.txt"), "/note.txt": "served" });
  expect(await open(`${origin.replace("//", "//ada:hunter2@")}/main.yaml`)).toContain(`"${origin}/note.txt"`);
  expect(reader.files).toEqual({ [`${origin}/note.txt`]: "served" });
  await expect(open("http://ada:hunter2@127.0.0.1:bad/main.yaml")).rejects.toThrow(/^[^@]*malformed\.$/);
});
