import { row } from "../../cloud/rest/shapes.ts";
import { ipAddress } from "../../kit/addresses.ts";
import { plainBody } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { singleBlock } from "../../kit/single-block.ts";
import { block, type Field, int, ref, string } from "../../schema/field.ts";
import { mapValues } from "../../schema/values.ts";
import { extension, neutron, ports } from "./api.ts";
import { description, name, tenantId } from "./common.ts";

const tapMirrors = { ...neutron("tap mirror", "tap_mirror", row({})), path: ["taas", "tap_mirrors"] };

const tunnelId = (key: string, packets: string): Field<number> =>
  int(`The tunnel id for the packets that the port ${packets}. It must be unique in the cloud.`)
    .api(key)
    .whenEmpty({ zero: "unset", stored: "zero" })
    .forceNew();

const tunnelIds = { in: tunnelId("IN", "gets"), out: tunnelId("OUT", "sends") };

const directions = block("Which packets are copied.", tunnelIds)
  .check((each) => (each.in || each.out ? undefined : "needs in or out"))
  .list()
  .items({ max: 1 })
  .required()
  .forceNew();

export const tapMirror = restResource("openstack_taas_tap_mirror_v2", tapMirrors, {
  doc: "Copies a port's traffic into a tunnel to a collector.",
  needs: extension("tap-mirror"),
  fields: {
    name,
    description,
    tenant_id: tenantId,
    project_id: string("The project that owns it.").computed(),
    port_id: ref(ports, "The port to mirror, which must be bound to a host.").required().forceNew(),
    mirror_type: string("The kind of tunnel.").oneOf("erspanv1", "gre").required().forceNew(),
    remote_ip: ipAddress("The collector's address.").required().forceNew(),
  },
}).with({
  ...singleBlock("directions", directions),
  // Neutron gives the ids back as they were sent, and upstream can read only text.
  createBody: ({ want }) => ({ directions: mapValues(plainBody(tunnelIds, { ...want.directions[0] }), String) }),
});
