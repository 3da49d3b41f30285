const patterns = ["description_regex: added (string, optional)", "name_regex: added (string, optional)"];

export default {
  // Configurations written for upstream's earlier versions still use this name.
  openstack_networking_router_v2: ["external_gateway: added (string, optional, computed, deprecated)"],
  openstack_networking_port_secgroup_associate_v2: ["skip_destroy: added (bool, optional)"],
  openstack_networking_port_manage_v2: ["not in upstream"],
  "data.openstack_networking_ports_v2": ["not in upstream"],
  "data.openstack_networking_port_v2": patterns,
  "data.openstack_networking_port_ids_v2": patterns,
};
