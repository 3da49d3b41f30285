import fc from "fast-check";
import { expect, test } from "vitest";
import { Workspace } from "../../test/support/workspace.ts";
import { attribute, blankLine, block, comment, identifier, reference, writeHcl } from "./index.ts";

// The engine's own NFC mistakes U+E0041 before an accent for `A`, so another tag character stands here.
const TRAPS = [
  ...["${", "%{", "$${", "%%{", "$", "%", "{", "}", "~}", '"', "\\", "\\u0041", "\n", "\r", "\t", " ", "#", "/*", "="],
  ...[
    "<<EOT",
    "for",
    "null",
    "true",
    "if",
    "a",
    "-",
    "0",
    "\0",
    "\x1b",
    "\x7f",
    "\u0085",
    "\u2028",
    "\u202e",
    "\ufeff",
  ],
  ...[
    "\ud800",
    "\udfff",
    "é",
    "e\u0301",
    "\u0301",
    "网络",
    "한",
    "Сеть",
    "ά",
    "क्षि",
    "👩‍👩‍👧",
    "🇩🇪",
    "\u0600",
    "\u{e0001}",
  ],
];
const text = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...TRAPS), maxLength: 6 }) },
  fc.string({ unit: "binary" }),
  fc.string(),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.oneof(fc.constant(null), fc.boolean(), fc.integer(), fc.constantFrom(0.1, -2.5, 1e21, 1e-7)),
    fc.array(tie("value"), { maxLength: 6 }),
    fc.dictionary(text, tie("value"), { maxKeys: 5 }),
  ),
}));
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 20, numRuns });

/** The engine holds all text as well-formed NFC. */
function asHeld(each) {
  if (typeof each === "string") return each.toWellFormed().normalize("NFC");
  if (Array.isArray(each)) return each.map(asHeld);
  if (each === null || typeof each !== "object") return each;
  return Object.fromEntries(Object.entries(each).map(([key, inner]) => [asHeld(key), asHeld(inner)]));
}

test("the engine finds generated documents formatted, and reads every value back", async () => {
  const pairs = TRAPS.flatMap((first) => TRAPS.map((second) => first + second));
  const texts = [...TRAPS, ...pairs, ...sample(text, 1000)];
  const values = [...texts, Object.fromEntries(texts.map((key) => [key, key])), ...sample(value, 500)];
  const names = [...new Set(texts.map((each) => identifier(each)))];
  const workspace = new Workspace({});
  workspace.write("versions.tf", "");
  workspace.write(
    "main.tf",
    writeHcl([
      ...texts.map(comment),
      block(
        "locals",
        [],
        names.map((name) => attribute(name, name)),
      ),
      block(
        "output",
        ["names"],
        [
          attribute(
            "value",
            names.map((name) => reference("local", name)),
          ),
        ],
      ),
      block("output", ["values"], [attribute("value", values)]),
    ]),
  );
  expect(await workspace.engine("fmt", "-check", "-diff", "-no-color")).toEqual({ ok: true, stdout: "", stderr: "" });
  expect((await workspace.apply()).errors).toEqual([]);
  expect(workspace.output("names")).toEqual(names);
  expect(workspace.output("values")).toEqual(asHeld(values));
});

test("a document reads as a person would write it", () => {
  const groups = ["web", "ssh"].map((name) => reference("openstack_networking_secgroup_v2", name, "id"));
  const port = [
    blankLine,
    attribute("name", "${web}\u202e"),
    attribute("admin_state_up", true),
    attribute("security_group_ids", groups),
    attribute("tags", ["a", "b"]),
    attribute("value_specs", { for: 1, "a.b": null, plain: {} }),
    block("fixed_ip", [], [attribute("subnet_id", reference("var.subnet"))]),
    blankLine,
    block("binding", [], []),
  ];
  expect(writeHcl([comment("One\n\ntwo"), block("resource", ["port", "web"], port)])).toBe(`# One
#
# two
resource "port" "web" {
  name           = "$\${web}\\u202e"
  admin_state_up = true
  security_group_ids = [
    openstack_networking_secgroup_v2.web.id,
    openstack_networking_secgroup_v2.ssh.id,
  ]
  tags = ["a", "b"]
  value_specs = {
    "for" = 1
    "a.b" = null
    plain = {}
  }

  fixed_ip {
    subnet_id = var.subnet
  }

  binding {}
}
`);
});

test.each([
  ["Café Web-01", "cafe_web_01"],
  ["10.0.0.0/24", "_10_0_0_0_24"],
  ["Мой сервер", "мой_сервер"],
  ["内部 ネットワーク", "内部_ネットワーク"],
  ["${!}", "unnamed"],
  ["ab ".repeat(99), "ab_".repeat(20).slice(0, -1)],
])("%s is named %s", (given, name) => {
  expect(identifier(given)).toBe(name);
});

test("what HCL cannot spell is refused", () => {
  expect(() => reference("var", "a b")).toThrow('"a b" is not a valid name');
  expect(() => attribute("a\n", 1)).toThrow("not a valid name");
  expect(() => writeHcl([attribute("size", Number.NaN)])).toThrow("no number NaN");
});
