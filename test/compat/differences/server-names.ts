export default {
  openstack_compute_instance_v2: ["hostname: added (string, optional)"],
  // A server can be found by other things than its id.
  "data.openstack_compute_instance_v2": [
    "hostname: added (string, computed)",
    "id: -required +optional +computed",
    "availability_zone: +optional",
    "flavor_id: +optional",
    "image_id: +optional",
    "metadata: +optional",
    "name: +optional",
    "power_state: +optional",
    "tags: +optional",
  ],
};
