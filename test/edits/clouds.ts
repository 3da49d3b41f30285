// Each batch of cases gets a cloud to itself: a new sandbox, or a new project on tools/devcloud. Both log in as admin.
import { withAdminOf, withDevcloudProject } from "../../scripts/rig/project.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { Http, logIn, type Service } from "../support/http.ts";
import type { Words } from "./configuration.ts";

export interface Cloud {
  isReal: boolean;
  env: Record<string, string>;
  http(service: Service): Http;
  /** The ids of what the cloud starts with. */
  words: Words;
  parallelism: number;
  /** An apply in which nothing starts or ends for this long is blocked. */
  quietMs: number;
}

async function connect(env: Cloud["env"], isReal: boolean): Promise<Cloud> {
  const session = await logIn(env);
  const http = (service: Service): Http => new Http(async () => session, service);
  const idOf = async (service: Service, key: string, name: string): Promise<string> =>
    (await http(service).get(`${key}?name=${name}`))[key][0].id;
  const words = {
    public: await idOf("network", "networks", "public"),
    image: await idOf("image", "images", "cirros"),
    role: await idOf("identity", "roles", "member"),
  };
  return { isReal, env, http, words, parallelism: isReal ? 10 : 64, quietMs: isReal ? 60_000 : 40_000 };
}

/** No type makes a workflow, and a cron trigger needs one. */
async function withWorkflow<T>(cloud: Cloud, use: (cloud: Cloud) => Promise<T>): Promise<T> {
  const mistral = cloud.http("workflow");
  const definition = { version: "2.0", report: { input: [{ to: "all" }], tasks: { rest: { action: "std.noop" } } } };
  const { workflows } = await mistral.post("workflows", definition, { "content-type": "text/plain", accept: "*/*" });
  try {
    return await use({ ...cloud, words: { ...cloud.words, workflow: workflows[0].id } });
  } finally {
    await mistral.delete(`workflows/${workflows[0].id}`).catch(console.warn);
  }
}

export async function withCloud<T>(isReal: boolean, use: (cloud: Cloud) => Promise<T>): Promise<T> {
  if (isReal) {
    // A project that is slow to empty, or cannot be, must not hold back the outcomes. The process still waits for it.
    return new Promise((resolve, reject) => {
      const inProject = withDevcloudProject((project) =>
        withAdminOf(project, async ({ env }) => resolve(await withWorkflow(await connect(env, true), use))),
      );
      inProject.catch((error) => {
        console.warn(error);
        reject(error);
      });
    });
  }
  const sandbox = await startSandbox({ transitionMs: 10 });
  try {
    return await use(await connect(sandbox.env("admin"), false));
  } finally {
    await sandbox.close();
  }
}
