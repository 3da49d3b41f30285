resource "openstack_vpnaas_endpoint_group_v2" "office" {
  name      = "office"
  type      = "cidr"
  endpoints = ["192.168.10.0/24"]
}
