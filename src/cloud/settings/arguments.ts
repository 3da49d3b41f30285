/** The provider block, by its HCL names. An empty string means the same as an omitted argument. */
export interface ProviderArguments {
  allow_reauth?: boolean | undefined;
  application_credential_id?: string | undefined;
  application_credential_name?: string | undefined;
  application_credential_secret?: string | undefined;
  auth_url?: string | undefined;
  cacert_file?: string | undefined;
  cert?: string | undefined;
  cloud?: string | undefined;
  clouds_file?: string | undefined;
  default_domain?: string | undefined;
  delayed_auth?: boolean | undefined;
  disable_no_cache_header?: boolean | undefined;
  domain_id?: string | undefined;
  domain_name?: string | undefined;
  enable_logging?: boolean | undefined;
  endpoint_overrides?: Readonly<Record<string, string>> | undefined;
  endpoint_type?: string | undefined;
  insecure?: boolean | undefined;
  key?: string | undefined;
  max_retries?: number | undefined;
  password?: string | undefined;
  project_domain_id?: string | undefined;
  project_domain_name?: string | undefined;
  region?: string | undefined;
  swauth?: boolean | undefined;
  system_scope?: boolean | undefined;
  tenant_id?: string | undefined;
  tenant_name?: string | undefined;
  token?: string | undefined;
  user_domain_id?: string | undefined;
  user_domain_name?: string | undefined;
  user_id?: string | undefined;
  user_name?: string | undefined;
}

/** The provider's arguments that have no bearing on who logs in, or where. */
export const NO_BEARING =
  /^(max_retries|allow_reauth|delayed_auth|disable_no_cache_header|enable_logging|default_tags|stackwright_release)$/;
