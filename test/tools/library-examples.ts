// The examples in the library's doc comments and in its guide, as files of a program that imports the package.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as library from "../../src/index.ts";
import { CHECKOUT } from "./workspace.ts";

/** What an example may use without declaring it, besides the library's exports. */
const CONTEXT = `import { ${Object.keys(library).join(", ")} } from "stackwright";
const stack = new Stack();
const reader = new Reader();
const nic = stack.add(port, { network_id: "id" });
const balancer = stack.add(loadBalancer, { vip_subnet_id: "id" });
const backends = stack.add(pool, { loadbalancer_id: balancer, protocol: "TCP", lb_method: "ROUND_ROBIN" });
`;

/** A doc comment with an example, and the name of what follows it. */
const DOCUMENTED = /^ *\* @example\n((?: *\*(?: .*)?\n)+) *\*\/\n *(?:export )?(?:async )?(?:function |class )?(\w+)/gm;

const read = (path: string) => readFileSync(join(CHECKOUT, path), "utf8");
const filesOf = (folder: string) => readdirSync(join(CHECKOUT, folder)).map((file) => `${folder}/${file}`);

export const examples = ["src/index.ts", ...filesOf("src/converge"), ...filesOf("src/reader")]
  .filter((path) => path.endsWith(".ts"))
  .flatMap((path) => [...read(path).matchAll(DOCUMENTED)])
  .map(([, text, name]) => ({ name, code: text.replace(/^ *\* ?/gm, "") }));

const methodsOf = (prototype) =>
  Object.getOwnPropertyNames(prototype ?? {}).filter((name) => !["constructor", "toString"].includes(name));

/** Exported functions and classes, apart from errors, with their methods and those of a handle. */
export const publicFunctions = [
  ...Object.entries(library)
    .filter(([, value]) => typeof value === "function" && !(value.prototype instanceof Error))
    .flatMap(([name, value]) => [name, ...methodsOf(value.prototype)]),
  ...methodsOf(Object.getPrototypeOf(new library.Stack().add(library.network, {}))),
];

export function exampleFiles(): Record<string, string> {
  const guide = [...read("docs/guides/library.md").matchAll(/^```ts\n(.*?)^```/gms)];
  const all = [...examples, ...guide.map(([, code]) => ({ name: "guide", code }))];
  return Object.fromEntries(
    all.map(({ name, code }, index) => [
      `examples/${name}-${index}.ts`,
      code.startsWith("import ") ? code : `${CONTEXT}{\n${code}}\n`,
    ]),
  );
}
