// A create waits for the run's delete of its like, on the types that the sandbox does not model.
import { test } from "vitest";
import { setUp } from "../support/real.ts";
import { createsFirst } from "./same-run.ts";

test.for(["network", "router", "port"])("a BGP VPN's association with a %s", async (kind, context) => {
  const { run, create, name } = await setUp(context, ["admin", "extension:bgpvpn-routes-control"]);
  const network_id = (await create("networking_network_v2", { name })).id;
  const own = kind === "port" ? { name, network_id } : { name };
  const other = kind === "network" ? network_id : (await create(`networking_${kind}_v2`, own)).id;
  const bgpvpn_id = (await create("bgpvpn_v2", { name })).id;
  await createsFirst(run, `bgpvpn_${kind}_associate_v2`, { bgpvpn_id, [`${kind}_id`]: other });
});

test("a project's limit", async (context) => {
  const { run, create, name } = await setUp(context, ["admin"]);
  const limited = { service_id: (await create("identity_service_v3", { name, type: name })).id, resource_name: name };
  await create("identity_registered_limit_v3", { ...limited, default_limit: 5 });
  const project_id = (await create("identity_project_v3", { name })).id;
  await createsFirst(run, "identity_limit_v3", { ...limited, project_id, resource_limit: 3 });
});
