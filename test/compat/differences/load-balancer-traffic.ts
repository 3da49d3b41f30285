export default {
  "data.openstack_lb_monitor_v2": ["not in upstream"],
  // It warns when it is read.
  "data.openstack_loadbalancer_flavor_v2": ["(type): -deprecated"],
};
