resource "openstack_identity_ec2_credential_v3" "backups" {}

output "access_key" {
  value = openstack_identity_ec2_credential_v3.backups.access
}
