import { dataSource } from "../../../schema/definition.ts";
import { string } from "../../../schema/field.ts";
import { namesOf } from "../../../schema/inferred.ts";
import { isBlank, NOT_READ } from "../../../schema/values.ts";
import { flavorName } from "./flavor.ts";
import { hostnameOf } from "./hostname.ts";
import { currentImageName } from "./image.ts";
import { nicOutputs } from "./nics/index.ts";
import { filterValues, findServer, matchingServers, serverFilters } from "./search.ts";
import { readTimes, times } from "./times.ts";

export const instanceLookup = dataSource("openstack_compute_instance_v2", {
  doc: "Finds one server: by its id, or among the project's by its name or other filters.",
  fields: {
    ...serverFilters,
    hostname: string("The name that its guest is given. Before Nova 2.90 only administrators see it.").computed(),
    image_name: string("The image's name, or `Image not found`.").computed(),
    flavor_name: string("The flavor's name.").computed(),
    key_pair: string("Name of its key pair.").computed(),
    user_data: string("Not read from the cloud, since it often holds secrets.").auto(),
    ...times.fields,
    ...nicOutputs.fields,
  },
  rules: {
    id: (want) =>
      namesOf(serverFilters).every((name) => isBlank(want[name])) && "or another filter, such as name, is required",
  },
  search: { filters: serverFilters, rows: ({ cloud, want }) => matchingServers(cloud, want) },
  async read(op) {
    const { cloud } = op;
    const server = await findServer(cloud, op.want);
    const [nics, flavor_name, image_name, hostname] = await Promise.all([
      nicOutputs.read(server, op),
      flavorName(cloud, server),
      server.image && currentImageName(cloud, server.image.id),
      hostnameOf(cloud, server),
    ]);
    return {
      ...nics,
      ...readTimes(server),
      ...filterValues(server),
      hostname,
      image_name,
      flavor_name,
      key_pair: server.key_name,
      user_data: NOT_READ,
    };
  },
});
