import type { Credentials } from "../settings/credentials.ts";
import { first, type Setting } from "../settings/layer.ts";
import { missing } from "./login.ts";

export const PASSCODE_ADVICE =
  "A passcode lasts about a minute, and an engine logs in anew to plan and to apply. To log in once for many " +
  "commands, unset the passcode and run: export OS_TOKEN=$(OS_PASSCODE=... openstack token issue -f value -c id)";

/** Unlike other secrets, the variable beats the file, where a passcode is soon stale. Apps show it as "012 345". */
export function findPasscode({ layers }: Credentials): Setting | undefined {
  const setting = first(layers.toReversed(), "passcode");
  return setting && { ...setting, value: setting.value.replace(/\s/g, "") };
}

export function requiredPasscode(credentials: Credentials): Setting {
  return findPasscode(credentials) ?? missing("a passcode in OS_PASSCODE, or else a token in OS_TOKEN", credentials);
}
