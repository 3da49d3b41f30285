import { part } from "../../../kit/part.ts";
import { bool } from "../../../schema/field.ts";
import { NOT_READ } from "../../../schema/values.ts";
import { servers } from "../api.ts";

/** A cloud can force a drive on every server, so only the lack of one tells what an imported server was made with. */
export const configDrive = part(servers, {
  fields: { config_drive: bool("Whether to offer the metadata on a drive as well.").notReadBack().forceNew() },
  createBody: ({ want }) => ({ config_drive: want.config_drive }),
  read: (server, { importing }) => ({ config_drive: importing && server.config_drive === "" ? undefined : NOT_READ }),
});
