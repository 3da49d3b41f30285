# Needs: bgp, bgpvpn-routes-control, tap-mirror

resource "openstack_networking_network_v2" "bgp" {
  count = 2
  name  = "${var.name}-bgp-${count.index}"
}

resource "openstack_networking_port_v2" "bgp" {
  name       = "${var.name}-bgp"
  network_id = openstack_networking_network_v2.bgp[1].id
}

resource "openstack_networking_router_v2" "bgp" {
  name = "${var.name}-bgp"
}

resource "openstack_networking_bgp_peer_v2" "bgp" {
  count     = 2
  name      = "${var.name}-peer-${count.index}"
  peer_ip   = "127.0.1.${count.index + 1}"
  remote_as = 64513
}

resource "openstack_networking_bgp_speaker_v2" "bgp" {
  name     = "${var.name}-speaker"
  local_as = 64512
  peers    = openstack_networking_bgp_peer_v2.bgp[*].id
  networks = [openstack_networking_network_v2.bgp[0].id]
}

resource "openstack_bgpvpn_v2" "bgp" {
  name          = "${var.name}-bgpvpn"
  route_targets = ["64512:1"]
}

resource "openstack_bgpvpn_network_associate_v2" "bgp" {
  bgpvpn_id  = openstack_bgpvpn_v2.bgp.id
  network_id = openstack_networking_network_v2.bgp[0].id
}

resource "openstack_bgpvpn_router_associate_v2" "bgp" {
  bgpvpn_id              = openstack_bgpvpn_v2.bgp.id
  router_id              = openstack_networking_router_v2.bgp.id
  advertise_extra_routes = false
}

resource "openstack_bgpvpn_port_associate_v2" "bgp" {
  bgpvpn_id = openstack_bgpvpn_v2.bgp.id
  port_id   = openstack_networking_port_v2.bgp.id

  routes {
    type   = "prefix"
    prefix = "192.168.9.0/24"
  }
}

resource "openstack_networking_port_v2" "mirrored" {
  name       = "${var.name}-mirrored"
  network_id = openstack_networking_network_v2.bgp[1].id

  binding {
    host_id = "mirrored"
  }
}

resource "openstack_taas_tap_mirror_v2" "mirror" {
  count       = 2
  name        = "${var.name}-mirror-${count.index}"
  port_id     = openstack_networking_port_v2.mirrored.id
  mirror_type = "gre"
  remote_ip   = "127.0.1.1"

  # A tunnel id must be unique in the cloud.
  directions {
    in = parseint(substr(md5("${local.unique}-${count.index}"), 0, 7), 16)
  }
}
