const patterns = ["description_regex: added (string, optional)", "name_regex: added (string, optional)"];

export default {
  // Configurations written for upstream's earlier versions still use this name.
  openstack_networking_router_v2: ["external_gateway: added (string, optional, computed, deprecated)"],
  openstack_networking_port_secgroup_associate_v2: ["skip_destroy: added (bool, optional)"],
  openstack_networking_port_v2: ["keep_other_address_pairs: added (bool, optional)"],
  openstack_networking_subnet_v2: [
    "allocation_pool_offset: added (block(set))",
    "allocation_pool_offset.end: added (number, required)",
    "allocation_pool_offset.start: added (number, required)",
    "no_allocation_pool: added (bool, optional)",
  ],
  openstack_networking_secgroup_rules_v2: ["not in upstream"],
  openstack_networking_port_manage_v2: ["not in upstream"],
  "data.openstack_networking_ports_v2": ["not in upstream"],
  "data.openstack_networking_port_v2": patterns,
  "data.openstack_networking_port_ids_v2": patterns,
};
