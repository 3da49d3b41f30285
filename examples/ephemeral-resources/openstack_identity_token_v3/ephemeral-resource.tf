ephemeral "openstack_identity_token_v3" "login" {}

resource "terraform_data" "report" {
  provisioner "local-exec" {
    command     = "./report-usage.sh"
    environment = { OS_TOKEN = ephemeral.openstack_identity_token_v3.login.token }
  }
}
