import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { type Quotas, UNLIMITED } from "../core/quotas.ts";
import type { RouteTable } from "../core/router.ts";
import { parseUpdate, unwrap } from "./attributes.ts";
import { between } from "./checks.ts";
import { disallowed, malformed } from "./errors.ts";
import type { Call } from "./state.ts";
import { QUOTA_KEYS, usage } from "./usage.ts";

function perKey<T>(value: (key: string) => T): Record<string, T> {
  return Object.fromEntries(QUOTA_KEYS.map((key) => [key, value(key)]));
}

const schema = { singular: "quota", attributes: perKey(() => ({ check: between(UNLIMITED) })), readOnly: [] };

function requireAdmin({ caller }: Call, action: string): void {
  if (!caller.admin) throw disallowed(action);
}

export function quotaRoutes(quotas: Quotas): RouteTable<Call> {
  const read =
    (value: (call: Call, key: string) => unknown) =>
    (call: Call): Json => {
      if (call.id !== call.caller.projectId) requireAdmin(call, "get_quota");
      return { quota: perKey((key) => value(call, key)) };
    };
  const show = read(({ id }, key) => quotas.limit(id, key));
  const details = ({ db, id, caller }: Call): Json => {
    if (id !== caller.projectId && !caller.admin) {
      const reason = "Only admin is authorized to access quotas for another project";
      throw new ApiError(403, "AdminRequired", `User does not have admin privileges: ${reason}.`);
    }
    return { quota: perKey((key) => ({ limit: quotas.limit(id, key), used: usage(db, id, key), reserved: 0 })) };
  };
  return {
    "GET /quotas/:id": show,
    "GET /quotas/:id/default": read(() => UNLIMITED),
    "GET /quotas/:id/details": details,
    "GET /quotas/:id/details.json": details,
    "PUT /quotas/:id"(call) {
      requireAdmin(call, "update_quota");
      const { force, check_limit: _, ...given } = unwrap(call.body, "quota");
      for (const [key, limit = UNLIMITED] of Object.entries(parseUpdate(schema, given))) {
        const used = usage(call.db, call.id, key);
        if (force !== true && limit !== UNLIMITED && used > limit) {
          throw malformed(`Quota limit ${limit} for ${key} must be greater than or equal to already used ${used}`);
        }
        quotas.set(call.id, { [key]: limit });
      }
      return show(call);
    },
    "DELETE /quotas/:id"(call) {
      requireAdmin(call, "delete_quota");
      quotas.reset(call.id);
      return 204;
    },
  };
}
