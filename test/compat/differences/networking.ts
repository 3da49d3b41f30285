export default {
  // Configurations written for upstream's earlier versions still use this name.
  openstack_networking_router_v2: ["external_gateway: added (string, optional, computed, deprecated)"],
  openstack_networking_port_secgroup_associate_v2: ["skip_destroy: added (bool, optional)"],
};
