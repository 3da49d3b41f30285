// Secrets that people put where a schema cannot mark them, such as in metadata. This goes by how they look.

const SECRET_KEY =
  /pass(word|wd|phrase)|(^|[^a-z])((admin.?)?pass|pwd)($|[^a-z])|secret|token|credential|authorization|(private|access|api|temp.url|sync).?key/i;
/** Such as `token_ttl = "60"`. */
const SETTING_KEY = /(ttl|timeout|lifetime|expiry|length)$/i;
/** A private key, a URL with a password, or a password in a connection string. */
const SECRET_TEXT = /PRIVATE KEY-----|:\/\/[^/\s:@]*:[^\s@]+@|(passw(or)?d|pwd|secret|token|api.?key)"?(=|": *")\S/i;

/** Whether a value, under this key of a map if it has one, looks as if it holds a secret. */
export function looksSecret(value: unknown, key = ""): boolean {
  if (typeof value !== "string" || value === "") return false;
  const isSetting = SETTING_KEY.test(key) && /^\d+[a-z]?$/.test(value);
  return (SECRET_KEY.test(key) && !isSetting) || SECRET_TEXT.test(value);
}
