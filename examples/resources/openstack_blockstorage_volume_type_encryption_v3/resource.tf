resource "openstack_blockstorage_volume_type_v3" "encrypted" {
  name = "encrypted"
}

resource "openstack_blockstorage_volume_type_encryption_v3" "luks" {
  volume_type_id      = openstack_blockstorage_volume_type_v3.encrypted.id
  encryption_provider = "luks"
  cipher              = "aes-xts-plain64"
  key_size            = 256
}
