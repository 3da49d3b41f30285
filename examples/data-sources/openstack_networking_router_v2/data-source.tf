data "openstack_networking_router_v2" "edge" {
  name = "edge"
}

output "gateway_addresses" {
  value = data.openstack_networking_router_v2.edge.external_fixed_ip[*].ip_address
}
