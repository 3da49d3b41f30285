data "openstack_networking_agent_v2" "bgp" {
  agent_type = "BGP dynamic routing agent"
  host       = "network-1"
}
