const writeOnly = (name, type = "string") => [
  `${name}_wo: added (${type}, optional, sensitive)`,
  `${name}_wo_version: added (number, optional)`,
];

export default {
  openstack_containerinfra_cluster_v1: ["skip_kubeconfig: added (bool, optional)"],
  openstack_db_instance_v1: writeOnly("user.password"),
  openstack_db_user_v1: ["password: -required +optional", ...writeOnly("password")],
  openstack_networking_bgp_peer_v2: writeOnly("password"),
  openstack_orchestration_stack_v1: writeOnly("parameters", "map(string)"),
  openstack_vpnaas_site_connection_v2: ["psk: -required +optional +sensitive", ...writeOnly("psk")],
};
