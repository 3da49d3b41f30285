// What an older release does differently, with no version or extension that says so.
import { expect, test } from "vitest";
import { publicId, ROUTER, refusal, show } from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

test("a write that Neutron refuses with every If-Match goes without one", async () => {
  const d = await driver();
  const router = await d.create(ROUTER, {});
  d.inject({ when: ({ headers }) => "if-match" in headers, respond: refusal(412, "RevisionNumberConstraintFailed") });
  await router.updates({ external_network_id: publicId });
  expect((await show("routers", router.id)).external_gateway_info.network_id).toBe(publicId);
  expect(d.writes().filter(({ status }) => status === 412)).toHaveLength(3);
});

test("a share that is available a moment before it shows its new size is resized", async () => {
  const d = await driver();
  const config = { name: uniqueName(), share_proto: "NFS", size: 2, share_type: "serverless" };
  const share = await d.create("sharedfilesystem_share_v2", config);
  let isStale = true;
  const rewrite = (reply) => {
    if (!isStale || reply.share?.status !== "available" || reply.share.size !== 1) return;
    isStale = false;
    reply.share.size = 2;
  };
  d.inject({ method: "GET", path: /shares\/[^/]+$/, rewrite });
  await share.updates({ ...config, size: 1 });
  expect([isStale, share.state.size]).toEqual([false, 1]);
});
