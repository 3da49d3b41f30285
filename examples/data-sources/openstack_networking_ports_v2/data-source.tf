data "openstack_networking_ports_v2" "shares" {
  device_owner = "manila:share"
}

output "share_addresses" {
  value = flatten(data.openstack_networking_ports_v2.shares.ports[*].all_fixed_ips)
}
