import { generateKeyPair, type KeyObject, sign } from "node:crypto";
import { promisify } from "node:util";
import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import { parseReply } from "../../cloud/rest/collection.ts";
import { element, integer, objectId, pem, sequence, x509Name } from "../../der.ts";
import { part } from "../../kit/part.ts";
import { ephemeral, plainRegion } from "../../schema/definition.ts";
import { bool, type Field, ref, string } from "../../schema/field.ts";
import { NOT_READ, UNKNOWN } from "../../schema/values.ts";
import { clusters } from "./api.ts";

const SHA512_WITH_RSA = sequence(objectId("2a864886f70d01010d"), element(0x05));
const certificate = v.object({ pem: v.string() });

type Credentials = Record<"cluster_ca_certificate" | "client_certificate" | "client_key", string>;
type Kubeconfig = Credentials & Record<"host" | "raw_config", string>;

/** Kubernetes takes the organization as the user's group. */
function signingRequest(publicKey: KeyObject, privateKey: KeyObject): string {
  const subject = x509Name({ organization: "system:masters", unit: "terraform", commonName: "admin" });
  const body = sequence(
    integer(Buffer.of(0)),
    subject,
    publicKey.export({ type: "spki", format: "der" }),
    element(0xa0),
  );
  const signature = element(0x03, Buffer.of(0), sign("sha512", body, privateKey));
  return pem("CERTIFICATE REQUEST", sequence(body, SHA512_WITH_RSA, signature));
}

/** The key is made here, and Magnum signs it without storing anything. */
async function newCredentials(cloud: Cloud, id: string): Promise<Credentials> {
  const { service } = clusters;
  const [authority, { publicKey, privateKey }] = await Promise.all([
    cloud.request({ service, method: "GET", path: ["certificates", id] }),
    promisify(generateKeyPair)("rsa", { modulusLength: 4096 }),
  ]);
  const body = { cluster_uuid: id, csr: signingRequest(publicKey, privateKey) };
  const signed = await cloud.request({
    service,
    method: "POST",
    path: ["certificates"],
    body,
    writes: false,
    repeatable: true,
  });
  return {
    cluster_ca_certificate: parseReply(certificate, authority.body, "a cluster's authority").pem,
    client_certificate: parseReply(certificate, signed.body, "a client certificate").pem,
    client_key: privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
  };
}

async function kubeconfigOf(name: string, host: string, credentials: Credentials): Promise<Kubeconfig> {
  const { stringify } = await import("yaml");
  const data = (key: keyof Credentials): string => Buffer.from(credentials[key]).toString("base64");
  const user = `${name}-admin`;
  const file = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ cluster: { "certificate-authority-data": data("cluster_ca_certificate"), server: host }, name }],
    contexts: [{ context: { cluster: name, user }, name }],
    "current-context": name,
    users: [
      {
        name: user,
        user: { "client-key-data": data("client_key"), "client-certificate-data": data("client_certificate") },
      },
    ],
  };
  return { ...credentials, host, raw_config: stringify(file, { version: "1.1", lineWidth: 0, indentSeq: false }) };
}

export const kubeconfig = part(clusters, {
  fields: {
    kubeconfig: string(
      "An administrator's login: `raw_config`, `host`, `cluster_ca_certificate`, `client_certificate` and `client_key`.",
    )
      .map()
      .sensitive()
      .computed(),
    skip_kubeconfig: bool(
      "Leaves `kubeconfig` empty, so that the state holds no key. Use `openstack_containerinfra_kubeconfig_v1` instead.",
    ).providerOnly(),
  },
  plan(draft) {
    if (draft.prior && draft.changed("skip_kubeconfig")) draft.set("kubeconfig", UNKNOWN);
  },
  async read({ id, name, api_address: host }, { cloud, known, warn }) {
    const had = known.kubeconfig;
    const current = async (): Promise<Record<string, string>> => {
      if (known.skip_kubeconfig) return {};
      if (!host || (had.client_certificate && had.host === host)) return had;
      if (had.client_certificate) return kubeconfigOf(name ?? "", host, had as Credentials);
      // A command that only looks must not issue an administrator's certificate.
      return cloud.isReadOnly ? had : kubeconfigOf(name ?? "", host, await newCredentials(cloud, id));
    };
    const found = await current().catch((error: unknown) => {
      if (!(error instanceof CloudError)) throw error;
      warn(`The cluster ${id} has no kubeconfig yet. The next refresh tries again.\n${error.message}`);
      return had;
    });
    return { kubeconfig: found, skip_kubeconfig: NOT_READ };
  },
});

const secret = (doc: string): Field<string, "computed", string, true> => string(doc).sensitive().computed();

export const ephemeralKubeconfig = ephemeral("openstack_containerinfra_kubeconfig_v1", {
  doc: "An administrator's login to a cluster, which reaches no plan or state. Each run gets a new key.",
  fields: {
    region: plainRegion,
    cluster_id: ref(clusters, "The cluster's id or name.").required(),
    host: string("The URL of the cluster's API.").computed(),
    cluster_ca_certificate: string("The certificate of the cluster's authority, as PEM.").computed(),
    client_certificate: secret("The login's certificate, as PEM."),
    client_key: secret("The login's key, as PEM."),
    raw_config: secret("All of these as a kubeconfig file."),
  },
  async read({ cloud, want: { region, cluster_id } }) {
    const { id, name, api_address: host, status } = await cloud.require(clusters, cluster_id);
    if (!host) throw new CloudError(`The cluster ${id} has no API address yet. Its status is ${status}.`);
    return { region, cluster_id, ...(await kubeconfigOf(name ?? "", host, await newCredentials(cloud, id))) };
  },
});
