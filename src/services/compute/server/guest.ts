import { createHash } from "node:crypto";
import { part } from "../../../kit/part.ts";
import { writeOnlySecret } from "../../../kit/write-only.ts";
import { string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import { NOT_READ } from "../../../schema/values.ts";
import { servers } from "../api.ts";
import { atRest, writeBelow } from "./activity.ts";
import { PAUSED_OR_SHELVED, startIfIn } from "./power.ts";

const MOST_USER_DATA = 65_535;

const sha1 = (data: string | Buffer): string => createHash("sha1").update(data).digest("hex");

function isBase64(text: string): boolean {
  const unwrapped = text.replace(/[\r\n]/g, "");
  return unwrapped.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(unwrapped);
}

const SHOWN_DATA = "OS-EXT-SRV-ATTR:user_data";

export const encoded = (text: string): string => (isBase64(text) ? text : Buffer.from(text).toString("base64"));

export const userData = part(servers, {
  fields: {
    user_data: string("Data for cloud-init, as text or in base64. The state holds its SHA-1.")
      .check((text) => (encoded(text).length > MOST_USER_DATA ? "must fit in 65,535 bytes of base64" : undefined))
      .stored(sha1)
      // Upstream stores a hash even of "", and replaces a server whose state lacks it.
      .whenEmpty({ zero: "clears" })
      .canonical((hash) => (hash === sha1("") ? "" : hash))
      .forceNew(),
  },
  plan(draft) {
    const text = draft.config.user_data;
    if (typeof text !== "string") return;
    const otherSpelling = isBase64(text) ? Buffer.from(text, "base64") : encoded(text);
    // A hash that 0.1.0 stored may be of the text without its byte order mark.
    const spellings = [otherSpelling, text.replace(/^\uFEFF/, "")];
    if (spellings.some((each) => draft.prior?.user_data === sha1(each))) draft.keep("user_data");
  },
  createBody: ({ want }) => ({ user_data: want.user_data ? encoded(want.user_data) : undefined }),
  // An administrator is shown the data. Where there is none, the first that a configuration sets is a real edit.
  read: (server, { importing }) => ({ user_data: importing && server[SHOWN_DATA] === null ? null : NOT_READ }),
});

const passwordFields = {
  admin_pass: string("Password of the guest's administrator.").sensitive(),
  ...writeOnlySecret("admin_pass", "Password of the guest's administrator."),
};

export const passwordOf = (want: State<typeof passwordFields>): string | undefined =>
  want.admin_pass ?? want.admin_pass_wo;

export const adminPassword = part(servers, {
  fields: passwordFields,
  createBody: ({ want }) => ({ adminPass: passwordOf(want) }),
  async update({ cloud, id, want, prior, record }) {
    const { admin_pass, admin_pass_wo_version } = want;
    const password = passwordOf(want);
    // Moving the same password to the write-only form must work where the guest cannot change passwords.
    if (password === undefined || password === prior.admin_pass) return;
    await startIfIn(cloud, id, [...PAUSED_OR_SHELVED, "SHUTOFF"]);
    await cloud.lock(servers, id, async () => {
      // Nothing shows whether a password was set, and setting it again changes nothing.
      await writeBelow(cloud, id, "POST", ["action"], { changePassword: { adminPass: password } });
      await atRest(cloud, id);
    });
    record({ admin_pass, admin_pass_wo_version });
  },
  read: () => ({ admin_pass: NOT_READ, admin_pass_wo: NOT_READ, admin_pass_wo_version: NOT_READ }),
});
