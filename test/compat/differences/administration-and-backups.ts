export default {
  openstack_blockstorage_backup_v3: ["not in upstream"],
  openstack_blockstorage_volume_type_encryption_v3: ["not in upstream"],
  openstack_identity_mapping_v3: ["not in upstream"],
  openstack_identity_protocol_v3: ["not in upstream"],
  openstack_identity_provider_v3: ["not in upstream"],
  openstack_sharedfilesystem_sharetype_access_v2: ["not in upstream"],
  openstack_sharedfilesystem_sharetype_v2: ["not in upstream"],
  openstack_sharedfilesystem_snapshot_v2: ["not in upstream"],
};
