import tls from "node:tls";
import { readText } from "../settings/files.ts";

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** Node.js trusts only its own list, while other OpenStack clients trust the CAs installed on the machine. */
export async function machineAuthorities(env: NodeJS.ProcessEnv): Promise<string[]> {
  const named = [env.SSL_CERT_FILE, env.REQUESTS_CA_BUNDLE, env.CURL_CA_BUNDLE, env.NODE_EXTRA_CA_CERTS];
  const read = (paths: (string | undefined)[]): Promise<(string | undefined)[]> =>
    Promise.all(paths.map((path) => (path ? readText(path).catch(() => undefined) : undefined)));
  const system = (await read(SYSTEM_BUNDLES)).find(Boolean);
  // The stores of macOS and Windows can be read from Node.js 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (store: "system") => string[] };
  const store = process.platform === "linux" ? [] : (getCACertificates?.("system") ?? []);
  return [...(system ? [system] : tls.rootCertificates), ...store, ...(await read(named))].filter(
    (pem) => pem !== undefined,
  );
}
