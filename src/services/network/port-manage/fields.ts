import { block, bool, ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import { ports, qosPolicies, securityGroups } from "../api.ts";
import { filterFields } from "../port/filter.ts";
import { portListing } from "../port/listing.ts";
import { pair } from "../port/security.ts";
import { neutronTag } from "../tags.ts";

// No argument is read back, since the ports can differ from one another. `drift` lists how they differ from the
// arguments.
export const selectors = {
  port_ids: ref(ports, "The ports, which must be in the current project. Give this or `filter`.")
    .set()
    .whenEmpty({ zero: "value" })
    .providerOnly()
    .partlyRead(),
  filter: block("Selects the ports that match, in the current project unless it names another. It must not be empty.", {
    ...filterFields,
    admin_state_up: bool("Whether it passes traffic.").whenEmpty({ zero: "value" }),
  })
    .list()
    .items({ max: 1 })
    .providerOnly(),
};
export type Selectors = State<typeof selectors>;

export const settings = {
  security_group_ids: ref(securityGroups, "Groups to keep on each port.")
    .set()
    .whenEmpty({ zero: "value" })
    .providerOnly(),
  allowed_address_pairs: block("A further address that each port may send from.", pair).set().providerOnly(),
  tags: neutronTag("Tags to keep on each port.").set().whenEmpty({ zero: "value" }).providerOnly(),
  enforce: bool(
    "Makes the stated groups, address pairs and tags exact. By default they are added to what is there.",
  ).providerOnly(),
  description: string("The description to keep on each port.").whenEmpty({ zero: "value" }).providerOnly(),
  qos_policy_id: ref(qosPolicies, "The QoS policy to keep on each port.").providerOnly(),
  admin_state_up: bool("Whether each port passes traffic.").whenEmpty({ zero: "value" }).providerOnly(),
};
export type Settings = Partial<State<typeof settings>>;

export const fields = {
  ...selectors,
  ...settings,
  ports: portListing,
  drift: string("What the next apply will change, port by port. It is empty when all is in order.").list().computed(),
  // Not in private state, which the engines drop when a create fails.
  undo_record: string("What it has changed on each port, for the provider's own use.").computed(),
};
