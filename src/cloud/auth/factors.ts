// The logins that Keystone checks by itself.
import { ApiError, CloudError } from "../errors.ts";
import { type Credentials, reference } from "../settings/credentials.ts";
import {
  describe,
  describeScope,
  type Login,
  missing,
  required,
  requiredUser,
  TOKENS,
  toJson,
  tokenRequest,
} from "./login.ts";
import { PASSCODE_ADVICE, requiredPasscode } from "./passcode.ts";

/** One authentication method, with its credentials, in a request for a token. */
interface Factor {
  method: "password" | "totp" | "token" | "application_credential";
  proof: unknown;
  parts: readonly string[];
  secret: string;
}

export type FactorReader = (credentials: Credentials) => Factor;

export const password: FactorReader = (credentials) => {
  const { value, source } = required("password", credentials);
  const user = requiredUser(credentials);
  const parts = [...describe("user", user), `password from ${source}`];
  return { method: "password", proof: { user: { ...toJson(user), password: value } }, parts, secret: value };
};

export const totp: FactorReader = (credentials) => {
  const { value, source } = requiredPasscode(credentials);
  if (!/^\d{6}$/.test(value)) throw new CloudError(`Expected six digits, with any leading zeros, in ${source}.`);
  const user = requiredUser(credentials);
  const parts = [...describe("user", user), `passcode from ${source}`];
  return { method: "totp", proof: { user: { ...toJson(user), passcode: value } }, parts, secret: value };
};

export const token: FactorReader = (credentials) => {
  const { value, source } = required("token", credentials);
  return { method: "token", proof: { id: value.trim() }, parts: [`token from ${source}`], secret: value.trim() };
};

export const applicationCredential: FactorReader = (credentials) => {
  const credential =
    reference(credentials.layers, "application_credential_id", "application_credential_name") ??
    missing("application_credential_id or application_credential_name", credentials);
  const { value, source } = required("application_credential_secret", credentials);
  const user = credential.by === "name" ? requiredUser(credentials) : undefined;
  const owner = user ? describe("user", user) : [];
  return {
    method: "application_credential",
    proof: { ...toJson(credential), secret: value, user: user && toJson(user) },
    parts: [...describe("application credential", credential), ...owner, `secret from ${source}`],
    secret: value,
  };
};

export function factorLogin(readers: readonly FactorReader[], credentials: Credentials): Login {
  const factors = readers.map((read) => read(credentials));
  const proofs = Object.fromEntries(factors.map(({ method, proof }) => [method, proof]));
  // An application credential brings its own project, and Keystone refuses a scope beside it.
  const scoped = !proofs.application_credential;
  const { scope } = credentials;
  return {
    parts: [...new Set(factors.flatMap(({ parts }) => parts)), ...(scoped ? describeScope(scope) : [])],
    secrets: factors.map(({ secret }) => secret),
    renewable: !proofs.token && !proofs.totp,
    perishable: Boolean(proofs.totp),
    advice: proofs.totp ? PASSCODE_ADVICE : undefined,
    run: (send) => send(tokenRequest(proofs, scoped ? scope : undefined)),
  };
}

export function tokenLogin(credentials: Credentials): Login {
  if (credentials.scope) return factorLogin([token], credentials);
  const { parts, secret } = token(credentials);
  return {
    parts,
    secrets: [secret],
    renewable: false,
    // Keystone refuses to exchange some tokens, such as those of application credentials.
    async run(send) {
      const subject = { "x-subject-token": secret };
      const reply = await send({ method: "GET", path: TOKENS, headers: { ...subject, "x-auth-token": secret } });
      return { ...reply, headers: { ...reply.headers, ...subject } };
    },
  };
}

/** Whether Keystone accepted the credentials so far, and asks for another factor. */
export function isReceipt(error: unknown): error is ApiError {
  return error instanceof ApiError && error.type === "AuthReceipt";
}
