export default {
  openstack_identity_project_v3: ["all_tags: added (set(string), computed)"],
  openstack_identity_user_v3: [
    "password_wo: added (string, optional, sensitive)",
    "password_wo_version: added (number, optional)",
  ],
};
