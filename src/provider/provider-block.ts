import { defaultTags } from "../kit/default-tags.ts";
import type { Declaration } from "../schema/definition.ts";
import { bool, int, string } from "../schema/field.ts";

const fields = {
  cloud: string("The entry of `clouds.yaml` to use."),
  clouds_file: string("The path of the `clouds.yaml` to read, in place of the usual search."),
  auth_url: string("The URL of the identity service."),
  region: string("The region of resources that name none."),
  user_name: string("The user to log in as."),
  user_id: string("The id of the user to log in as."),
  password: string("The user's password.").sensitive(),
  token: string("A token to use in place of a password.").sensitive(),
  application_credential_id: string("The id of an application credential to log in with."),
  application_credential_name: string("The name of one of the user's application credentials."),
  application_credential_secret: string("The application credential's secret.").sensitive(),
  tenant_name: string("The project to work in."),
  tenant_id: string("The id of the project to work in."),
  user_domain_name: string("The user's domain."),
  user_domain_id: string("The id of the user's domain."),
  project_domain_name: string("The project's domain."),
  project_domain_id: string("The id of the project's domain."),
  domain_name: string("The domain to work in. With a project, the domain of both user and project."),
  domain_id: string("Like `domain_name`, by id."),
  default_domain: string("The id of the domain to assume where none is named."),
  system_scope: bool("Works on the whole cloud instead of in a project."),
  endpoint_type: string("Which of the catalog's endpoints to use: `public`, `internal` or `admin`."),
  endpoint_overrides: string("By service type, the versioned URL to use in place of the catalog's.").map(),
  insecure: bool("Accepts any TLS certificate."),
  cacert_file: string("The certificates of the authorities to trust: a path, or PEM text."),
  cert: string("A client certificate: a path, or PEM text."),
  key: string("The client certificate's key: a path, or PEM text.").sensitive(),
  max_retries: int("Allows more retries of a failing request than the default. Retries cannot be turned off."),
  allow_reauth: bool("Logs in again when the token expires. It is on by default."),
  delayed_auth: bool("Logs in at the first request instead of at the start. It is on by default."),
  disable_no_cache_header: bool("Leaves out the header that tells proxies not to cache."),
  // Text, where upstream has a flag, so that `install` can give it a value which only upstream refuses.
  enable_logging: string("Has no effect: `TF_LOG=debug` always shows each request."),
  default_tags: defaultTags,
  stackwright_release: string("The one release that may run this configuration. `stackwright install` sets it."),
  swauth: bool("Not supported: `true` is refused."),
};

export const providerBlock: Declaration<typeof fields> = {
  doc: "Manages OpenStack. Every argument is optional, since `OS_*` variables and `clouds.yaml` can give them.",
  fields,
};
