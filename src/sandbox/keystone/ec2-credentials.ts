import { dig, type Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { type Call, enforce, listReply } from "./call.ts";
import { missing } from "./errors.ts";
import { type Credential, newId } from "./state.ts";

const PATH = "/users/:parent/credentials/OS-EC2";

function view({ id, secret, user_id, project_id }: Credential): Json {
  return { access: id, secret, user_id, tenant_id: project_id, trust_id: null };
}

function userId(call: Call, action: string): string {
  enforce(call, `ec2_${action}`, call.parent === call.caller.userId);
  return call.db.find("user", call.parent).id;
}

function find(call: Call, action: string): Credential {
  const credential = call.db.ec2Credentials.get(call.id);
  if (userId(call, action) !== credential?.user_id) throw missing("credential", call.id);
  return credential;
}

export const ec2Routes: RouteTable<Call> = {
  [`POST ${PATH}`](call) {
    const user_id = userId(call, "create_credential");
    const project_id = call.db.find("project", dig(call.body, "tenant_id")).id;
    return [
      201,
      { credential: view(call.db.ec2Credentials.insert({ id: newId(), secret: newId(), user_id, project_id })) },
    ];
  },
  [`GET ${PATH}`]: (call) =>
    listReply(call, "credentials", call.db.ec2Credentials.by("refers", userId(call, "list_credentials")), view),
  [`GET ${PATH}/:id`]: (call) => ({ credential: view(find(call, "get_credential")) }),
  [`DELETE ${PATH}/:id`](call) {
    call.db.ec2Credentials.delete(find(call, "delete_credential").id);
    return 204;
  },
};
