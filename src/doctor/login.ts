import { Connection, type ConnectionOptions, type Identity, type Log } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { type Finding, finding } from "./findings.ts";
import { checkServices, type Usage } from "./services.ts";
import type { Target } from "./targets.ts";

function describeIdentity(identity: Identity): string {
  const { userName, userId, projectId, projectName, domainId, domainName, systemScope, roles } = identity;
  const scope = projectId
    ? `project ${projectName ? `"${projectName}" ` : ""}(${projectId})`
    : domainId
      ? `domain "${domainName ?? domainId}"`
      : systemScope
        ? "the system"
        : "no project";
  const held = roles.map(({ name, id }) => name ?? id).sort();
  return `Logged in as "${userName ?? userId}" to ${scope}, with the roles: ${held.join(", ") || "none"}.`;
}

function checkUnknown({ unknown, setAside }: Target): Finding[] {
  if (unknown.length === 0) return [];
  const without = setAside ? "the whole block, from OS_* variables and clouds.yaml alone" : unknown.join(", ");
  return [
    finding("warning", `Only an engine can evaluate the block's ${unknown.join(", ")}.`, [
      `What follows was checked without ${without}, and may differ from what a plan would use.`,
    ]),
  ];
}

async function checkConnection(connection: Connection, usage: Promise<Usage>, limitMs: number): Promise<Finding[]> {
  const { used, ignored } = connection.describe();
  const settings = [finding("ok", "Settings in force:", used), ...ignored.map((text) => finding("note", text))];
  try {
    const login = finding("ok", describeIdentity(await connection.identity()));
    return [...settings, login, ...(await checkServices(connection, await usage, limitMs))];
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    // The indented lines of a failed login repeat the settings.
    const lines = error.message.split("\n").filter((line) => !line.startsWith("  ") && !ignored.includes(line));
    return [...settings, finding("problem", lines.join("\n"))];
  }
}

/** The settings, the login and the cloud's services. The login and the services each get `limitMs`. */
export async function checkTarget(
  target: Target,
  usage: Promise<Usage>,
  options: ConnectionOptions,
  limitMs: number,
): Promise<Finding[]> {
  const findings = checkUnknown(target);
  let connection: Connection | undefined;
  // Later warnings are about retries, whose outcome is reported.
  const log: Log = (level, text) => void (level === "warn" && !connection && findings.push(finding("warning", text)));
  try {
    const quick = { ...options, log, backoffMs: limitMs / 100, loginMs: limitMs };
    connection = await Connection.open({ ...target.args, delayed_auth: true }, quick);
    return [...findings, ...(await checkConnection(connection, usage, limitMs))];
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    if (target.unknown.length === 0) return [...findings, finding("problem", error.message)];
    return [...findings, finding("warning", "The login was not checked.", [error.message])];
  } finally {
    await connection?.close();
  }
}
