data "openstack_compute_instance_v2" "bastion" {
  name = "bastion"
  tags = ["production"]
}

output "bastion_address" {
  value = data.openstack_compute_instance_v2.bastion.access_ip_v4
}
