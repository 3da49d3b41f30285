export default {
  // A change of image replaces the server, unless this asks for the rebuild that upstream always does.
  openstack_compute_instance_v2: [
    "rebuild_on_image_change: added (bool, optional)",
    // A server that gives up a NIC is replaced, as upstream does it, unless this asks to keep it.
    "update_nics_in_place: added (bool, optional)",
    // The form of admin_pass that stays out of the state.
    "admin_pass_wo: added (string, optional, sensitive)",
    "admin_pass_wo_version: added (number, optional)",
  ],
};
