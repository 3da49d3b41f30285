import * as v from "valibot";
import { row } from "../../cloud/rest/shapes.ts";
import { accessRules, shareNetworks, shares } from "../../services/share/api.ts";
import { inParallel } from "../inventory.ts";
import { type Kind, listed } from "../kind.ts";

const topic = "shares";
const listedRule = row({ access_to: v.string() });

const access: Kind = {
  type: "openstack_sharedfilesystem_share_access_v2",
  name: "share access",
  topic,
  async find(project) {
    const found = await inParallel(project.all(shares), async ({ id: parent }) => {
      // Unlike a read, the list does not name the share.
      const collection = { ...accessRules, listEnvelope: "access_list", shape: listedRule };
      const rows = await project.list(collection, { share_id: parent });
      project.mention(rows.map(({ access_to }) => access_to));
      return rows.map((row) => ({
        row,
        parent,
        importId: `${parent}/${row.id}`,
        label: row.access_to,
        skip: /^\*+$/.test(row.access_to) && "another user has locked it from view",
      }));
    });
    return found.flat();
  },
};

export const shareKinds: Kind[] = [
  listed("openstack_sharedfilesystem_sharenetwork_v2", shareNetworks, { topic }),
  listed("openstack_sharedfilesystem_share_v2", shares, { topic, cloudDefaults: { availability_zone: ["nova"] } }),
  access,
];
