data "openstack_compute_instance_v2" "bastion" {
  id = "7c1d5a52-90b3-4e6f-8d27-3f4a6b0c9e11"
}

output "bastion_address" {
  value = data.openstack_compute_instance_v2.bastion.access_ip_v4
}
