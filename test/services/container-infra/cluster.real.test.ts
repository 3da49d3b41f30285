import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { setUp } from "../../support/real.ts";

async function withTemplate(context) {
  const tools = await setUp(context, ["container-infra"]);
  const { cloud, create, name } = tools;
  const { id } = await create("containerinfra_clustertemplate_v1", {
    name,
    coe: "kubernetes",
    image: "kubernetes",
    flavor: "m1.tiny",
    master_flavor: "m1.tiny",
    external_network_id: cloud.externalNetwork,
  });
  return { ...tools, cluster: { name, cluster_template_id: id } };
}

test("a failed create gives Magnum's reason and keeps the id", async (context) => {
  if (process.env.STACKWRIGHT_TEST_CLOUD) context.skip("needs the local cloud");
  const { cloud, run, cluster } = await withTemplate(context);
  const failing = run.resource("containerinfra_cluster_v1");
  onTestFinished(() => failing.destroy());
  const config = { ...cluster, labels: { devcloud_fail: "no room for masters" } };
  await expect(failing.apply(config)).rejects.toThrow(/CREATE_FAILED.*no room for masters/s);
  expect(failing.tainted).toBe(true);
  expect((await cloud.http("container-infra").get(`clusters/${failing.id}`)).status).toBe("CREATE_FAILED");
  await expect(run.ephemeral("containerinfra_kubeconfig_v1", { cluster_id: failing.id })).rejects.toThrow(
    /no API address yet.*CREATE_FAILED/,
  );
});

test("the ephemeral kubeconfig is a new administrator's login, which the cluster's state lacks", async (context) => {
  const { run, create, cluster } = await withTemplate(context);
  const { id, state } = await create("containerinfra_cluster_v1", { ...cluster, skip_kubeconfig: true });
  expect(state.kubeconfig).toEqual({});
  const open = (cluster_id) => run.ephemeral("containerinfra_kubeconfig_v1", { cluster_id });
  const [login, byName] = await Promise.all([open(id), open(cluster.name)]);
  const certificate = new X509Certificate(login.client_certificate);
  expect(certificate.subject).toContain("O=system:masters");
  expect(certificate.checkPrivateKey(createPrivateKey(login.client_key))).toBe(true);
  expect(certificate.verify(new X509Certificate(login.cluster_ca_certificate).publicKey)).toBe(true);
  const { clusters, users } = parse(login.raw_config);
  expect([login.host, clusters[0].cluster.server]).toEqual([state.api_address, state.api_address]);
  expect(atob(users[0].user["client-key-data"])).toBe(login.client_key);
  expect(byName.cluster_ca_certificate).toBe(login.cluster_ca_certificate);
  expect(byName.client_key).not.toBe(login.client_key);
});
