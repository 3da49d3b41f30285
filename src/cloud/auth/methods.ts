import { CloudError } from "../errors.ts";
import { type Credentials, refuseIdentityV2 } from "../settings/credentials.ts";
import { first, firstWith, type Layer, type Setting } from "../settings/layer.ts";
import {
  applicationCredential,
  type FactorReader,
  factorLogin,
  isReceipt,
  password,
  token,
  tokenLogin,
  totp,
} from "./factors.ts";
import { type Login, missing, required } from "./login.ts";
import { accessTokenLogin, clientCredentialsLogin, oidcPasswordLogin } from "./oidc.ts";
import { findPasscode, PASSCODE_ADVICE } from "./passcode.ts";

interface LoginMethod {
  /** The values of `auth_type` that select it. */
  authTypes: readonly string[];
  /** The settings that select it when there is no `auth_type`. */
  selectedBy?: readonly string[];
  /** Set if `auth_methods` may name it. */
  factor?: FactorReader;
  prepare(credentials: Credentials): Login;
}

/** A token that was obtained with a passcode replaces the passcode, so one clouds.yaml entry works with either. */
function withPasscode(credentials: Credentials, prepare: () => Login): Login {
  return !findPasscode(credentials) && first(credentials.layers, "token") ? tokenLogin(credentials) : prepare();
}

function byFactors(factors: readonly FactorReader[], credentials: Credentials): Login {
  const prepare = (): Login => factorLogin(factors, credentials);
  return factors.includes(totp) ? withPasscode(credentials, prepare) : prepare();
}

function alone(factor: FactorReader): Pick<LoginMethod, "factor" | "prepare"> {
  return { factor, prepare: (credentials) => byFactors([factor], credentials) };
}

/** The provider block has no `auth_type`, so a password is joined by a passcode when Keystone asks for one. */
function passwordLogin(credentials: Credentials): Login {
  const login = factorLogin([password], credentials);
  const passcode = findPasscode(credentials);
  if (!passcode && !first(credentials.layers, "token")) return login;
  return {
    ...login,
    ...(passcode && {
      parts: [...login.parts, `passcode, if Keystone asks for one, from ${passcode.source}`],
      perishable: true,
      advice: PASSCODE_ADVICE,
    }),
    run: (send, identityProvider) =>
      login.run(send, identityProvider).catch((error: unknown) => {
        if (!isReceipt(error) || !error.detail.includes("totp")) throw error;
        const second = byFactors([password, totp], credentials);
        identityProvider.secrets.add(second.secrets);
        return second.run(send, identityProvider);
      }),
  };
}

function multiFactorLogin(credentials: Credentials): Login {
  const { value, source } = required("auth_methods", credentials);
  const names = value.split(/[\s,]+/).filter(Boolean);
  const factors = names.map((name) => METHODS.find(({ authTypes }) => authTypes.includes(name))?.factor);
  if (factors.length > 0 && factors.every((factor) => factor !== undefined)) return byFactors(factors, credentials);
  const known = METHODS.flatMap(({ factor, authTypes }) => (factor ? authTypes.slice(0, 1) : []));
  throw new CloudError(`Expected some of ${known.join(", ")} in ${source}, not "${value}".`);
}

/** Within one source, an earlier method beats a later one. */
const METHODS: readonly LoginMethod[] = [
  { authTypes: ["v3token", "token"], selectedBy: ["token"], factor: token, prepare: tokenLogin },
  {
    authTypes: ["v3applicationcredential", "applicationcredential"],
    selectedBy: ["application_credential_id", "application_credential_name", "application_credential_secret"],
    ...alone(applicationCredential),
  },
  { authTypes: ["v3password", "password"], selectedBy: ["password"], factor: password, prepare: passwordLogin },
  { authTypes: ["v3totp", "totp"], ...alone(totp) },
  { authTypes: ["v3multifactor"], prepare: multiFactorLogin },
  { authTypes: ["v3oidcclientcredentials"], prepare: clientCredentialsLogin },
  {
    authTypes: ["v3oidcpassword"],
    prepare(credentials) {
      const prepare = (): Login => oidcPasswordLogin(credentials);
      return first(credentials.layers, "idp_otp_key") ? withPasscode(credentials, prepare) : prepare();
    },
  },
  { authTypes: ["v3oidcaccesstoken"], prepare: accessTokenLogin },
];

function methodNamed({ value, source }: Setting, { layers }: Credentials): Pick<LoginMethod, "prepare"> {
  const method = METHODS.find(({ authTypes }) => authTypes.includes(value));
  if (method) return method;
  if (value.startsWith("v2")) refuseIdentityV2(source);
  // People who log in by Kerberos or SAML get a token with another tool, and leave its auth type set.
  if (first(layers, "token")) return { prepare: tokenLogin };
  const known = METHODS.map(({ authTypes }) => authTypes[0]).join(", ");
  throw new CloudError(`The auth type "${value}" in ${source} is not supported. Use one of: ${known}.`);
}

/** A password without a user belongs to the user of a weaker source, so that source's auth type applies. */
function authTypeOfUser(layer: Layer, { layers }: Credentials): Setting | undefined {
  const authType = firstWith(layers, ["username", "user_id"]).get("auth_type");
  const applies =
    methodSelectedIn(layer)?.factor === password && /^v3(oidcpassword|multifactor)$/.test(authType?.value ?? "");
  return applies ? authType : undefined;
}

function methodSelectedIn(layer: Layer): LoginMethod | undefined {
  return METHODS.find(({ selectedBy = [] }) => selectedBy.some((key) => layer.has(key)));
}

/** The strongest source that names an auth type, or holds a method's settings, picks the method. */
export function prepareLogin(credentials: Credentials): Login {
  for (const layer of credentials.layers) {
    const authType = layer.get("auth_type") ?? authTypeOfUser(layer, credentials);
    if (authType) {
      const login = methodNamed(authType, credentials).prepare(credentials);
      return { ...login, parts: [`auth type "${authType.value}" from ${authType.source}`, ...login.parts] };
    }
    const method = methodSelectedIn(layer);
    if (method) return method.prepare(credentials);
  }
  return missing("a password (OS_PASSWORD), a token, an application credential or an auth_type", credentials);
}
