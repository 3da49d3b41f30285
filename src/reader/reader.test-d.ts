import {
  type Arguments,
  type FieldsOf,
  floatingIp,
  keyPair,
  l7Policy,
  listener,
  pool,
  port,
  Reader,
  resultOf,
  resultsOf,
  Stack,
  securityGroupRule,
  server,
  subnet,
} from "../index.ts";
import type * as compute from "../services/compute/index.ts";
import type * as containerInfra from "../services/container-infra/index.ts";
import type * as database from "../services/database/index.ts";
import type * as dns from "../services/dns/index.ts";
import type * as identity from "../services/identity/index.ts";
import type * as image from "../services/image/index.ts";
import type * as keyManager from "../services/key-manager/index.ts";
import type * as loadBalancer from "../services/load-balancer/index.ts";
import type * as network from "../services/network/index.ts";
import type * as objectStore from "../services/object-store/index.ts";
import type * as orchestration from "../services/orchestration/index.ts";
import type * as share from "../services/share/index.ts";
import type * as volume from "../services/volume/index.ts";
import type * as workflow from "../services/workflow/index.ts";

const reader = new Reader();
const stack = new Stack();
declare const text: string;

for await (const nic of reader.list(port, { network_id: text, tags: ["a"], admin_state_up: true, name: undefined })) {
  [nic.id, nic.network_id, ...nic.all_fixed_ips] satisfies string[];
  nic.binding[0]?.vif_details satisfies Record<string, string> | undefined;
  // @ts-expect-error it may be unset
  nic.name satisfies string;
  // @ts-expect-error no such attribute
  nic.cidr;
}
reader.list(server, { metadata: { role: "web" }, power_state: "shutoff" });
// @ts-expect-error a misspelt filter
reader.list(port, { nmae: "a" });
// @ts-expect-error a block is no filter
reader.list(port, { fixed_ip: [] });
// @ts-expect-error a secret is no filter
reader.list(server, { admin_pass: "a" });
// @ts-expect-error no such choice
reader.list(securityGroupRule, { direction: "inbound" });
// @ts-expect-error a floating IP has no name
reader.find(floatingIp, "a");
(await reader.find(subnet, "a"))?.ip_version satisfies number | undefined;
// @ts-expect-error a secret is no attribute
(await reader.get(keyPair, "a"))?.private_key;

const report = await stack.apply();
const key = resultOf(report, stack.add(keyPair, { name: "a" }));
[key.attributes?.fingerprint, key.secrets.private_key] satisfies (string | undefined)[];
// @ts-expect-error it is no secret
key.secrets.fingerprint;
resultsOf(report, port)[0]?.attributes?.all_fixed_ips satisfies string[] | undefined;

const front = stack.add(listener, { loadbalancer_id: text, protocol: "HTTP", protocol_port: 80 });
stack.add(pool, { listener_id: front, protocol: front.attr("protocol"), lb_method: "ROUND_ROBIN" });
stack.add(port, {
  network_id: text,
  extra_dhcp_option: stack.add(port, { network_id: text }).attr("extra_dhcp_option"),
});
for (const action of ["REJECT", "reject", "Reject"] as const) stack.add(l7Policy, { listener_id: front, action });
const protocol = text as Arguments<FieldsOf<typeof listener>>["protocol"];
stack.add(listener, { loadbalancer_id: text, protocol, protocol_port: 80, tls_versions: ["TLSv1.3"] });
// @ts-expect-error Octavia takes this one only in upper case
stack.add(listener, { loadbalancer_id: text, protocol: "http", protocol_port: 80 });
// @ts-expect-error any text is no choice
stack.add(listener, { loadbalancer_id: text, protocol: text, protocol_port: 80 });
// @ts-expect-error no such choice in a list
stack.add(listener, { loadbalancer_id: text, protocol, protocol_port: 80, tls_versions: ["TLSv2"] });
// @ts-expect-error no such choice in a block
stack.add(server, { name: "a", block_device: [{ source_type: "disk" }] });
// @ts-expect-error no such number
stack.add(subnet, { network_id: text, ip_version: 5 });

type HasLostItsTypes<Export> = Export extends readonly (infer Each)[]
  ? HasLostItsTypes<Each>
  : Export extends { definition: unknown; fields: infer F }
    ? string extends keyof F
      ? true
      : never
    : never;
type Untyped<Manifest> = {
  [N in keyof Manifest]: [HasLostItsTypes<Manifest[N]>] extends [never] ? never : N;
}[keyof Manifest];

// The error names each resource that has lost the types of its fields.
declare const untyped:
  | Untyped<typeof compute>
  | Untyped<typeof containerInfra>
  | Untyped<typeof database>
  | Untyped<typeof dns>
  | Untyped<typeof identity>
  | Untyped<typeof image>
  | Untyped<typeof keyManager>
  | Untyped<typeof loadBalancer>
  | Untyped<typeof network>
  | Untyped<typeof objectStore>
  | Untyped<typeof orchestration>
  | Untyped<typeof share>
  | Untyped<typeof volume>
  | Untyped<typeof workflow>;
untyped satisfies never;
