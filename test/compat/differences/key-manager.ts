export default {
  // A payload that stays out of plans and state.
  openstack_keymanager_secret_v1: [
    "payload_wo: added (string, optional, sensitive)",
    "payload_wo_version: added (number, optional)",
  ],
};
