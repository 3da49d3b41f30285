import { apiVersion } from "../../../kit/features.ts";
import { part } from "../../../kit/part.ts";
import { bool, int, ref, string } from "../../../schema/field.ts";
import { listeners } from "../api.ts";
import { ALPN_PROTOCOLS, secrets, TLS_VERSIONS } from "../fields.ts";
import { choicesOf, withDefault } from "../tls-choices.ts";

export const tlsFields = {
  default_tls_container_ref: ref(secrets, "The key manager URL of the certificate for `TERMINATED_HTTPS`."),
  sni_container_refs: ref(secrets, "The key manager URLs of further certificates, chosen by SNI.").list().unordered(),
  client_ca_tls_container_ref: ref(secrets, "The key manager URL of the CA for client certificates."),
  client_crl_container_ref: ref(secrets, "The key manager URL of that CA's revocation list."),
  tls_ciphers: string("The ciphers to accept, in OpenSSL's notation.")
    .auto()
    .needs(apiVersion("load-balancer", "2.15")),
  hsts_include_subdomains: bool("Whether HSTS covers subdomains.")
    .whenEmpty({ zero: "unset" })
    .requires("hsts_max_age"),
  hsts_preload: bool("Whether HSTS asks for preloading.").whenEmpty({ zero: "unset" }).requires("hsts_max_age"),
};

export const tlsVersions = withDefault(
  "tls_versions",
  choicesOf("The TLS versions to accept.", TLS_VERSIONS).needs(apiVersion("load-balancer", "2.17")),
);
export const alpn = withDefault(
  "alpn_protocols",
  choicesOf("The protocols to offer by ALPN.", ALPN_PROTOCOLS).needs(apiVersion("load-balancer", "2.20")),
);

const authentication = {
  client_authentication: string("Whether clients must show a certificate.")
    .canonical((mode) => (mode === "NONE" ? "" : mode))
    .oneOf("NONE", "OPTIONAL", "MANDATORY")
    .default("NONE"),
};

export const clientAuthentication = part(listeners, {
  fields: authentication,
  createBody: ({ want: { client_authentication } }) =>
    client_authentication && client_authentication !== "NONE" ? { client_authentication } : undefined,
  updateBody: ({ want }) => ({ client_authentication: want.client_authentication || "NONE" }),
  read: (row) => ({ client_authentication: String(row.client_authentication ?? "NONE") }),
});

const hstsFields = {
  hsts_max_age: int("For `TERMINATED_HTTPS`, the seconds for which browsers must keep to HTTPS (HSTS).")
    .needs(apiVersion("load-balancer", "2.27"))
    .check((age) => (age < 0 ? "must not be negative" : undefined)),
};

/** Zero tells browsers to forget the rule. Octavia refuses it on other protocols, where it can only mean unset. */
function maxAge(want: { protocol: string; hsts_max_age?: number }): number | undefined {
  return want.protocol === "TERMINATED_HTTPS" ? want.hsts_max_age : undefined;
}

export const hsts = part(listeners, {
  fields: hstsFields,
  uses: { protocol: string("The listener's protocol.").required() },
  rules: {
    hsts_max_age: (want) => !!want.hsts_max_age && !maxAge(want) && "needs the protocol TERMINATED_HTTPS",
  },
  createBody: ({ want }) => ({ hsts_max_age: maxAge(want) }),
  updateBody: ({ want }) => ({ hsts_max_age: maxAge(want) ?? null }),
  read: (row) => ({ hsts_max_age: typeof row.hsts_max_age === "number" ? row.hsts_max_age : undefined }),
});
