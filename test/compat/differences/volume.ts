export default {
  openstack_blockstorage_snapshot_v3: ["not in upstream"],
  "data.openstack_blockstorage_volume_type_v3": ["not in upstream"],
};
