resource "openstack_compute_keypair_v2" "deploy" {
  name       = "deploy"
  public_key = file(pathexpand("~/.ssh/id_ed25519.pub"))
}
