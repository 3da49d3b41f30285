import { dataSource } from "../../../schema/definition.ts";
import { ref, string } from "../../../schema/field.ts";
import { NOT_READ } from "../../../schema/values.ts";
import { servers } from "../api.ts";
import { flavorName } from "./flavor.ts";
import { imageName } from "./image.ts";
import { nicOutputs } from "./nics/index.ts";
import { readTimes, times } from "./times.ts";

export const instanceLookup = dataSource("openstack_compute_instance_v2", {
  doc: "Reads a server by its id.",
  fields: {
    id: ref(servers, "The server's id.").required(),
    name: string("Display name.").computed(),
    image_id: string("Its image; empty if it boots from a volume.").computed(),
    image_name: string("The image's name, or `Image not found`.").computed(),
    flavor_id: string("Its flavor.").computed(),
    flavor_name: string("The flavor's name.").computed(),
    availability_zone: string("Zone that it is in.").computed(),
    key_pair: string("Name of its key pair.").computed(),
    metadata: string("All its metadata.").map().computed(),
    tags: string("All its tags.").set().computed(),
    power_state: string("Its status in lower case, such as `active` or `shutoff`.").computed(),
    user_data: string("Not read from the cloud, since it often holds secrets.").auto(),
    ...times.fields,
    ...nicOutputs.fields,
  },
  async read(op) {
    const { cloud } = op;
    const server = await cloud.require(servers, op.want.id);
    const [nics, flavor_name, image_name] = await Promise.all([
      nicOutputs.read(server, op),
      flavorName(cloud, server),
      server.image && imageName(cloud, server.image.id),
    ]);
    return {
      ...nics,
      ...readTimes(server),
      id: server.id,
      name: server.name,
      image_id: server.image?.id,
      image_name,
      flavor_id: server.flavor.id,
      flavor_name,
      availability_zone: server["OS-EXT-AZ:availability_zone"],
      key_pair: server.key_name,
      metadata: server.metadata,
      tags: server.tags,
      power_state: server.status.toLowerCase(),
      user_data: NOT_READ,
    };
  },
});
