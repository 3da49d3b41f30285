const SECRET_NAME =
  /pass(word|phrase|code)?$|secret$|token$|payload|user_data|private_key|personality|psk|blob|[-_]sig$|temp.url.key|sync.key|authorization/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** The strings of a JSON value that sit below a key with a secret-looking name. */
export function secretsIn(value: unknown, secret = false): string[] {
  if (typeof value === "string") return secret ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  // Barbican's secret and Keystone's password are also envelopes, with harmless names inside.
  const inherits = (key: string): boolean => secret && !/^(name|domain|.*_type|.*_encoding|algorithm|mode)$/.test(key);
  return Object.entries(value).flatMap(([key, member]) => secretsIn(member, isSecretName(key) || inherits(key)));
}

/** The forms in which a service may echo a value: as it is, or escaped for JSON, Python, HTML or a URL. */
function spellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const python = json.replaceAll('\\"', '"');
  const html = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const url = new URLSearchParams({ s: secret }).toString().slice(2);
  // A service may truncate or re-wrap a secret that it quotes, so each long line is hidden by itself too.
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= 16);
  return [secret, json, python, python.replaceAll("'", "\\'"), html, html.replaceAll('"', "&quot;"), url, ...lines];
}

/** Removes known secrets from text that others wrote. */
export class Secrets {
  readonly #known = new Set<string>();

  add(secrets: readonly string[]): void {
    for (const secret of secrets) this.#known.add(secret);
  }

  scrub(text: string, more: readonly string[] = []): string {
    const forms = new Set([...this.#known, ...more].filter(Boolean).flatMap(spellings));
    const longestFirst = [...forms].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((clean, form) => hide(clean, form), text);
  }
}

/** A very short secret is hidden only where it stands alone, or no message would be readable. */
function hide(text: string, secret: string): string {
  return text.replaceAll(secret, (match: string, at: number) => {
    const inWord = /\w/.test(text.charAt(at - 1) + text.charAt(at + match.length));
    return match.length < 6 && inWord ? match : "***";
  });
}

/** A stack trace without the error's message, in which Node.js and libraries quote the values that they were given. */
export function withoutMessage(trace: string): string {
  const kind = /^\w*Error( \[\w+\])?/.exec(trace)?.[0] ?? "Error";
  return [kind, ...(trace.match(/^ {4}at .*:\d+:\d+\)?$/gm) ?? [])].join("\n");
}
