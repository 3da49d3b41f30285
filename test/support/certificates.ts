import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A certificate for localhost with its key, and the intermediate CA that signed it. The root is thrown away. */
export function issueChain(): { server: string; key: string; intermediate: string } {
  const cwd = mkdtempSync(join(tmpdir(), "chain-"));
  const issue = (name: string, extension: string, issuer?: string): string => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    const signer = issuer ? ` -CA ${issuer}.crt -CAkey ${issuer}.key` : "";
    const command = `req -x509 ${key} -out ${name}.crt -subj /CN=${name} -addext ${extension}${signer}`;
    execFileSync("openssl", command.split(" "), { cwd, stdio: "pipe" });
    return readFileSync(join(cwd, `${name}.crt`), "utf8");
  };
  try {
    issue("root", "keyUsage=keyCertSign");
    const intermediate = issue("intermediate", "keyUsage=keyCertSign", "root");
    const server = issue("server", "subjectAltName=DNS:localhost", "intermediate");
    return { server, intermediate, key: readFileSync(join(cwd, "server.key"), "utf8") };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
