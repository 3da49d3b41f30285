// Upstream's main branch has these.
export default {
  openstack_networking_bgp_speaker_v2: ["dragents: added (set(string), optional)"],
  openstack_networking_router_v2: ["flavor_id: added (string, optional, computed)"],
  openstack_workflow_cron_trigger_v2: ["not in upstream"],
  "data.openstack_networking_agent_v2": ["not in upstream"],
  "data.openstack_networking_bgp_peer_v2": ["not in upstream"],
  "data.openstack_networking_bgp_speaker_v2": ["not in upstream"],
  "data.openstack_networking_router_v2": ["flavor_id: added (string, optional, computed)"],
  "data.openstack_workflow_cron_trigger_v2": ["not in upstream"],
};
