export default {
  // Upstream dropped it in version 3, and many configurations still use it.
  openstack_compute_floatingip_associate_v2: ["not in upstream"],
};
