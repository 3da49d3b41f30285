resource "openstack_keymanager_secret_v1" "keymanager_secret" {
  count                = 4
  name                 = "${var.name}-${count.index}"
  payload              = "value ${count.index}"
  payload_content_type = "text/plain"
  metadata             = { index = count.index, run = var.name }

  acl {
    read {
      users = [md5(var.name)]
    }
  }
}

resource "openstack_keymanager_secret_v1" "keymanager_nameless" {
  count                    = 2
  payload                  = base64encode("value ${count.index}")
  payload_content_type     = "application/octet-stream"
  payload_content_encoding = "base64"
}

resource "openstack_keymanager_container_v1" "keymanager_container" {
  count = 2
  name  = "${var.name}-${count.index}"
  type  = "generic"

  secret_refs {
    name       = "first"
    secret_ref = openstack_keymanager_secret_v1.keymanager_secret[count.index].secret_ref
  }
}

# The secret that it generates, which has this name, outlives the destroy.
resource "openstack_keymanager_order_v1" "keymanager_order" {
  type = "key"

  meta {
    name       = "${var.name}-ordered"
    algorithm  = "aes"
    bit_length = 256
  }
}
