export default {
  "data.openstack_lb_member_v2": ["not in upstream"],
};
