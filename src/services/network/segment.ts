import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { int, ref, string } from "../../schema/field.ts";
import { extension, networks, segments } from "./api.ts";
import { description, name } from "./common.ts";
import { revision } from "./revision.ts";

const { revision_number, ...times } = revision("name", "description", "segmentation_id");

/** Upstream's state spells this type's times as Go prints them. */
const goTime = (time: unknown): string | undefined =>
  typeof time === "string" ? time.replace("T", " ").replace(/Z?$/, " +0000 UTC") : undefined;

const timestamps = part(segments, {
  fields: times,
  read: (row) => ({ created_at: goTime(row.created_at), updated_at: goTime(row.updated_at) }),
});

/** For a VLAN, Neutron picks one if none is given. To show that would plan a replacement on every run. */
const physicalNetwork = part(segments, {
  fields: { physical_network: string("The physical network that carries it.").forceNew() },
  createBody: ({ want }) => ({ physical_network: want.physical_network }),
  read: ({ physical_network }, { known, importing }) => ({
    physical_network: (importing || known.physical_network) && physical_network ? String(physical_network) : undefined,
  }),
});

export const segment = restResource("openstack_networking_segment_v2", segments, {
  doc: "One layer 2 segment of a network, as in a routed provider network. It needs admin.",
  needs: extension("segment"),
  fields: {
    name,
    description,
    network_id: ref(networks, "The network that it belongs to.").required().forceNew(),
    network_type: string("What carries it.")
      .sentAs(lowerCase)
      .oneOfAnyCase("flat", "geneve", "gre", "local", "vlan", "vxlan")
      .required()
      .forceNew(),
    segmentation_id: int("The VLAN or tunnel id. Not every cloud can change it.").auto().whenEmpty({ zero: "unset" }),
    revision_number: revision_number.whenEmpty({ zero: "unset" }),
  },
})
  .with(physicalNetwork)
  .with(timestamps)
  .findBy([["network_id", "name"]]);

const filters = [
  "name",
  "description",
  "network_id",
  "network_type",
  "physical_network",
  "segmentation_id",
  "revision_number",
] as const;

export const segmentLookup = lookup(segment, {
  doc: "Finds one network segment.",
  filters,
  outputs: [...filters, "created_at", "updated_at"],
  fields: { segment_id: ref(segments, "Its id.").api("id").auto() },
});
