import { IS_WINDOWS } from "./platform.ts";

export const shellQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The lines that replace all OS_* variables in the user's shell, which on Windows is PowerShell. */
export function replaceCloudVariables(variables: Readonly<Record<string, string>>): string[] {
  const entries = Object.entries(variables);
  if (IS_WINDOWS)
    return [
      "Remove-Item Env:OS_*",
      ...entries.map(([name, value]) => `$env:${name} = '${value.replaceAll("'", "''")}'`),
    ];
  return [
    "unset $(env | grep -o '^OS_[A-Za-z0-9_]*') OS_CLOUD",
    ...entries.map(([name, value]) => `export ${name}=${shellQuote(value)}`),
  ];
}
