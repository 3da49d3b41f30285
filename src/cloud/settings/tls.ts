import { createPrivateKey, X509Certificate } from "node:crypto";
import { CloudError } from "../errors.ts";
import { readText, type UserEnvironment, userPath } from "./files.ts";
import { first, firstWith, flag, parseFlag, type Setting } from "./layer.ts";
import type { Sources } from "./sources.ts";

/** Certificates and keys are PEM text. */
export interface TlsSettings {
  verify: boolean;
  ca: string | undefined;
  client: { cert: string; key: string } | undefined;
}

async function pem({ value, source }: Setting, where: UserEnvironment): Promise<string> {
  if (value.includes("-----BEGIN ")) return value;
  const text = await readText(userPath(value, where));
  if (text !== undefined) return text;
  // A value that does not look like a path may be a mangled key.
  const shown = /^[^\n]{1,200}$/.test(value) && !/[\w+/=]{64}/.test(value) ? ` ${userPath(value, where)}` : "";
  throw new CloudError(`Cannot read the file${shown} that ${source} names. Give a path or PEM text.`);
}

function parsed<T>(parse: () => T, what: string, { source }: Setting): T {
  try {
    return parse();
  } catch {
    throw new CloudError(`Expected ${what} in PEM form from ${source}.`);
  }
}

async function clientCertificate({ general }: Sources, where: UserEnvironment): Promise<TlsSettings["client"]> {
  const certSetting = first(general, "cert");
  // One file may hold both.
  const keySetting = first(general, "key") ?? certSetting;
  if (!keySetting) return undefined;
  if (!certSetting) throw new CloudError(`There is a client key in ${keySetting.source}, but no cert to go with it.`);
  const cert = await pem(certSetting, where);
  const key = await pem(keySetting, where);
  const certificate = parsed(() => new X509Certificate(cert), "a certificate", certSetting);
  if (!certificate.checkPrivateKey(parsed(() => createPrivateKey(key), "an unencrypted private key", keySetting))) {
    throw new CloudError(
      `The key from ${keySetting.source} does not match the certificate from ${certSetting.source}.`,
    );
  }
  return { cert, key };
}

export async function resolveTls(sources: Sources, where: UserEnvironment): Promise<TlsSettings> {
  const layer = firstWith(sources.routing, ["insecure", "verify"]);
  const verifySetting = layer.get("verify");
  const verifyFlag = verifySetting && parseFlag(verifySetting.value);
  const verify = flag(layer.get("insecure")) !== true && verifyFlag !== false;
  // As for the `openstack` command, `verify` may name a CA bundle.
  const caSetting = first(sources.general, "cacert") ?? (verifyFlag === undefined ? verifySetting : undefined);
  let ca: string | undefined;
  if (verify && caSetting) {
    const text = await pem(caSetting, where);
    parsed(() => new X509Certificate(text), "a CA certificate", caSetting);
    ca = text;
  }
  return { verify, ca, client: await clientCertificate(sources, where) };
}
