export default {
  // A change of image replaces the server, unless this asks for the rebuild that upstream always does.
  openstack_compute_instance_v2: ["rebuild_on_image_change: added (bool, optional)"],
};
