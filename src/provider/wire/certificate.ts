import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { element, integer, objectId, pem, sequence, x509Name } from "../../der.ts";

export interface Identity {
  /** The private key, as PEM. */
  key: string;
  /** The certificate, as PEM. */
  cert: string;
  der: Buffer;
}

const DAY = 24 * 60 * 60 * 1000;

const time = (at: number): Buffer => element(0x18, Buffer.from(new Date(at).toISOString().replace(/[-:T]|\.\d+/g, "")));

/** Makes a self-signed certificate for `localhost`. Certificate libraries add 30 ms or more to every launch. */
export function createIdentity(): Identity {
  const { publicKey, privateKey } = generateKeyPairSync("ec", {
    namedCurve: "P-256",
  });
  const host = Buffer.from("localhost");
  const ecdsaWithSha256 = sequence(objectId("2a8648ce3d040302"));
  const commonName = x509Name({ commonName: "localhost" });
  const alternativeName = sequence(objectId("551d11"), element(0x04, sequence(element(0x82, host))));
  const body = sequence(
    element(0xa0, integer(Buffer.from([2]))), // X.509 version 3
    integer(Buffer.from([1]), randomBytes(15)), // the leading byte keeps the serial number positive
    ecdsaWithSha256,
    commonName,
    sequence(time(Date.now() - DAY), time(Date.now() + 365 * DAY)),
    commonName,
    publicKey.export({ type: "spki", format: "der" }),
    element(0xa3, sequence(alternativeName)),
  );
  const der = sequence(body, ecdsaWithSha256, element(0x03, Buffer.from([0]), sign("sha256", body, privateKey)));
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
    cert: pem("CERTIFICATE", der),
    der,
  };
}
