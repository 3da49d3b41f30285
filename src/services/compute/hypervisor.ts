import { plainValues } from "../../kit/plain.ts";
import { onlyMatch, sample, search } from "../../kit/search.ts";
import { dataSource } from "../../schema/definition.ts";
import { int, string } from "../../schema/field.ts";
import type { Fields } from "../../schema/spec.ts";
import { hypervisors } from "./admin-api.ts";

const fields: Fields = {
  hostname: string("Its name. It may be left out where the cloud has only one.").api("hypervisor_hostname").auto(),
  host_ip: string("Its address.").computed(),
  state: string("`up` or `down`.").computed(),
  status: string("`enabled` or `disabled`.").computed(),
  type: string("Its kind, such as `QEMU`.").api("hypervisor_type").computed(),
  vcpus: int("The number of its CPUs.").computed(),
  memory: int("Its memory, in MiB.").api("memory_mb").computed(),
  disk: int("Its local disk, in GiB.").api("local_gb").computed(),
};

export const hypervisorLookup = dataSource("openstack_compute_hypervisor_v2", {
  doc: "Finds one hypervisor. It needs admin.",
  fields,
  async read({ cloud, want }) {
    const matches = await search(cloud, hypervisors, fields, want);
    const row = await onlyMatch(hypervisors.name, matches, want, sample(cloud, hypervisors));
    return { ...plainValues(fields, row), id: row.number };
  },
});
