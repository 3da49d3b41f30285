// Logins through an OpenID Connect provider. Keystone exchanges its token for an unscoped one, which is then scoped.
import { ApiError, CloudError } from "../errors.ts";
import { withoutCredentials } from "../http/urls.ts";
import type { Credentials } from "../settings/credentials.ts";
import { first, httpUrl, type Setting } from "../settings/layer.ts";
import { parseIdentity } from "./identity.ts";
import type { IdentityProvider } from "./identity-provider.ts";
import { describeScope, type Login, missing, required, tokenRequest } from "./login.ts";
import { PASSCODE_ADVICE, requiredPasscode } from "./passcode.ts";

interface Bearer extends Omit<Login, "run"> {
  obtain(identityProvider: IdentityProvider): Promise<string>;
}

interface Grant extends Omit<Login, "run"> {
  form: { grant_type: string } & Record<string, string>;
}

/** What an HTTP header can carry. */
const BEARER_TOKEN = /^[!-~]+$/;

const named = (what: string, { value, source }: Setting): string => `${what} "${value}" from ${source}`;

function federatedLogin(credentials: Credentials, bearer: Bearer): Login {
  const { scope } = credentials;
  const provider = required("identity_provider", credentials);
  const protocol = required("protocol", credentials);
  const path = ["OS-FEDERATION", "identity_providers", provider.value, "protocols", protocol.value, "auth"];
  const parts = [...bearer.parts, named("identity provider", provider), named("protocol", protocol)];
  return {
    ...bearer,
    parts: [...parts, ...describeScope(scope)],
    async run(send, identityProvider) {
      const headers = { authorization: `Bearer ${await bearer.obtain(identityProvider)}` };
      const reply = await send({ method: "POST", path, headers }).catch(explainWebServerRefusal);
      if (!scope) return reply;
      const { token } = parseIdentity(reply.headers["x-subject-token"], reply.body);
      identityProvider.secrets.add([token]);
      return send(tokenRequest({ token: { id: token } }, scope));
    },
  };
}

/** The web server in front of Keystone checks the token, and answers a bad one with a page or a redirect to sign in. */
function explainWebServerRefusal(error: unknown): never {
  if (!(error instanceof ApiError) || error.fromService || ![302, 303, 401].includes(error.status)) throw error;
  throw new CloudError(
    `The cloud did not accept the identity provider's token (status ${error.status}). It may have expired, or be ` +
      "meant for another audience or protocol. Check protocol, openid_scope and access_token_type.",
  );
}

async function discoverTokenEndpoint(identityProvider: IdentityProvider, url: URL, grant: string): Promise<URL> {
  const { token_endpoint: value, grant_types_supported: grants } = await identityProvider.get(url);
  const source = `the discovery document ${withoutCredentials(url)}`;
  if (typeof value !== "string") throw new CloudError(`There is no token_endpoint in ${source}.`);
  if (Array.isArray(grants) && grants.length > 0 && !grants.includes(grant)) {
    throw new CloudError(`The grant "${grant}" is not among those in ${source}: ${grants.join(", ")}.`);
  }
  const endpoint = httpUrl({ value, source: `the token_endpoint of ${source}` });
  if (url.protocol === "https:" && endpoint.protocol !== "https:") {
    throw new CloudError(`The token_endpoint in ${source} is not HTTPS. Set access_token_endpoint to the right URL.`);
  }
  return endpoint;
}

function grantLogin(credentials: Credentials, grant: Grant): Login {
  const { layers } = credentials;
  const client = required("client_id", credentials);
  const secret = first(layers, "client_secret");
  const direct = first(layers, "access_token_endpoint");
  const address =
    direct ??
    first(layers, "discovery_endpoint") ??
    missing("discovery_endpoint or access_token_endpoint in clouds.yaml, or their OS_* variables", credentials);
  const url = httpUrl(address);
  // The second key is keystoneauth's internal name, which works in clouds.yaml too.
  const scope = first(layers, "openid_scope") ?? first(layers, "scope");
  const type = first(layers, "access_token_type");
  const field = type?.value ?? "access_token";
  const basic = secret && Buffer.from(`${client.value}:${secret.value}`).toString("base64");
  // A client without a secret is a public one, which only names itself.
  const form = { scope: scope?.value ?? "openid profile", ...(!basic && { client_id: client.value }), ...grant.form };
  return federatedLogin(credentials, {
    ...grant,
    parts: [
      ...grant.parts,
      named("client", client),
      secret ? `client secret from ${secret.source}` : "no client secret",
      named(direct ? "token endpoint" : "discovery endpoint", { ...address, value: withoutCredentials(url) }),
      ...(scope ? [named("OpenID scope", scope)] : []),
      ...(type ? [named("token type", type)] : []),
    ],
    secrets: [...grant.secrets, secret?.value ?? "", basic ?? ""],
    async obtain(identityProvider) {
      const endpoint = direct ? url : await discoverTokenEndpoint(identityProvider, url, form.grant_type);
      const reply = await identityProvider.post(endpoint, form, basic ? { authorization: `Basic ${basic}` } : {});
      const token = reply[field];
      if (typeof token !== "string" || !BEARER_TOKEN.test(token)) {
        const offered = Object.keys(reply).filter((key) => /^(access|id)_token$/.test(key) && key !== field);
        const hint =
          offered.length > 0 ? ` It has ${offered.join(" and ")}: check access_token_type and openid_scope.` : "";
        throw new CloudError(`The identity provider's reply has no usable "${field}".${hint}`);
      }
      identityProvider.secrets.add([token]);
      return token;
    },
  });
}

export function clientCredentialsLogin(credentials: Credentials): Login {
  return grantLogin(credentials, {
    form: { grant_type: "client_credentials" },
    parts: [],
    secrets: [],
    renewable: true,
  });
}

export function oidcPasswordLogin(credentials: Credentials): Login {
  const user = required("username", credentials);
  const password = required("password", credentials);
  const client = required("client_id", credentials);
  const form = { grant_type: "password", username: user.value, password: password.value, client_id: client.value };
  const parts = [named("user", user), `password from ${password.source}`];
  const passcodeKey = first(credentials.layers, "idp_otp_key");
  if (!passcodeKey) return grantLogin(credentials, { form, parts, secrets: [password.value], renewable: true });
  const passcode = requiredPasscode(credentials);
  return grantLogin(credentials, {
    form: { [passcodeKey.value]: passcode.value, ...form },
    parts: [...parts, `passcode from ${passcode.source}`],
    secrets: [password.value, passcode.value],
    renewable: false,
    perishable: true,
    advice: `The identity provider may take a passcode only once. ${PASSCODE_ADVICE}`,
  });
}

export function accessTokenLogin(credentials: Credentials): Login {
  const { value, source } = required("access_token", credentials);
  const token = value.trim().replace(/^Bearer +/i, "");
  if (!BEARER_TOKEN.test(token))
    throw new CloudError(`Expected one token, without spaces or line breaks, in ${source}.`);
  return federatedLogin(credentials, {
    parts: [`access token from ${source}`],
    secrets: [token],
    renewable: true,
    perishable: true,
    obtain: async () => token,
  });
}
