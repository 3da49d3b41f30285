import { unescape as percentDecode } from "node:querystring";
import * as v from "valibot";
import type { Cloud } from "../../../cloud/cloud.ts";
import { ApiError, CloudError } from "../../../cloud/errors.ts";
import { Secrets } from "../../../cloud/http/secrets.ts";
import { withoutCredentials } from "../../../cloud/http/urls.ts";
import { maybeText } from "../../../cloud/rest/shapes.ts";
import { waitFor } from "../../../cloud/rest/status.ts";
import { type Image, images } from "../api.ts";

const taskList = v.object({ tasks: v.array(v.object({ message: maybeText })) });

/** Glance echoes the URL, whose user part and query may be credentials. */
function scrub(text: string, url: URL): string {
  const query = url.search.slice(1);
  const values = query.split("&").map((pair) => pair.slice(pair.indexOf("=") + 1));
  const parts = [url.username, url.password, query, ...values.filter((value) => value.length >= 8)];
  return new Secrets().scrub(text, [...parts, ...parts.map((part) => percentDecode(part))]);
}

/** Clouds before Wallaby, or a policy, may hide the tasks. */
async function reasonOfFailure(cloud: Cloud, id: string): Promise<string> {
  const reply = await cloud.call(images, [id, "tasks"]).catch(() => undefined);
  const body = reply?.body;
  return (v.is(taskList, body) && body.tasks.find((task) => task.message)?.message) || "it gave no reason";
}

async function runImport(cloud: Cloud, id: string, uri: string): Promise<void> {
  const body = { method: { name: "web-download", uri } };
  await cloud.call(images, [id, "import"], { method: "POST", body, repeatable: true }).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 409 && error.resent)) throw error;
  });
  // An import that fails puts the image back into the status that it started from. Glance first writes the key below
  // when the import begins, and leaves it empty if no store is to blame.
  let begun = false;
  const ended = ({ status, os_glance_failed_import }: Image): boolean => {
    begun ||= status !== "queued";
    return status === "active" || (status === "queued" && (begun || os_glance_failed_import !== undefined));
  };
  if ((await waitFor(cloud, images, id, ended)).status === "active") return;
  const reason = await reasonOfFailure(cloud, id);
  const advice = "Check that the cloud can reach the URL, and that the data is in the disk_format given.";
  throw new CloudError(`Glance could not import ${withoutCredentials(new URL(uri))} (${reason}). ${advice}`);
}

/** Has Glance fetch the data itself, and waits for the outcome. */
export async function webDownload(cloud: Cloud, id: string, uri: string): Promise<void> {
  const url = new URL(uri);
  try {
    await runImport(cloud, id, uri);
  } catch (error) {
    throw error instanceof CloudError ? new CloudError(scrub(error.message, url)) : error;
  }
}
