import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../../test/tools/workspace.ts";
import { checkEmbeddable, FUSE, nodeLicence } from "./node.ts";

/** A program that answers as a Node built with these settings would. */
function nodeWith(settings, fuse = `${FUSE}:0`) {
  const script = `#!/bin/sh\n# ${fuse}\nprintf '["%s",%s]' "$0" '${JSON.stringify(settings)}'\n`;
  return join(workspace({ node: script }), "node");
}

test("a Node that is complete in itself is taken", () => {
  const official = { node_shared: false, node_shared_zlib: false, icu_gyp_path: "tools/icu/icu-generic.gyp" };
  expect(() => checkEmbeddable(nodeWith(official))).not.toThrow();
});

test("a distribution's Node is refused with what it loads from the machine", () => {
  const settings = { node_shared: true, node_shared_openssl: true, icu_gyp_path: "tools/icu/icu-system.gyp" };
  expect(() => checkEmbeddable(nodeWith(settings))).toThrow("may lack: libnode, openssl, icu.");
});

test("a Node without the fuse, and a path with no Node, are refused", () => {
  expect(() => checkEmbeddable(nodeWith({}, ""))).toThrow("cannot make single executables");
  expect(() => checkEmbeddable(join(workspace(), "node"))).toThrow("does not run as Node");
});

test("Node's licence is found above its folder, and no other is taken for it", () => {
  const licence = "Node.js is licensed for use as follows:";
  expect(nodeLicence(join(workspace({ "bin/LICENSE": "MIT", LICENSE: licence }), "bin", "node"))).toBe(licence);
  expect(() => nodeLicence(join(workspace({ LICENSE: "MIT" }), "bin", "node"))).toThrow("has no LICENSE");
});
