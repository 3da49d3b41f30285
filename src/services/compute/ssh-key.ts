import { generateKeyPair } from "node:crypto";
import { promisify } from "node:util";

/** A field of OpenSSH's wire format: its length, then its bytes. */
function field(bytes: Buffer): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return Buffer.concat([length, bytes]);
}

/** The numbers are signed, so one whose first bit is set needs a zero byte before it. */
function integer(base64url = ""): Buffer {
  const bytes = Buffer.from(base64url, "base64url");
  return field((bytes[0] ?? 0) < 0x80 ? bytes : Buffer.concat([Buffer.of(0), bytes]));
}

/** A pair in the form that Nova gives its own, comment included, since users' scripts may rely on that. */
export async function generateSshKey(): Promise<{ public_key: string; private_key: string }> {
  const { publicKey, privateKey } = await promisify(generateKeyPair)("rsa", { modulusLength: 2048 });
  const { e, n } = publicKey.export({ format: "jwk" });
  const blob = Buffer.concat([field(Buffer.from("ssh-rsa")), integer(e), integer(n)]);
  return {
    public_key: `ssh-rsa ${blob.toString("base64")} Generated-by-Nova`,
    private_key: String(privateKey.export({ type: "pkcs1", format: "pem" })),
  };
}
