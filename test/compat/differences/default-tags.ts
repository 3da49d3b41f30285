const tagged = ["images_image", "lb_loadbalancer", "lb_listener", "lb_pool", "lb_member"];

export default Object.fromEntries(
  tagged.map((type) => [`openstack_${type}_v2`, ["all_tags: added (set(string), computed)"]]),
);
