import { plainLookup } from "../../kit/lookup.ts";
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

export const hypervisorLookup = plainLookup("openstack_compute_hypervisor_v2", hypervisors, {
  doc: "Finds one hypervisor. It needs admin.",
  fields,
  read: (row) => ({ id: row.number }),
});
