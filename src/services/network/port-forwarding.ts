import { ipAddress } from "../../kit/addresses.ts";
import { part } from "../../kit/part.ts";
import { plainBody, plainValues } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { between, lowerCase } from "../../kit/text-fields.ts";
import { int, ref, string } from "../../schema/field.ts";
import type { Seen } from "../../schema/inferred.ts";
import { extension, floatingIps, portForwardings, ports } from "./api.ts";
import { description, neutronTimeouts } from "./common.ts";

const portNumber = between(1, 65_535);

const inside = {
  internal_port_id: ref(ports, "The port that gets the traffic.").required(),
  internal_ip_address: ipAddress("One of that port's IPv4 addresses.").required(),
};

/** Neutron checks a new port against the address in the same request, so the two always go together. */
const target = part(portForwardings, {
  fields: inside,
  createBody: ({ want }) => plainBody(inside, want),
  updateBody: ({ want }) => plainBody(inside, want),
  read: (row) => plainValues(inside, row) as Seen<typeof inside>,
});

export const portForwarding = restResource("openstack_networking_portforwarding_v2", portForwardings, {
  doc: "Forwards one protocol port of a floating IP to a private address.",
  needs: extension("floating-ip-port-forwarding"),
  fields: {
    floatingip_id: ref(floatingIps, "A floating IP that is not associated with a port.")
      .required()
      .forceNew()
      .providerOnly(),
    protocol: string("Such as `tcp` or `udp`.").sentAs(lowerCase).required(),
    external_port: int("The port number on the floating IP.").check(portNumber).required(),
    internal_port: int("The port number on the private address.").check(portNumber).required(),
    description,
  },
  timeouts: neutronTimeouts,
})
  .with(target)
  .findBy([["floatingip_id", "protocol", "external_port"]]);
