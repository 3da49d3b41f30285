import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { scenario } from "../../support/scenario.ts";

const TEMPLATE = `heat_template_version: 2018-08-31
description: Echoes its parameters.
parameters:
  size: { type: number, default: 1 }
  loud: { type: boolean, default: false }
  token: { type: string, hidden: true, default: none }
  fail: { type: boolean, default: false }
resources:
  work:
    type: OS::Heat::TestResource
    properties: { fail: { get_param: fail } }
outputs:
  echo:
    value: { size: { get_param: size }, token: { digest: [md5, { get_param: token }] } }
`;

const stack = (name, settings) => `
  resource "openstack_orchestration_stack_v1" "subject" {
    name          = "${name}"
    template_opts = { Bin = ${JSON.stringify(TEMPLATE)} }
    ${settings}
  }`;

const echo = (state) => JSON.parse(state("subject").outputs[0].output_value);
const HUSH = createHash("md5").update("hush").digest("hex");

scenario("a Heat stack", {
  needs: ["real", "orchestration"],
  steps: [
    {
      hcl: ({ name }) => stack(name, 'parameters = { size = "2.0", loud = "yes", token = "hush" }\ntags = ["b", "a"]'),
      async check({ fetch, state }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({ stack_status: "CREATE_COMPLETE", disable_rollback: false });
        expect(found.tags.sort()).toEqual(["a", "b"]);
        expect(echo(state)).toEqual({ size: 2, token: HUSH });
      },
    },
    { hcl: ({ name }) => stack(`${name}-renamed`, ""), refused: /name cannot take this value in place/ },
    {
      hcl: ({ name }) => stack(name, 'parameters = { fail = "true" }'),
      error: /ROLLBACK_COMPLETE.*Test Resource failed/s,
    },
    {
      hcl: ({ name }) => stack(name, 'parameters = { fail = "true" }\ndisable_rollback = true'),
      error: /UPDATE_FAILED.*Test Resource failed/s,
    },
    {
      hcl: ({ name }) =>
        stack(
          name,
          'parameters = { size = "3" }\nparameters_wo = { token = "hush" }\nparameters_wo_version = 1\ntimeout = 9',
        ),
      updates: ["subject"],
      async check({ fetch, state }) {
        expect(await fetch("subject")).toMatchObject({ stack_status: "UPDATE_COMPLETE", timeout_mins: 9 });
        expect(echo(state)).toEqual({ size: 3, token: HUSH });
        expect(JSON.stringify(state("subject"))).not.toContain("hush");
      },
    },
    {
      hcl: ({ name }) => stack(name, 'parameters = { size = "4" }\ntags = []'),
      updates: ["subject"],
      async check({ fetch, state }) {
        expect((await fetch("subject")).tags ?? []).toEqual([]);
        expect(echo(state).size).toBe(4);
      },
    },
  ],
});

const valueTemplate = (value, resources = "{}") =>
  `heat_template_version: 2018-08-31\nresources: ${resources}\noutputs:\n  text:\n    value: ${value}\n`;

scenario("a Heat stack from files", {
  needs: ["real", "orchestration"],
  recover: [],
  async given() {
    const folder = mkdtempSync(join(inject("runFolder"), "heat #"));
    mkdirSync(join(folder, "inner"));
    const files = {
      "main.yaml": valueTemplate(
        "{ list_join: [' ', [{ get_file: note.txt }, { get_attr: [near, text] }, { get_attr: [far, text] }]] }",
        "{ near: { type: inner/child.yaml }, far: { type: My::Child } }",
      ),
      "note.txt": "outer",
      "inner/child.yaml": `\ufeff${valueTemplate("{ get_file: note.txt }").replaceAll("\n", "\r\n")}`,
      "inner/note.txt": "inner",
      "environment.yaml": "resource_registry:\n  My::Child: inner/child.yaml\n",
    };
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
    return { folder };
  },
  steps: [
    {
      hcl: ({ name, folder }) => `
        resource "openstack_orchestration_stack_v1" "subject" {
          name             = "${name}"
          template_opts    = { URL = "${folder}/main.yaml" }
          environment_opts = { URL = "${folder}/environment.yaml" }
        }`,
      check: ({ state }) => expect(state("subject").outputs[0].output_value).toBe("outer inner inner"),
    },
  ],
});
